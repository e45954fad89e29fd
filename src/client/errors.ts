/** The host could not be reached, refused the connection, or went away. */
export class ConnectionError extends Error {
  override readonly name = "ConnectionError";
  /** The HTTP status with which the host refused. Browsers do not reveal it. */
  readonly status?: number;

  constructor(message: string, options: { status?: number; cause?: unknown } = {}) {
    super(message, options);
    this.status = options.status;
  }
}

/** The host refused a dispatched action, which changed nothing. The message is its `rejectionReason`. */
export class RejectionError extends Error {
  override readonly name = "RejectionError";
}

/** Every session of a task that was being followed has been deleted. */
export class TaskDeletedError extends Error {
  override readonly name = "TaskDeletedError";
}
