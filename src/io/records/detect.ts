/** Tells what a file is from its first bytes, and whether it is whole from its last. */
import { FileSource, InflatedSource, readAtLeast } from "../byte_source.ts";
import {
  compressionOf,
  FOOTER_BYTES,
  HEADER_BYTES,
  int32At,
  isHeader,
  type RecordCompression,
} from "./format.ts";

/** The lengths of the tails in which the last record's header is looked for. */
const TAILS = [2 ** 14, 2 ** 20, 2 ** 26];

/** How a record file is compressed, whatever its name. */
export function detectCompression(path: string): RecordCompression {
  using file = new FileSource(path);
  return compressionOf(file.head);
}

/** Whether a file, once decompressed, starts with a record's header. An empty one does not. */
export function looksLikeRecords(path: string): boolean {
  using file = new FileSource(path);
  const compression = compressionOf(file.head);
  const header = new Uint8Array(HEADER_BYTES);
  const source = compression === "none" ? file : new InflatedSource(file, compression);
  return readAtLeast(source, header) === HEADER_BYTES && isHeader(header);
}

/** Whether a plain file is seen to end with a whole record, which takes no more than reading that one. */
export function endsWithRecord(path: string): boolean {
  using file = new FileSource(path);
  const { size } = file;
  return TAILS.some((most) => {
    const tail = new Uint8Array(Math.min(size, most));
    file.seek(size - tail.length);
    readAtLeast(file, tail);
    for (let length = 0, at = tail.length - HEADER_BYTES - FOOTER_BYTES; at >= 0; length++, at--) {
      if (int32At(tail, at) === length && isHeader(tail, at)) return true;
    }
    return false;
  });
}
