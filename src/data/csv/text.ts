/** A file's text, a chunk at a time, whatever its encoding and line endings. */
import { Buffer } from "node:buffer";
import { readBytes } from "./bytes.ts";
import { fault } from "./fault.ts";

const REPLACEMENT = "\ufffd";

/** The text of the file at `path`, with no byte order mark, and with every line ending as `\n`. */
export function* readText(path: string, encoding?: string): Generator<string> {
  const decoder = new Decoder(encoding);
  let line = 1;
  let afterReturn = false;
  const decode = (bytes?: Uint8Array): string => {
    const { text: raw, valid } = decoder.decode(bytes);
    // A CRLF may be split between two chunks.
    const text = (afterReturn && raw[0] === "\n" ? raw.slice(1) : raw).replace(/\r\n?/g, "\n");
    if (raw) afterReturn = raw.endsWith("\r");
    const bad = text.indexOf(valid ? "\0" : REPLACEMENT);
    if (bad >= 0) {
      const found = valid ? "it has a NUL character, so it is not" : "its bytes are not";
      const problem = `${found} ${decoder.encoding} text. Save the file as UTF-8, or name its encoding with { encoding }`;
      throw fault(path, line + countLines(text.slice(0, bad)), problem);
    }
    line += countLines(text);
    return text;
  };
  for (const bytes of readBytes(path)) yield decode(bytes);
  yield decode();
}

/** The number of line breaks in `text`. */
export function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** Settles on an encoding at the first bytes that are not ASCII, which may be far into a file. */
class Decoder {
  #encoding: string | undefined;
  #decoders: { strict: TextDecoder; lossy: TextDecoder } | undefined;
  #started = false;
  #held: Uint8Array = new Uint8Array(0);

  constructor(encoding: string | undefined) {
    this.#encoding = encoding;
  }

  get encoding(): string {
    return this.#encoding ?? "utf-8";
  }

  /** Decodes the next chunk, or with none, what is left. */
  decode(chunk?: Uint8Array): { text: string; valid: boolean } {
    const bytes = Buffer.concat(chunk ? [this.#held, chunk] : [this.#held]);
    this.#held = new Uint8Array(0);
    if (!this.#started) this.#encoding ??= markedEncoding(bytes);
    this.#started = true;
    if (this.#encoding === undefined) {
      const latin = bytes.toString("latin1");
      const first = latin.search(/[\x80-\xff]/);
      if (first < 0) return { text: latin, valid: true };
      if (chunk && first > bytes.length - 4) {
        this.#held = bytes.subarray(first);
        return { text: latin.slice(0, first), valid: true };
      }
      const isUtf8 = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}/.test(latin);
      this.#encoding = isUtf8 ? "utf-8" : "windows-1252";
    }
    const label = this.#encoding as "utf-8";
    this.#decoders ??= { strict: new TextDecoder(label, { fatal: true }), lossy: new TextDecoder(label) };
    // The strict decoder tells that there is a fault, and the lossy one where.
    const mode = { stream: chunk !== undefined };
    const text = this.#decoders.lossy.decode(bytes, mode);
    try {
      this.#decoders.strict.decode(bytes, mode);
      return { text, valid: true };
    } catch {
      return { text, valid: false };
    }
  }
}

/** The encoding that a byte order mark names, or that the zeros of UTF-16 give away. */
function markedEncoding([a, b, c, d]: Uint8Array): string | undefined {
  if (a === 0xef && b === 0xbb && c === 0xbf) return "utf-8";
  if ((a === 0xff && b === 0xfe) || (b === 0 && d === 0)) return "utf-16le";
  if ((a === 0xfe && b === 0xff) || (a === 0 && c === 0)) return "utf-16be";
  return undefined;
}
