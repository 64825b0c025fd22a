/** What an image file says of itself before it is decoded, and how to decode it to its true colours. */
import { Buffer } from "node:buffer";
import { raw } from "../../ops/raw.ts";
import { refuse } from "../define.ts";
import { contentsOf } from "../io/contents.ts";
import { tensorOf } from "../operands.ts";
import type { Tensor } from "../types.ts";

export interface Header {
  readonly width: number;
  readonly height: number;
  /** `[height, width, 3]`, or 4 where there is transparency. It is uint16 only if `keepsDepth` and the file is. */
  decode(keepsDepth: boolean): Tensor;
}

const decoded = (file: Uint8Array, channels: number, dtype = "uint8"): Tensor =>
  raw.DecodeImage(contentsOf(file), { channels, dtype, expand_animations: false });

function png(file: Buffer): Header {
  let hasAlpha = (file.readUInt8(25) & 4) !== 0;
  for (let at = 8, type = ""; type !== "IDAT"; at += 12 + file.readUInt32BE(at)) {
    type = file.toString("latin1", at + 4, at + 8);
    hasAlpha ||= type === "tRNS";
  }
  return {
    width: file.readUInt32BE(16),
    height: file.readUInt32BE(20),
    decode: (keepsDepth) =>
      decoded(file, hasAlpha ? 4 : 3, keepsDepth && file[24] === 16 ? "uint16" : "uint8"),
  };
}

function jpeg(file: Buffer): Header {
  for (let at = 2; ; ) {
    const marker = file.readUInt8(at + 1);
    const standsAlone = marker <= 1 || marker === 0xff || (marker >= 0xd0 && marker <= 0xd9);
    const startsFrame = marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker);
    // Decoders pass over stray bytes between segments.
    if (file[at] !== 0xff || standsAlone) at++;
    else if (!startsFrame) at += 2 + file.readUInt16BE(at + 2);
    else {
      if (file.readUInt8(at + 4) !== 8)
        refuse(`it is a JPEG of ${file[at + 4]} bits, and only those of 8 can be read`);
      return {
        height: file.readUInt16BE(at + 5),
        width: file.readUInt16BE(at + 7),
        decode: () => decoded(file, 3),
      };
    }
  }
}

/** The first frame. The rest are cut off, since the decoder would unpack them all. */
function gif(file: Buffer): Header {
  const paletteAfter = (flags: number, start: number) =>
    [start, start + (flags & 0x80 ? 6 << (flags & 7) : 0)] as const;
  const afterBlocks = (start: number) => {
    let at = start;
    while (file.readUInt8(at) > 0) at += file[at]! + 1;
    return at + 1;
  };
  const shared = paletteAfter(file.readUInt8(10), 13);
  let [at, hasAlpha] = [shared[1], false];
  for (; file.readUInt8(at) === 0x21; at = afterBlocks(at + 2))
    hasAlpha ||= file[at + 1] === 0xf9 && (file[at + 3]! & 1) === 1;
  const own = paletteAfter(file.readUInt8(at + 9), at + 10);
  const first = Buffer.concat([file.subarray(0, afterBlocks(own[1] + 1)), Buffer.from(";")]);
  return {
    width: Math.max(file.readUInt16LE(6), file.readUInt16LE(at + 5)),
    height: Math.max(file.readUInt16LE(8), file.readUInt16LE(at + 7)),
    decode() {
      const colors = decoded(first, 3);
      if (!hasAlpha) return colors;
      // The decoder leaves what is transparent black. So with a palette of whites it draws the alpha.
      const whites = Buffer.from(first)
        .fill(255, ...shared)
        .fill(255, ...own);
      return colors.concat(decoded(whites, 3).slice("..., :1"), -1);
    },
  };
}

function bmp(file: Buffer): Header {
  const [start, headerSize, bits, compression] = [
    file.readUInt32LE(10),
    file.readUInt32LE(14),
    file.readUInt16LE(28),
    file.readUInt32LE(30),
  ];
  const [width, signedHeight] = [file.readInt32LE(18), file.readInt32LE(22)];
  const height = Math.abs(signedHeight);
  const hasPlainMasks = compression === 3 && bits === 32 && file.readUInt32LE(54) === 0xff0000;
  if (headerSize < 40 || ![1, 4, 8, 24, 32].includes(bits) || (compression !== 0 && !hasPlainMasks))
    refuse("it is a compressed, 16-bit or OS/2 BMP, which cannot be read. Convert it to PNG");
  const hasAlpha = hasPlainMasks && headerSize >= 56 && file.readUInt32LE(66) !== 0;

  // TensorFlow's decoder ignores palettes.
  function fromPalette(): Tensor {
    const rowBytes = Math.ceil((width * bits) / 32) * 4;
    const pixels = new Uint8Array(height * width * 3);
    for (let y = 0, to = 0; y < height; y++) {
      const row = start + rowBytes * (signedHeight < 0 ? y : height - 1 - y);
      for (let bit = 0; bit < width * bits; bit += bits) {
        const index = (file.readUInt8(row + (bit >> 3)) >> (8 - bits - (bit & 7))) & (2 ** bits - 1);
        for (let channel = 2; channel >= 0; channel--)
          pixels[to++] = file[14 + headerSize + 4 * index + channel]!;
      }
    }
    return tensorOf(pixels).reshape([height, width, 3]);
  }
  return { width, height, decode: () => (bits <= 8 ? fromPalette() : decoded(file, hasAlpha ? 4 : 3)) };
}

/** Each throws a RangeError where the file ends too soon. */
export const HEADERS: Readonly<Record<string, (file: Buffer) => Header>> = {
  PNG: png,
  JPEG: jpeg,
  GIF: gif,
  BMP: bmp,
};
