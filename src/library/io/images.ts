/** TensorFlow's image codecs, which also run in a dataset's `map`. `tf.image.read` does more for a photo. */
import { raw } from "../../ops/raw.ts";
import { define, defineDirect } from "../define.ts";
import { converted } from "../image/dtype.ts";
import type { Input, NumericDType, Tensor } from "../types.ts";
import { type Contents, decode } from "./contents.ts";

/** The option that the image decoders share. */
export interface ChannelOptions {
  /** 1 for grey, 3 for RGB or 4 for RGB and alpha. By default, or with 0, as many as the file has. */
  channels?: number | null;
}

/** Options of `decodeJpeg`. */
export interface DecodeJpegOptions extends ChannelOptions {
  /** Shrinks by 1, 2, 4 or 8 while decoding, which is faster than doing so afterwards. */
  ratio?: number;
  /** Interpolates the chroma. By default true. */
  fancyUpscaling?: boolean;
  /** Accepts a file that is cut short, if it has `acceptableFraction` of its rows. */
  tryRecoverTruncated?: boolean;
  acceptableFraction?: number;
  dctMethod?: "" | "INTEGER_FAST" | "INTEGER_ACCURATE";
}

/** Options of `encodeJpeg`. */
export interface EncodeJpegOptions {
  /** By default as the channels say. */
  format?: "" | "grayscale" | "rgb";
  /** From 0 to 100. By default 95. */
  quality?: number;
  progressive?: boolean;
  /** Spends time on a smaller file of the same quality. */
  optimizeSize?: boolean;
  /** Stores colour at half the resolution. By default true. */
  chromaDownsampling?: boolean;
  /** The unit of `xDensity` and `yDensity`, which are 300 pixels to the inch by default. */
  densityUnit?: "in" | "cm";
  xDensity?: number;
  yDensity?: number;
  xmpMetadata?: string;
}

/** Options as the attrs of the same names. */
const attrsOf = (options: object): object =>
  Object.fromEntries(
    Object.entries(options).map(([key, value]) => [
      key.replace(/[A-Z]/g, "_$&").toLowerCase(),
      value ?? undefined,
    ]),
  );

/** A BMP, as `[height, width, channels]`. */
export const decodeBmp: (contents: Contents, options?: ChannelOptions) => Tensor<"uint8"> = defineDirect<
  typeof decodeBmp
>("io.decodeBmp", ["channels"], (contents, { channels } = {}) =>
  decode(raw.DecodeBmp, contents, { channels: channels ?? 0 }),
);

/** A GIF, as `[frames, height, width, 3]`. */
export const decodeGif: (contents: Contents) => Tensor<"uint8"> = defineDirect(
  "io.decodeGif",
  [],
  (contents) => decode(raw.DecodeGif, contents),
);

/** A JPEG, as `[height, width, channels]`. EXIF rotation is not applied. */
export const decodeJpeg: (contents: Contents, options?: DecodeJpegOptions) => Tensor<"uint8"> = defineDirect<
  typeof decodeJpeg
>(
  "io.decodeJpeg",
  ["channels", "ratio", "fancyUpscaling", "tryRecoverTruncated", "acceptableFraction", "dctMethod"],
  (contents, options = {}) => decode(raw.DecodeJpeg, contents, attrsOf(options)),
);

/** A PNG, as `[height, width, channels]`. */
export const decodePng: <D extends "uint8" | "uint16" = "uint8">(
  contents: Contents,
  options?: ChannelOptions & { dtype?: D },
) => Tensor<D> = defineDirect<typeof decodePng>(
  "io.decodePng",
  ["channels", "dtype"],
  (contents, { channels, dtype } = {}) => decode(raw.DecodePng, contents, { channels: channels ?? 0, dtype }),
);

/** A BMP, GIF, JPEG or PNG. A GIF has an axis of frames, unless `expandAnimations` is false. */
export const decodeImage: <D extends NumericDType = "uint8">(
  contents: Contents,
  options?: ChannelOptions & { dtype?: D; expandAnimations?: boolean },
) => Tensor<D> = define<typeof decodeImage>(
  "io.decodeImage",
  ["channels", "dtype", "expandAnimations"],
  (contents, { channels, dtype = "uint8", expandAnimations } = {}) => {
    const decoded = dtype === "uint8" || dtype === "float32" ? dtype : "uint16";
    const attrs = { channels: channels ?? 0, dtype: decoded, expand_animations: expandAnimations };
    return converted(decode(raw.DecodeImage, contents, attrs), dtype);
  },
);

/** The bytes of a JPEG, from `[height, width, channels]`. */
export const encodeJpeg: (image: Input<"uint8">, options?: EncodeJpegOptions) => Tensor<"string"> =
  defineDirect<typeof encodeJpeg>(
    "io.encodeJpeg",
    [
      "format",
      "quality",
      "progressive",
      "optimizeSize",
      "chromaDownsampling",
      "densityUnit",
      "xDensity",
      "yDensity",
      "xmpMetadata",
    ],
    (image, options = {}) => raw.EncodeJpeg(image, attrsOf(options)),
  );

/** The bytes of a PNG for each image. `compression` runs from 0 to 9. */
export const encodePng: (
  image: Input<"uint8" | "uint16">,
  options?: { compression?: number },
) => Tensor<"string"> = defineDirect<typeof encodePng>(
  "io.encodePng",
  ["compression"],
  (image, { compression } = {}) => raw.EncodePng(image, { compression }),
);
