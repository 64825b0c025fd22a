/** The sorted table that an `.index` file is: LevelDB's format, with blocks plain or in Snappy. */
import { Buffer } from "node:buffer";
import { snappy } from "../../../meta/lazy_packages.ts";
import { maskedCrc32c } from "../records/crc32c.ts";

const MARK = Buffer.from("57fb808b247547db", "hex");
const FOOTER_BYTES = 48;
/** After each block: its compression, then the checksum of both. */
const TRAILER_BYTES = 5;
/** A key may repeat the start of the one before. TensorFlow spells out every 16th. */
const MAX_KEY_GROWTH = 32;

const [PLAIN, SNAPPY] = [0, 1];
/** No run of Snappy's stands for more than this many times its own bytes. */
const MAX_INFLATION = 22;

/** One row. The key's bytes are held as Latin-1, as not every key is text. */
export type Row = readonly [key: string, value: Buffer];

export function endsLikeTable(bytes: Uint8Array): boolean {
  return MARK.equals(bytes.subarray(-MARK.length));
}

/** Every row, in order. A fault is a plain Error that gives its offset. */
export function* rowsOf(file: Buffer): Generator<Row> {
  let previous: string | undefined;
  for (const block of dataBlocks(file)) {
    for (const row of blockRows(unpacked(file, block))) {
      if (previous !== undefined && row[0] <= previous) throw new Error("its names are out of order");
      previous = row[0];
      yield row;
    }
  }
}

/** Makes the checksums right again after `edit` has changed values in place. The blocks must be plain. */
export function editRows(file: Buffer, edit: (row: Row) => void): void {
  for (const block of dataBlocks(file)) {
    for (const row of blockRows(block)) edit(row);
    const start = block.byteOffset - file.byteOffset;
    const end = start + block.length + 1;
    file.writeInt32LE(maskedCrc32c(file.subarray(start, end)), end);
  }
}

function* dataBlocks(file: Buffer): Generator<Buffer> {
  if (file.length < FOOTER_BYTES || !endsLikeTable(file)) {
    throw new Error(`it ends at byte ${file.length}, without an index's closing mark`);
  }
  const footer = new Cursor(file.subarray(-FOOTER_BYTES));
  // The first block that the footer names holds metadata, of which a checkpoint has none.
  footer.varint();
  footer.varint();
  let end = 0;
  for (const [, handle] of blockRows(unpacked(file, blockAt(file, footer, 0)))) {
    const block = blockAt(file, new Cursor(handle), end);
    end = block.byteOffset - file.byteOffset + block.length;
    yield block;
  }
}

function blockAt(file: Buffer, handle: Cursor, earliest: number): Buffer {
  const start = handle.varint();
  const end = start + handle.varint();
  if (start < earliest || end + TRAILER_BYTES > file.length) {
    throw new Error(`the block at byte ${start} is out of place`);
  }
  if (maskedCrc32c(file.subarray(start, end + 1)) !== file.readInt32LE(end + 1)) {
    throw new Error(`the block at byte ${start} fails its checksum`);
  }
  return file.subarray(start, end);
}

function unpacked(file: Buffer, block: Buffer): Buffer {
  const start = block.byteOffset - file.byteOffset;
  const compression = file[start + block.length];
  if (compression === PLAIN) return block;
  if (compression !== SNAPPY) throw new Error(`the block at byte ${start} is compressed in an unknown way`);
  return Buffer.from(snappy().uncompress(block, MAX_INFLATION * block.length));
}

function* blockRows(block: Buffer): Generator<Row> {
  // A block ends with offsets for binary search, and their count.
  const end = block.length < 4 ? -1 : block.length - 4 * (block.readUInt32LE(block.length - 4) + 1);
  if (end < 0) throw new Error("a block is cut short");
  const cursor = new Cursor(block.subarray(0, end));
  let budget = MAX_KEY_GROWTH * block.length;
  for (let key = ""; !cursor.done; ) {
    const [shared, fresh, valueBytes] = [cursor.varint(), cursor.varint(), cursor.varint()];
    budget -= shared;
    if (shared > key.length || budget < 0) throw new Error("a name is malformed");
    key = key.slice(0, shared) + cursor.take(fresh).toString("latin1");
    yield [key, cursor.take(valueBytes)];
  }
}

class Cursor {
  readonly #bytes: Buffer;
  #offset = 0;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  get done(): boolean {
    return this.#offset >= this.#bytes.length;
  }

  take(length: number): Buffer {
    const start = this.#offset;
    this.#offset += length;
    if (this.#offset > this.#bytes.length) throw new Error("a row is cut short");
    return this.#bytes.subarray(start, this.#offset);
  }

  varint(): number {
    for (let value = 0, scale = 1; scale < 2 ** 53 && !this.done; scale *= 128) {
      const byte = this.#bytes[this.#offset++]!;
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw new Error("a length is malformed");
  }
}
