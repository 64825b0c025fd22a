/** `TF_Status`, turned into exceptions. */
import { type ErrorCode, STATUS_CODES, TensorFlowError } from "./error.ts";
import { native, type Pointer } from "./runtime/native.ts";
import { core } from "./symbols/core.ts";

let shared: Pointer | undefined;

/** This thread's status, for synchronous calls. It is OK between calls, as `check` clears it. */
export function status(): Pointer {
  shared ??= core.TF_NewStatus();
  return shared;
}

/** Takes the failure out of a status, if it holds one. */
export function takeFailure(from: Pointer = status()): { code: ErrorCode; message: string } | undefined {
  const code = core.TF_GetCode(from);
  if (code === 0) return undefined;
  const message = native.readCString(core.TF_Message(from));
  // Some functions leave a status untouched when they succeed.
  core.TF_SetStatus(from, 0, new Uint8Array(1));
  return { code: (STATUS_CODES[code] ?? "UNKNOWN") as ErrorCode, message };
}

/** Throws "Cannot `attempt`: ..." if the last call on the shared status failed. */
export function check(attempt: string, op?: string): void {
  const failure = takeFailure();
  if (failure) throw new TensorFlowError(failure.code, `Cannot ${attempt}: ${failure.message}`, { op });
}

/** Makes a call that takes a status, and checks it. */
export function checked<T>(attempt: string, call: (status: Pointer) => T): T {
  const result = call(status());
  check(attempt);
  return result;
}
