// The file system's errors, as a client should read them.
import { getSystemErrorMap } from "node:util";
import { errnoOf, ErrorCode, ProtocolError } from "../../protocol/errors.ts";

const CODES: Partial<Record<string, number>> = {
  ENOENT: ErrorCode.notFound,
  ENOTDIR: ErrorCode.notFound,
  ELOOP: ErrorCode.notFound,
  EACCES: ErrorCode.permissionDenied,
  EPERM: ErrorCode.permissionDenied,
  EROFS: ErrorCode.permissionDenied,
  EEXIST: ErrorCode.alreadyExists,
  ENOTEMPTY: ErrorCode.conflict,
  EBUSY: ErrorCode.conflict,
  EISDIR: ErrorCode.invalidParams,
  ENAMETOOLONG: ErrorCode.invalidParams,
};

export const hasCode = (error: unknown, code: string): boolean => errnoOf(error) === code;

/** `action` completes "Cannot …". An error that is not the system's passes as it is. */
export async function attempting<T>(action: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const known = error instanceof Error && "errno" in error && getSystemErrorMap().get(Number(error.errno));
    if (!known) throw error;
    const [name, reason] = known;
    throw new ProtocolError(CODES[name] ?? ErrorCode.internal, `Cannot ${action}: ${reason}.`);
  }
}

export const alreadyExists = (path: string): ProtocolError =>
  new ProtocolError(ErrorCode.alreadyExists, `${path} already exists.`);
