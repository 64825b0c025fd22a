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

  readonly #attempt: string | undefined;

  constructor(code: ErrorCode, message: string, options: ErrorDetails & { attempt?: string } = {}) {
    super(message, "cause" in options ? { cause: options.cause } : undefined);
    this.code = code;
    this.op = options.op;
    this.#attempt = options.attempt ?? /^Cannot (.*?): /.exec(message)?.[1];
  }

  /** What was being done, such as "run MatMul". The message reads "Cannot `attempt`: `reason`". */
  get attempt(): string | undefined {
    return this.#attempt;
  }

  /** What went wrong, without the attempt. */
  get reason(): string {
    return this.#attempt === undefined ? this.message : this.message.slice(headOf(this.#attempt).length);
  }
}

interface ErrorDetails {
  op?: string;
  cause?: unknown;
}

const headOf = (attempt: string) => `Cannot ${attempt}: `;

/** An `INVALID_ARGUMENT` error, the commonest kind. */
export function invalid(message: string, op?: string): TensorFlowError {
  return new TensorFlowError("INVALID_ARGUMENT", message, { op });
}

/** An error from its parts. It is `INVALID_ARGUMENT` unless another code is given. */
export function cannot(
  attempt: string,
  reason: string,
  { code = "INVALID_ARGUMENT", ...details }: ErrorDetails & { code?: ErrorCode } = {},
): TensorFlowError {
  return new TensorFlowError(code, headOf(attempt) + reason, { ...details, attempt });
}

/** The same failure, as one of the `attempt` that the user knows of. Other kinds of error pass unchanged. */
export function restate(error: unknown, attempt: string): unknown {
  if (!(error instanceof TensorFlowError)) return error;
  return cannot(attempt, error.reason, { code: error.code, op: error.op, cause: error.cause ?? error });
}
