// What the host takes from its clients and agents. Each is set above real use, and has its row in docs/limits.md.
import { MEGABYTE } from "./sizes.ts";

export const MAX_CONNECTIONS = 1000;
/** On one connection. */
export const MAX_SUBSCRIPTIONS = 10_000;
/** Of one connection's frames. */
export const REQUEST_RATE = { burst: 50_000, perSecond: 5000 };
/** A client this far behind is dropped, and catches up when it reconnects. */
export const MAX_UNREAD_BYTES = 16 * MEGABYTE;

/** From everybody together. A right token is never refused. */
export const FAILED_SIGN_IN_RATE = { burst: 30, perSecond: 1 };
export const MAX_DEVICES = 100;
export const MAX_DEVICE_NAME_LENGTH = 100;
export const MAX_PAIRING_CODES = 100;
export const PAIRING_CODE_MINUTES = 5;

/** It leaves room for the largest attachment in base64. */
export const MAX_FRAME_BYTES = 32 * MEGABYTE;
/** `JSON.parse` takes any depth, but `JSON.stringify` overflows the stack. */
export const MAX_JSON_DEPTH = 64;
/** Parsed, a frame full of small values would take thirty times its size. */
export const MAX_JSON_VALUES = 500_000;
export const MAX_ID_LENGTH = 1024;
export const MAX_URI_LENGTH = 8192;
export const MAX_TITLE_LENGTH = 1000;

/** Over a million tokens. Every subscriber is sent the text, and a queued message's twice. */
export const MAX_MESSAGE_BYTES = 5 * MEGABYTE;
export const MAX_ATTACHMENT_BYTES = 20 * MEGABYTE;
/** Larger content is stored once, and travels as a reference. */
export const MAX_INLINE_BYTES = 64 * 1024;
/** In one chat. */
export const MAX_QUEUED_MESSAGES = 1000;
export const MAX_QUEUED_BYTES = 16 * MEGABYTE;
/** A running turn is held in memory, and a turn travels in one frame. Content that is stored apart does not count. */
export const MAX_TURN_BYTES = 32 * MEGABYTE;
/** Each action takes time in proportion to the parts before it. */
export const MAX_TURN_PARTS = 20_000;
/** Every runtime has been seen to sit through a tool call of this length. */
export const MAX_CLIENT_CALL_MINUTES = 30;

export const MAX_TERMINALS = 64;
export const MAX_SCROLLBACK = 512 * 1024;
export const MAX_UNREAD_INPUT_BYTES = MEGABYTE;

export const MAX_WATCHES = 256;
export const MAX_WATCHED_PATHS = 50_000;
export const MAX_READ_MIB = 20;
export const MAX_FOLDER_ENTRIES = 100_000;

export const MAX_ANNOTATIONS = 1000;
export const MAX_ANNOTATION_ENTRIES = 100;
/** All of a session's annotations are one record and one snapshot, so this bounds both. */
export const MAX_ANNOTATION_MEGABYTES = 2;
