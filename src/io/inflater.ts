/** Decompresses a stream, a step at a time. `node:zlib` streams only asynchronously. */
import type { ZStream } from "pako";
import { pako } from "../../meta/lazy_packages.ts";

/** The largest window, with the number that selects the wrapper. */
const WINDOW_BITS = { zlib: 15, gzip: 15 + 16 };

/** What one step did. */
export interface Progress {
  read: number;
  written: number;
  ended: boolean;
  fault?: string;
}

export class Inflater {
  readonly #stream: ZStream = new (pako().ZStream)();

  constructor(wrapper: "gzip" | "zlib") {
    pako().zlibInflateInit2(this.#stream, WINDOW_BITS[wrapper]);
  }

  /** Works until `input` is used up, `output` is full or the stream ends. */
  step(input: Uint8Array, output: Uint8Array): Progress {
    const { zlibInflate, Z_NO_FLUSH, Z_OK, Z_BUF_ERROR, Z_STREAM_END } = pako();
    const stream = Object.assign(this.#stream, {
      input,
      next_in: 0,
      avail_in: input.length,
      output,
      next_out: 0,
      avail_out: output.length,
    });
    const status = zlibInflate(stream, Z_NO_FLUSH);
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
