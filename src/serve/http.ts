/** Requests' bodies, and errors as responses. */
import { Buffer } from "node:buffer";
import { type ErrorCode, TensorFlowError } from "../../ffi/error.ts";

export class HttpError extends Error {
  readonly status: number;
  readonly headers: Record<string, string>;

  constructor(status: number, message: string, headers: Record<string, string> = {}) {
    super(message);
    this.status = status;
    this.headers = headers;
  }
}

export const badRequest = (message: string): HttpError => new HttpError(400, message);
export const overloaded = (): HttpError => new HttpError(503, "Too many requests are in progress. Try again");

export function jsonResponse(text: string, status = 200, headers: Record<string, string> = {}): Response {
  return new Response(`${text}\n`, { status, headers: { "content-type": "application/json", ...headers } });
}

const STATUSES: Partial<Record<ErrorCode, number>> = {
  INVALID_ARGUMENT: 400,
  OUT_OF_RANGE: 400,
  NOT_FOUND: 400,
  FAILED_PRECONDITION: 400,
  RESOURCE_EXHAUSTED: 503,
  UNAVAILABLE: 503,
  DEADLINE_EXCEEDED: 504,
};

export function errorResponse(error: unknown): Response {
  const { status, headers } =
    error instanceof HttpError
      ? error
      : { status: (error instanceof TensorFlowError && STATUSES[error.code]) || 500, headers: {} };
  const text = JSON.stringify({ error: error instanceof Error ? error.message : String(error) });
  return jsonResponse(text, status, status === 503 ? { ...headers, "retry-after": "1" } : headers);
}

/** How long a client may take to send its body, while it holds a place in the queue. */
const BODY_MS = 30_000;

/** Bounds each body, and the bytes of all the requests in progress. */
export class BodyBudget {
  readonly #maxBody: number;
  #free: number;

  constructor(maxBody: number) {
    this.#maxBody = maxBody;
    this.#free = Math.max(2 ** 26, 8 * maxBody);
  }

  /** The body as text. Its bytes count until the result is disposed. */
  async read(request: Request): Promise<{ text: string } & Disposable> {
    const tooLarge = (size: string) =>
      new HttpError(413, `The body has ${size} bytes, and the limit is ${this.#maxBody}`);
    const declared = Number(request.headers.get("content-length"));
    if (declared > this.#maxBody) throw tooLarge(`${declared}`);
    const chunks: Uint8Array[] = [];
    let size = 0;
    const refund = () => {
      this.#free += size;
    };
    const reader = request.body?.getReader();
    let isLate = false;
    const timer = setTimeout(() => {
      isLate = true;
      reader?.cancel().catch(() => {});
    }, BODY_MS);
    try {
      for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) {
        size += part.value.length;
        this.#free -= part.value.length;
        if (size > this.#maxBody) throw tooLarge(`at least ${size}`);
        if (this.#free < 0) throw overloaded();
        chunks.push(part.value);
      }
      if (isLate) throw new HttpError(408, `The body took over ${BODY_MS / 1000} seconds to arrive`);
      return {
        text: new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks)),
        [Symbol.dispose]: refund,
      };
    } catch (error) {
      refund();
      throw error instanceof HttpError
        ? error
        : badRequest(`The body cannot be read: ${(error as Error).message}`);
    } finally {
      clearTimeout(timer);
      reader?.releaseLock();
    }
  }
}
