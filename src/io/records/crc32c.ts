/** CRC-32C, masked as TFRecord stores it. */
import { fold } from "./crc32c_fold.ts";

const POLYNOMIAL = 0x82f63b78;

let tables: Int32Array | undefined;

/** Eight tables of 256: the nth gives the effect of a byte that has n more after it. */
function buildTables(): Int32Array {
  const table = new Int32Array(8 * 256);
  for (let byte = 0; byte < 256; byte++) {
    let crc = byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? POLYNOMIAL : 0);
    table[byte] = crc;
  }
  for (let i = 256; i < table.length; i++) table[i] = (table[i - 256]! >>> 8) ^ table[table[i - 256]! & 255]!;
  return table;
}

function extend(initial: number, bytes: Uint8Array, start: number, end: number): number {
  tables ??= buildTables();
  const table = tables;
  let crc = initial;
  let at = start;
  for (; at + 8 <= end; at += 8) {
    crc =
      table[1792 + ((crc ^ bytes[at]!) & 255)]! ^
      table[1536 + (((crc >>> 8) ^ bytes[at + 1]!) & 255)]! ^
      table[1280 + (((crc >>> 16) ^ bytes[at + 2]!) & 255)]! ^
      table[1024 + ((crc >>> 24) ^ bytes[at + 3]!)]! ^
      table[768 + bytes[at + 4]!]! ^
      table[512 + bytes[at + 5]!]! ^
      table[256 + bytes[at + 6]!]! ^
      table[bytes[at + 7]!]!;
  }
  for (; at < end; at++) crc = (crc >>> 8) ^ table[(crc ^ bytes[at]!) & 255]!;
  return crc;
}

/** The checksum that a record file stores for these bytes, as a signed 32-bit integer. */
export function maskedCrc32c(bytes: Uint8Array, start = 0, end: number = bytes.length): number {
  const folded = end - start === bytes.length ? fold(bytes) : undefined;
  const crc = ~(folded ? extend(0, folded, 0, folded.length) : extend(-1, bytes, start, end));
  return (((crc >>> 15) | (crc << 17)) + 0xa282ead8) | 0;
}
