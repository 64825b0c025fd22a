/**
 * zlib, a step at a time. `node:zlib` streams only asynchronously, but the handle under its streams has a
 * synchronous step in every runtime, which npm's own tar relies on too.
 */
import process from "node:process";

interface Engine {
  _handle: {
    writeSync(flush: number, ...windows: [Uint8Array, number, number, Uint8Array, number, number]): void;
    onerror: (message: string) => void;
    reset(): void;
    close(): void;
  };
  /** After a step: the room left in the output, and the input left over. */
  _writeState: Uint32Array;
}

export const FLUSH = { none: 0, sync: 2, finish: 4 } as const;

/** What one step did. After a `fault` the counts are not known, and are zero. */
export interface Step {
  read: number;
  written: number;
  fault?: string;
}

export class ZlibStream {
  readonly #engine: Engine;
  #fault: string | undefined;

  constructor(kind: "Gzip" | "Gunzip" | "Deflate" | "Inflate") {
    this.#engine = process.getBuiltinModule("node:zlib")[`create${kind}`]() as unknown as Engine;
    this.#engine._handle.onerror = (message) => {
      this.#fault = message;
    };
  }

  /** Works until `input` is used up, `output` is full or the stream ends. */
  step(input: Uint8Array, output: Uint8Array, flush: number = FLUSH.none): Step {
    try {
      this.#engine._handle.writeSync(flush, input, 0, input.length, output, 0, output.length);
    } catch (error) {
      this.#fault = (error as Error).message;
    }
    if (this.#fault !== undefined) return { read: 0, written: 0, fault: this.#fault };
    const [room, left] = this.#engine._writeState;
    return { read: input.length - left!, written: output.length - room! };
  }

  /** Starts on a new stream. */
  reset(): void {
    this.#engine._handle.reset();
  }

  close(): void {
    this.#engine._handle.close();
  }
}
