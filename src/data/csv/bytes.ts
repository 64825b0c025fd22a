/** A file's bytes, a chunk at a time, and decompressed if they are gzip. */
import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import { FileSource, InflatedSource, readAtLeast, type Source } from "../../io/records/source.ts";

const CHUNK = 2 ** 16;

/** The content of the file at `path`. */
export function* readBytes(path: string): Generator<Uint8Array> {
  const file = new FileSource(path);
  const magic = String.fromCharCode(...file.head.subarray(0, 4));
  const source: Source = magic.startsWith("\x1f\x8b") ? new InflatedSource(file, "gzip") : file;
  try {
    if (magic === "PK\x03\x04" || magic === "\xd0\xcf\x11\xe0")
      throw invalid(`Cannot read ${path}: it is a workbook or a zip archive. Save the sheet as CSV`);
    for (;;) {
      const chunk = new Uint8Array(CHUNK);
      const length = readAtLeast(source, chunk, CHUNK);
      if (source.fault) throw new TensorFlowError("DATA_LOSS", `Cannot read ${path}: ${source.fault.reason}`);
      if (length === 0) return;
      yield chunk.subarray(0, length);
    }
  } finally {
    source.close();
  }
}
