/** A record is its length (8 bytes), the length's checksum (4), its data, and the data's checksum (4). */
import { maskedCrc32c } from "./crc32c.ts";

export const HEADER_BYTES = 12;
export const FOOTER_BYTES = 4;

/** The longest record that is read or written. */
export const MAX_RECORD_BYTES: number = 2 ** 30;

/** How a whole record file is compressed. */
export type RecordCompression = "none" | "gzip" | "zlib";

export const COMPRESSIONS: readonly RecordCompression[] = ["none", "gzip", "zlib"];

export function int32At(bytes: Uint8Array, at: number): number {
  return bytes[at]! | (bytes[at + 1]! << 8) | (bytes[at + 2]! << 16) | (bytes[at + 3]! << 24);
}

/** Whether the length at `at` matches its checksum. */
export function isHeader(bytes: Uint8Array, at = 0): boolean {
  return at + HEADER_BYTES <= bytes.length && maskedCrc32c(bytes, at, at + 8) === int32At(bytes, at + 8);
}

/** The compression of a file that starts with `head`. */
export function compressionOf(head: Uint8Array): RecordCompression {
  // A plain file's first length can spell either signature, so its checksum is asked first.
  if (head.length < 2 || isHeader(head)) return "none";
  const signature = (head[0]! << 8) | head[1]!;
  if (signature === 0x1f8b) return "gzip";
  return (signature & 0x8f20) === 0x0800 && signature % 31 === 0 ? "zlib" : "none";
}
