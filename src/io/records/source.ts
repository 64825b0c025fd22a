/** The bytes of a record file, before and after decompression. */
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { fileError } from "../../base/file_errors.ts";
import { HEADER_BYTES } from "./format.ts";
import { FLUSH, ZlibStream } from "./zlib_stream.ts";

export interface Source {
  /** Fills the start of `target`, and gives the count: zero when there is no more. */
  read(target: Uint8Array): number;
  /** Why there is no more, where that is not a proper end. */
  readonly fault?: { reason: string; incomplete: boolean };
  close(): void;
}

/** A file or a pipe. */
export class FileSource implements Source {
  /** The first bytes, which `read` gives too: a pipe cannot be read twice. */
  readonly head: Uint8Array;
  readonly #path: string;
  readonly #descriptor: number;
  #position: number | null = null;
  #unread: Uint8Array = new Uint8Array();

  constructor(path: string) {
    this.#path = path;
    try {
      this.#descriptor = openSync(path, "r");
    } catch (cause) {
      throw fileError(`read ${path}`, cause);
    }
    try {
      const head = new Uint8Array(HEADER_BYTES);
      this.head = this.#unread = head.subarray(0, readAtLeast(this, head, head.length));
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** The file's size now; a pipe has no bound. */
  get size(): number {
    const stats = fstatSync(this.#descriptor);
    return stats.isFile() ? stats.size : Infinity;
  }

  seek(position: number): void {
    this.#position = position;
    this.#unread = new Uint8Array();
  }

  read(target: Uint8Array): number {
    if (this.#unread.length > 0) {
      const part = this.#unread.subarray(0, target.length);
      target.set(part);
      this.#unread = this.#unread.subarray(part.length);
      return part.length;
    }
    try {
      const count = readSync(this.#descriptor, target, 0, target.length, this.#position);
      if (this.#position !== null) this.#position += count;
      return count;
    } catch (cause) {
      throw fileError(`read ${this.#path}`, cause);
    }
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}

const WINDOW_BYTES = 1 << 18;

/** Decompresses no more than is asked for, so memory does not depend on the ratio. */
export class InflatedSource implements Source {
  fault: Source["fault"];
  readonly #file: Source;
  readonly #compression: string;
  readonly #stream: ZlibStream;
  readonly #window = new Uint8Array(WINDOW_BYTES);
  #input: Uint8Array = new Uint8Array();
  #ended = false;

  constructor(file: Source, compression: "gzip" | "zlib") {
    this.#file = file;
    this.#compression = compression;
    this.#stream = new ZlibStream(compression === "gzip" ? "Gunzip" : "Inflate");
  }

  read(target: Uint8Array): number {
    const output = target.subarray(0, WINDOW_BYTES).fill(0);
    while (!this.#ended && !this.fault) {
      if (this.#input.length === 0) this.#input = this.#window.subarray(0, this.#file.read(this.#window));
      const last = this.#input.length === 0;
      const { read, written, fault } = this.#stream.step(this.#input, output);
      if (fault !== undefined) {
        this.fault = { reason: `the ${this.#compression} stream is damaged (${fault})`, incomplete: false };
        // zlib does not say how much it wrote before it failed. The records' checksums tell: the rest of
        // the output is zeros, which are never a record.
        return output.length;
      }
      this.#input = this.#input.subarray(read);
      if (written > 0) return written;
      if (last) this.#finish(output);
      else if (read === 0) this.#startNextStream();
    }
    return 0;
  }

  #finish(scratch: Uint8Array): void {
    this.#ended = true;
    if (this.#stream.step(this.#input, scratch, FLUSH.finish).fault === undefined) return;
    this.fault = { reason: `the ${this.#compression} stream is cut short`, incomplete: true };
  }

  /** Joined files are read as one, and the zeros that pad an archive are passed over. */
  #startNextStream(): void {
    const start = this.#input.findIndex((byte) => byte !== 0);
    this.#input = this.#input.subarray(start < 0 ? this.#input.length : start);
    if (start >= 0) this.#stream.reset();
  }

  close(): void {
    this.#stream.close();
    this.#file.close();
  }
}

/** Reads until `target` holds `least` bytes or the source ends, and gives the count. */
export function readAtLeast(source: Source, target: Uint8Array, least: number): number {
  let filled = 0;
  while (filled < least) {
    const count = source.read(target.subarray(filled));
    if (count === 0) break;
    filled += count;
  }
  return filled;
}
