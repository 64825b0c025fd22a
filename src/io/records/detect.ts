/** Tells what a file is from its first bytes. */
import { compressionOf, HEADER_BYTES, isHeader, type RecordCompression } from "./format.ts";
import { FileSource, InflatedSource, readAtLeast, type Source } from "./source.ts";

/** How a record file is compressed, whatever its name. */
export function detectCompression(path: string): RecordCompression {
  const file = new FileSource(path);
  file.close();
  return compressionOf(file.head);
}

/** Whether a file, once decompressed, starts with a record's header. An empty one does not. */
export function looksLikeRecords(path: string): boolean {
  const file = new FileSource(path);
  const compression = compressionOf(file.head);
  const source: Source = compression === "none" ? file : new InflatedSource(file, compression);
  try {
    const header = new Uint8Array(HEADER_BYTES);
    return readAtLeast(source, header, HEADER_BYTES) === HEADER_BYTES && isHeader(header);
  } finally {
    source.close();
  }
}
