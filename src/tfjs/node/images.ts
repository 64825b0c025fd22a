/** The image codecs of `tf.node`. Pixels are int32, as TensorFlow.js has no uint8. */
import type { Tensor3D, Tensor4D, Tensor as TfjsTensor } from "@tensorflow/tfjs-core";
import { cannot } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import * as codecs from "../../library/io/images.ts";
import { castTo } from "../../ops/cast.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { fromTfjs, toTfjs } from "../exchange.ts";
import { isolated } from "../register.ts";

function decoded<T extends TfjsTensor>(contents: unknown, dtype: string, decode: () => Tensor): T {
  if (!(contents instanceof Uint8Array))
    throw cannot("decode an image", `expected a file's bytes in a Uint8Array, not ${show(contents)}`);
  if (dtype !== "int32") throw cannot("decode an image", `the dtype must be int32, not ${show(dtype)}`);
  return isolated(() => toTfjs(decode()) as T);
}

const encoded = (image: Tensor3D, encode: (pixels: Tensor<"uint8">) => Tensor): Uint8Array =>
  isolated(() => encode(castTo(fromTfjs(image), "uint8") as Tensor<"uint8">).byteStrings()[0]!);

/** A BMP, GIF, JPEG or PNG. A GIF has an axis of frames, unless `expandAnimations` is false. */
export function decodeImage(
  contents: Uint8Array,
  channels = 0,
  dtype = "int32",
  expandAnimations = true,
): Tensor3D | Tensor4D {
  return decoded(contents, dtype, () => codecs.decodeImage(contents, { channels, expandAnimations }));
}

/** A JPEG, as `[height, width, channels]`. With 0 `channels`, it has as many as the file. */
export function decodeJpeg(
  contents: Uint8Array,
  channels = 0,
  ratio = 1,
  fancyUpscaling = true,
  tryRecoverTruncated = false,
  acceptableFraction = 1,
  dctMethod = "",
): Tensor3D {
  const options = { channels, ratio, fancyUpscaling, tryRecoverTruncated, acceptableFraction, dctMethod };
  return decoded(contents, "int32", () => codecs.decodeJpeg(contents, options as codecs.DecodeJpegOptions));
}

/** A PNG, as `[height, width, channels]`. */
export function decodePng(contents: Uint8Array, channels = 0, dtype = "int32"): Tensor3D {
  return decoded(contents, dtype, () => codecs.decodePng(contents, { channels }));
}

/** A BMP, as `[height, width, channels]`. */
export function decodeBmp(contents: Uint8Array, channels = 0): Tensor3D {
  return decoded(contents, "int32", () => codecs.decodeBmp(contents, { channels }));
}

/** A GIF, as `[frames, height, width, 3]`. */
export function decodeGif(contents: Uint8Array): Tensor4D {
  return decoded(contents, "int32", () => codecs.decodeGif(contents));
}

/** The bytes of a JPEG, from `[height, width, channels]` with values from 0 to 255. */
export async function encodeJpeg(
  image: Tensor3D,
  format: "" | "grayscale" | "rgb" = "",
  quality = 95,
  progressive = false,
  optimizeSize = false,
  chromaDownsampling = true,
  densityUnit: "in" | "cm" = "in",
  xDensity = 300,
  yDensity = 300,
  xmpMetadata = "",
): Promise<Uint8Array> {
  const density = { densityUnit, xDensity, yDensity };
  const options = { format, quality, progressive, optimizeSize, chromaDownsampling, ...density, xmpMetadata };
  return encoded(image, (pixels) => codecs.encodeJpeg(pixels, options));
}

/** The bytes of a PNG, from `[height, width, channels]` with values from 0 to 255. */
export async function encodePng(image: Tensor3D, compression = 1): Promise<Uint8Array> {
  return encoded(image, (pixels) => codecs.encodePng(pixels, { compression }));
}
