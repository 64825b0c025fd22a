/** Turns the failures of `node:fs` into errors that read like the rest of the package's. */

import { cannot, TensorFlowError } from "../../ffi/error.ts";
import { native } from "../../ffi/runtime/native.ts";

type Code = TensorFlowError["code"];

const REASONS: Readonly<Record<string, readonly [Code, string]>> = {
  ENOENT: ["NOT_FOUND", "no such file or folder"],
  ENOTDIR: ["NOT_FOUND", "part of the path is not a folder"],
  EISDIR: ["FAILED_PRECONDITION", "it is a folder"],
  EACCES: ["PERMISSION_DENIED", "permission denied"],
  EPERM: ["PERMISSION_DENIED", "permission denied"],
  EROFS: ["PERMISSION_DENIED", "the file system is read-only"],
  ENOSPC: ["RESOURCE_EXHAUSTED", "no space is left on the device"],
  EDQUOT: ["RESOURCE_EXHAUSTED", "the disk quota is used up"],
  ELOOP: ["INVALID_ARGUMENT", "its symbolic links form a loop"],
  ENAMETOOLONG: ["INVALID_ARGUMENT", "the name is too long"],
};

/** The error to throw when `action`, such as "read a.npy", failed with `cause`. */
export function fileError(action: string, cause: unknown): TensorFlowError {
  if (cause instanceof TensorFlowError) return cause;
  const { code: errno = "", name, message } = cause as NodeJS.ErrnoException;
  if (name === "NotCapable") {
    native.checkPermissions();
    return cannot(action, message, { code: "PERMISSION_DENIED", cause });
  }
  const [code, reason] = REASONS[errno] ?? ["UNKNOWN", message];
  return cannot(action, reason, { code, cause });
}
