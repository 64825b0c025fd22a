/** Bytes to text, for files as people save them. */
import { Buffer, isAscii } from "node:buffer";
import { jschardet } from "../../meta/lazy_packages.ts";

/** With more to choose from, the detector names the wrong one for short text. */
const ENCODINGS = ["UTF-8", "UTF-16", "UTF-16LE", "UTF-16BE", "Windows-1252"];

/**
 * A strict decoder for text that starts with these bytes. There is none for ASCII, which settles nothing and
 * is not worth the detector's start-up.
 */
export function decoderFor(bytes: Uint8Array): TextDecoder | undefined {
  if (isAscii(bytes) && !bytes.includes(0)) return undefined;
  const { encoding } = jschardet().detect(sampleOf(bytes), { detectEncodings: ENCODINGS });
  // The detector names no byte order for text with a mark, and takes punctuation for Chinese in the other one.
  const order = bytes[0] === 0 || bytes[0] === 0xfe ? "be" : "le";
  const label = encoding?.replace(/16.*/, `16${order}`);
  return new TextDecoder(label as "utf-8", { fatal: true });
}

/** The whole of a text. Bytes that do not fit its encoding are a TypeError. */
export function decodeText(bytes: Uint8Array): string {
  return (decoderFor(bytes) ?? new TextDecoder()).decode(bytes);
}

/**
 * The part that shows the encoding. Of UTF-16 that is the first characters, repeated to the length that the
 * detector needs. Else it is the first line that is not ASCII, so that a later one in another encoding is an error.
 */
function sampleOf(bytes: Uint8Array): Uint8Array {
  if (bytes.includes(0)) return Buffer.alloc(32, bytes.subarray(0, 4));
  const start = bytes.findIndex((byte) => byte > 0x7f);
  return bytes.subarray(start, bytes.indexOf(0x0a, start) + 1 || undefined);
}
