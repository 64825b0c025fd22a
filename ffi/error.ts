/** TensorFlow's canonical status codes, each at the index of its number. */
export const STATUS_CODES = [
  "OK",
  "CANCELLED",
  "UNKNOWN",
  "INVALID_ARGUMENT",
  "DEADLINE_EXCEEDED",
  "NOT_FOUND",
  "ALREADY_EXISTS",
  "PERMISSION_DENIED",
  "RESOURCE_EXHAUSTED",
  "FAILED_PRECONDITION",
  "ABORTED",
  "OUT_OF_RANGE",
  "UNIMPLEMENTED",
  "INTERNAL",
  "UNAVAILABLE",
  "DATA_LOSS",
  "UNAUTHENTICATED",
] as const;

/** The canonical code of a failure. */
export type ErrorCode = Exclude<(typeof STATUS_CODES)[number], "OK">;

/**
 * Everything that TensorFlow or this library refuses.
 *
 * @example
 * ```ts
 * try {
 *   tf.ops.MatMul([[1, 2]], [[3, 4]]);
 * } catch (error) {
 *   if (error instanceof tf.TensorFlowError) console.log(error.code, error.op);
 * }
 * ```
 */
export class TensorFlowError extends Error {
  override readonly name: string = "TensorFlowError";
  readonly code: ErrorCode;
  /** The op that failed, if one did. */
  readonly op: string | undefined;

  constructor(code: ErrorCode, message: string, options: { op?: string; cause?: unknown } = {}) {
    super(message, "cause" in options ? { cause: options.cause } : undefined);
    this.code = code;
    this.op = options.op;
  }
}

/** An `INVALID_ARGUMENT` error, the commonest kind. */
export function invalid(message: string, op?: string): TensorFlowError {
  return new TensorFlowError("INVALID_ARGUMENT", message, { op });
}
