/**
 * Compresses a stream a piece at a time. `node:zlib` streams only asynchronously, but pieces that it deflates
 * apart and ends with a flush join into one stream, which then needs only its wrapper.
 */
import { Buffer } from "node:buffer";
import process from "node:process";

const HEADERS = { gzip: [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff], zlib: [0x78, 0x9c] };

export class Deflater {
  readonly #wrapper: "gzip" | "zlib";
  #checksum: number;
  #length = 0;
  #started = false;

  constructor(wrapper: "gzip" | "zlib") {
    this.#wrapper = wrapper;
    this.#checksum = wrapper === "gzip" ? 0 : 1;
  }

  /** What to write for these bytes, after which all so far can be read back. */
  add(bytes: Uint8Array, isLast: boolean): Uint8Array[] {
    const { deflateRawSync, crc32, constants } = process.getBuiltinModule("node:zlib");
    const pieces: Uint8Array[] = this.#started ? [] : [Uint8Array.from(HEADERS[this.#wrapper])];
    this.#started = true;
    if (bytes.length > 0)
      this.#checksum = (this.#wrapper === "gzip" ? crc32 : adler32)(bytes, this.#checksum);
    this.#length = (this.#length + bytes.length) >>> 0;
    pieces.push(deflateRawSync(bytes, { finishFlush: isLast ? constants.Z_FINISH : constants.Z_SYNC_FLUSH }));
    return isLast ? [...pieces, this.#trailer()] : pieces;
  }

  #trailer(): Uint8Array {
    const trailer = Buffer.alloc(8);
    if (this.#wrapper === "zlib") return trailer.subarray(0, trailer.writeUInt32BE(this.#checksum));
    trailer.writeUInt32LE(this.#length, trailer.writeUInt32LE(this.#checksum));
    return trailer;
  }
}

/** The checksum of RFC 1950, which `node:zlib` does not export. */
function adler32(bytes: Uint8Array, previous: number): number {
  let a = previous & 0xffff;
  let b = previous >>> 16;
  for (let i = 0; i < bytes.length; i++) {
    a = (a + bytes[i]!) % 65521;
    b = (b + a) % 65521;
  }
  return b * 0x10000 + a;
}
