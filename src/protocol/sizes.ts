export const MEGABYTE = 1024 * 1024;

/** The host closes a connection that sends more in one frame. It leaves room for a 20 MB image in base64. */
export const MAX_FRAME_BYTES = 32 * MEGABYTE;

/** Over a million tokens. Every subscriber is sent the text, and a queued message's twice. */
export const MAX_MESSAGE_BYTES = 5 * MEGABYTE;
