/** The bytes of a file, before and after decompression. */
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { Handle } from "../../ffi/handle.ts";
import { relieve } from "../../ffi/reclaim.ts";
import { native } from "../../ffi/runtime/native.ts";
import { fileError } from "../base/file_errors.ts";
import { Inflater } from "./inflater.ts";
import { confirmReplacements } from "./replacements.ts";

/** Enough for a record's header, and for any format's mark. */
const HEAD_BYTES = 12;
/** What an open file is charged, so that those of dropped iterators are closed long before they run out. */
const OPEN_FILE_BYTES = 2 ** 20;

export interface ByteSource extends Disposable {
  /** Fills the start of `target`, and gives the count: zero when there is no more. */
  read(target: Uint8Array): number;
  /** Why there is no more, where that is not a proper end. */
  readonly fault?: { reason: string; incomplete: boolean };
}

/** A file or a pipe. */
export class FileSource implements ByteSource {
  /** The first bytes, which `read` gives too: a pipe cannot be read twice. */
  readonly head: Uint8Array;
  readonly fault: undefined;
  readonly #path: string;
  readonly #handle: Handle;
  readonly #descriptor: number;
  #position: number | null = null;
  #unread: Uint8Array = new Uint8Array();

  constructor(path: string) {
    this.#path = path;
    confirmReplacements();
    relieve();
    try {
      this.#descriptor = openSync(path, "r");
    } catch (cause) {
      throw fileError(`read ${path}`, cause);
    }
    this.#handle = ownDescriptor(this.#descriptor);
    try {
      const head = new Uint8Array(HEAD_BYTES);
      this.head = this.#unread = head.subarray(0, readAtLeast(this, head));
    } catch (error) {
      this.#handle.dispose();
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

  [Symbol.dispose](): void {
    this.#handle.dispose();
  }
}

function ownDescriptor(descriptor: number): Handle {
  return Handle.own(
    native.NULL,
    { name: "file", free: () => closeSync(descriptor) },
    { bytes: OPEN_FILE_BYTES },
  );
}

const WINDOW_BYTES = 1 << 18;

/** Decompresses no more than is asked for, so memory does not depend on the ratio. */
export class InflatedSource implements ByteSource {
  fault: ByteSource["fault"];
  readonly #file: ByteSource;
  readonly #compression: string;
  readonly #stream: Inflater;
  readonly #window = new Uint8Array(WINDOW_BYTES);
  #input: Uint8Array = new Uint8Array();
  #atStreamEnd = false;

  constructor(file: ByteSource, compression: "gzip" | "zlib") {
    this.#file = file;
    this.#compression = compression;
    this.#stream = new Inflater(compression);
  }

  read(target: Uint8Array): number {
    while (!this.fault) {
      if (this.#input.length === 0) this.#input = this.#window.subarray(0, this.#file.read(this.#window));
      const isLast = this.#input.length === 0;
      if (this.#atStreamEnd) {
        if (isLast) break;
        this.#startNextStream();
        continue;
      }
      const { read, written, ended, fault } = this.#stream.step(this.#input, target);
      this.#input = this.#input.subarray(read);
      this.#atStreamEnd = ended;
      if (fault) this.#fail(`is damaged (${fault})`, false);
      else if (isLast && written === 0 && !ended) this.#fail("is cut short", true);
      if (written > 0) return written;
    }
    return 0;
  }

  #fail(problem: string, incomplete: boolean): void {
    this.fault = { reason: `the ${this.#compression} stream ${problem}`, incomplete };
  }

  /** Joined files are read as one, and the zeros that pad an archive are passed over. */
  #startNextStream(): void {
    const start = this.#input.findIndex((byte) => byte !== 0);
    this.#input = this.#input.subarray(start < 0 ? this.#input.length : start);
    this.#atStreamEnd = start < 0;
    if (start >= 0) this.#stream.reset();
  }

  [Symbol.dispose](): void {
    this.#file[Symbol.dispose]();
  }
}

/** Reads until `target` holds `least` bytes or the source ends, and gives the count. */
export function readAtLeast(source: ByteSource, target: Uint8Array, least: number = target.length): number {
  let filled = 0;
  while (filled < least) {
    const count = source.read(target.subarray(filled));
    if (count === 0) break;
    filled += count;
  }
  return filled;
}
