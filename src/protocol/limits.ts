// What the host takes from its clients. Each is set above real use, and has its row in docs/limits.md.

export const MAX_CONNECTIONS = 1000;
/** On one connection. */
export const MAX_SUBSCRIPTIONS = 20_000;
/** Of one connection's frames. */
export const REQUEST_RATE = { burst: 50_000, perSecond: 5000 };
/** Wrong tokens and pairing codes, from everybody together. A right one is never refused. */
export const FAILED_SIGN_IN_RATE = { burst: 30, perSecond: 1 };

export const MAX_DEVICES = 100;
export const MAX_DEVICE_NAME_LENGTH = 100;
export const MAX_PAIRING_CODES = 100;
export const PAIRING_CODE_MINUTES = 5;
