/** zlib, a step at a time. `node:zlib` streams only asynchronously. */
import type { ZStream } from "pako";
import { pako } from "../../meta/lazy_packages.ts";

export const FLUSH = { none: 0, sync: 2, finish: 4 } as const;
export type Flush = (typeof FLUSH)[keyof typeof FLUSH];

/** The largest window, with the number that selects the wrapper. */
const WINDOW_BITS = { zlib: 15, gzip: 15 + 16 };
const DEFLATED = 8;
const DEFAULT = { level: 6, memory: 8, strategy: 0 } as const;

/** What one step did. */
export interface Progress {
  read: number;
  written: number;
  ended: boolean;
  fault?: string;
}

export class ZlibStream {
  readonly #stream: ZStream = new (pako().ZStream)();
  readonly #inflates: boolean;

  constructor(direction: "inflate" | "deflate", wrapper: "gzip" | "zlib") {
    const { level, memory, strategy } = DEFAULT;
    this.#inflates = direction === "inflate";
    if (this.#inflates) pako().zlibInflateInit2(this.#stream, WINDOW_BITS[wrapper]);
    else pako().zlibDeflateInit2(this.#stream, level, DEFLATED, WINDOW_BITS[wrapper], memory, strategy);
  }

  /** Works until `input` is used up, `output` is full or the stream ends. */
  step(input: Uint8Array, output: Uint8Array, flush: Flush = FLUSH.none): Progress {
    const { zlibInflate, zlibDeflate, Z_OK, Z_BUF_ERROR, Z_STREAM_END } = pako();
    const stream = Object.assign(this.#stream, {
      input,
      next_in: 0,
      avail_in: input.length,
      output,
      next_out: 0,
      avail_out: output.length,
    });
    const status = (this.#inflates ? zlibInflate : zlibDeflate)(stream, flush);
    const ended = status === Z_STREAM_END;
    const fault =
      ended || status === Z_OK || status === Z_BUF_ERROR ? undefined : stream.msg || `code ${status}`;
    return { read: stream.next_in, written: stream.next_out, ended, fault };
  }

  /** Starts to inflate a new stream. */
  reset(): void {
    pako().zlibInflateReset(this.#stream);
  }
}
