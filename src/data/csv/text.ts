/** A file's text, a chunk at a time, whatever its compression, encoding and line endings. */
import { cannot, type TensorFlowError } from "../../../ffi/error.ts";
import { decoderFor } from "../../base/text_encoding.ts";
import { FileSource, InflatedSource, readAtLeast } from "../../io/byte_source.ts";
import { sniff } from "../../io/sniff.ts";

const CHUNK = 2 ** 16;
const LONGEST_CHARACTER = 4;
/** What an .xls file starts with. */
const OLD_WORKBOOK = [0xd0, 0xcf, 0x11, 0xe0].join();

/** The error for a problem on one line of a file. */
export function fault(path: string, line: number, problem: string): TensorFlowError {
  return cannot(`read ${path}, line ${line}`, problem);
}

/** The number of line breaks in `text`. */
export function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** The text of the file at `path`, with no byte order mark, and with every line ending as `\n`. */
export function* readText(path: string, encoding?: string): Generator<string> {
  let decoder = encoding ? new TextDecoder(encoding as "utf-8", { fatal: true }) : undefined;
  let line = 1;
  let afterReturn = false;
  const refuse = (before: string, found: string): never => {
    const advice = "Save the file as UTF-8, or name its encoding with { encoding }";
    throw fault(path, line + countLines(before), `${found} text. ${advice}`);
  };
  for (const bytes of readBytes(path)) {
    decoder ??= decoderFor(bytes);
    let raw = "";
    try {
      raw = (decoder ?? new TextDecoder()).decode(bytes, { stream: bytes.length > 0 });
    } catch {
      const lossy = new TextDecoder(decoder?.encoding as "utf-8").decode(bytes);
      refuse(/^\ufffd*[^\ufffd]*/.exec(lossy)![0], `its bytes are not ${decoder?.encoding}`);
    }
    // A CRLF may be split between two chunks.
    const text = (afterReturn && raw[0] === "\n" ? raw.slice(1) : raw).replace(/\r\n?/g, "\n");
    if (raw) afterReturn = raw.endsWith("\r");
    if (text.includes("\0")) refuse(text.split("\0")[0]!, "it has a NUL character, so it is not plain");
    line += countLines(text);
    yield text;
  }
}

/** The content of a file, decompressed if it is gzip. The last chunk is empty. */
function* readBytes(path: string): Generator<Uint8Array> {
  const file = new FileSource(path);
  const format = sniff(file.head);
  using source = format === "gzip" ? new InflatedSource(file, format) : file;
  if (format === "zip" || file.head.subarray(0, 4).join() === OLD_WORKBOOK)
    throw cannot(`read ${path}`, "it is a workbook or a zip archive. Save the sheet as CSV");
  const chunk = new Uint8Array(CHUNK + LONGEST_CHARACTER);
  for (let length = CHUNK; length > 0; ) {
    length = readAtLeast(source, chunk.subarray(0, CHUNK));
    // Half a character does not show its encoding.
    if (length === CHUNK && chunk[CHUNK - 1]! > 0x7f) length += readAtLeast(source, chunk.subarray(CHUNK));
    if (source.fault) throw cannot(`read ${path}`, source.fault.reason, { code: "DATA_LOSS" });
    yield chunk.subarray(0, length);
  }
}
