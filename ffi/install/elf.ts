/** The few fields of a shared library's ELF headers that an install changes. 64-bit and little-endian only. */
import { Buffer } from "node:buffer";
import { closeSync, openSync, readSync } from "node:fs";

const MAGIC = "\x7fELF\x02\x01";
const [PT_LOAD, PT_DYNAMIC, PT_GNU_STACK] = [1, 2, 0x6474e551];
const [DT_NEEDED, DT_STRTAB] = [1, 5];
const PF_X = 1;
const SEGMENT_BYTES = 56;
const TAG_BYTES = 16;

/** Bytes to write over a part of a file. */
export interface Patch {
  readonly at: number;
  readonly bytes: Uint8Array;
}

/** A shared library, open for reading. Any other file has no segments, and so needs no patch. */
export class ElfFile implements Disposable {
  readonly #file: number;

  constructor(path: string) {
    this.#file = openSync(path, "r");
  }

  /** What stops it asking for an executable stack. */
  withoutExecutableStack(): Patch[] {
    return this.#segments()
      .filter(({ type, flags }) => type === PT_GNU_STACK && flags & PF_X)
      .map(({ header, flags }) => ({ at: header + 4, bytes: Uint8Array.of(flags & ~PF_X) }));
  }

  /** What makes it ask for a library by another name of the same length. Its symbol versions share that text. */
  withDependencyRenamed(from: string, to: string): Patch[] {
    const segments = this.#segments();
    const dynamic = segments.find(({ type }) => type === PT_DYNAMIC);
    if (!dynamic) return [];
    const tags = this.#table(dynamic.offset, dynamic.size / TAG_BYTES, TAG_BYTES);
    const valuesOf = (tag: number) => tags.filter((row) => word(row, 0) === tag).map((row) => word(row, 8));
    const [strings = 0] = valuesOf(DT_STRTAB);
    const home = segments.findLast(({ type, address }) => type === PT_LOAD && address <= strings);
    return valuesOf(DT_NEEDED)
      .map((name) => strings - home!.address + home!.offset + name)
      .filter((at) => this.#read(at, from.length + 1).toString() === `${from}\0`)
      .map((at) => ({ at, bytes: Buffer.from(to) }));
  }

  [Symbol.dispose](): void {
    closeSync(this.#file);
  }

  #segments() {
    const header = this.#read(0, 64);
    if (header.toString("latin1", 0, MAGIC.length) !== MAGIC) return [];
    const start = word(header, 32);
    return this.#table(start, header.readUInt16LE(56), SEGMENT_BYTES).map((row, index) => ({
      header: start + index * SEGMENT_BYTES,
      type: row.readUInt32LE(0),
      flags: row.readUInt32LE(4),
      offset: word(row, 8),
      address: word(row, 16),
      size: word(row, 32),
    }));
  }

  #table(at: number, rows: number, rowBytes: number): Buffer[] {
    const table = this.#read(at, rows * rowBytes);
    return Array.from({ length: rows }, (_, index) => table.subarray(index * rowBytes));
  }

  #read(at: number, length: number): Buffer {
    const bytes = Buffer.alloc(length);
    readSync(this.#file, bytes, 0, length, at);
    return bytes;
  }
}

const word = (bytes: Buffer, at: number) => Number(bytes.readBigUInt64LE(at));
