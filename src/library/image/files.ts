/** Image files, as cameras and programs save them. */
import type { Buffer } from "node:buffer";
import { extname } from "node:path";
import { cannot, TensorFlowError } from "../../../ffi/error.ts";
import { exifReader } from "../../../meta/lazy_packages.ts";
import { show, showShape } from "../../../meta/show.ts";
import { raw } from "../../ops/raw.ts";
import { define, refuse } from "../define.ts";
import { intOf } from "../ints.ts";
import { type MediaSource, readMedia, writeMedia } from "../io/media_files.ts";
import { checkRank, isFloat, oneOf, tensorOf } from "../operands.ts";
import type { Input, Tensor } from "../types.ts";
import { rgbToGrayscale } from "./color.ts";
import { converted } from "./dtype.ts";
import { HEADERS } from "./headers.ts";
import { COLUMNS, oriented, ROWS } from "./orient.ts";

type PixelDType = "uint8" | "uint16" | "float32";

/** Options of `read`. */
export interface ReadOptions<D extends PixelDType = PixelDType> {
  /** 3 for RGB, which is the default, 1 for grey, or 4 for RGB and alpha. */
  channels?: 1 | 3 | 4;
  /** By default uint8. Floats run from 0 to 1. */
  dtype?: D;
  /** What shows through transparency: a grey or `[red, green, blue]`, from 0 to 255. By default white. */
  background?: number | readonly number[];
  /** An image with more pixels is refused before it is decoded. By default 2 ** 26, some 67 million. */
  maxPixels?: number;
}

/** The axes that set each EXIF orientation upright. From 5 on, rows and columns are swapped first. */
const REVERSED = [[], [], [COLUMNS], [ROWS, COLUMNS], [ROWS], [], [COLUMNS], [ROWS, COLUMNS], [ROWS]];

function orientationOf(file: Buffer): number {
  if (!file.includes("Exif\0") && !file.includes("eXIf")) return 1;
  const reader = exifReader();
  try {
    const value = reader.load(file, { expanded: true, includeTags: { exif: ["Orientation"] } }).exif
      ?.Orientation?.value;
    return typeof value === "number" && value in REVERSED ? value : 1;
  } catch {
    // Viewers show a photo whose metadata is damaged as it is stored.
    return 1;
  }
}

function pixelsOf(file: Buffer, format: string, maxPixels: number, keepsDepth: boolean): Tensor {
  try {
    const { width, height, decode } = HEADERS[format]!(file);
    if (width * height > maxPixels)
      refuse(
        `it has ${width} x ${height} pixels, over the limit of ${maxPixels}. Raise maxPixels to read it`,
      );
    return decode(keepsDepth);
  } catch (cause) {
    const isDamaged =
      cause instanceof RangeError || (cause instanceof TensorFlowError && cause.op === "DecodeImage");
    throw isDamaged ? cannot("decode an image", `it is a damaged or incomplete ${format}`, { cause }) : cause;
  }
}

function over(background: unknown, rgba: Tensor): Tensor {
  const floats = converted(rgba, "float32");
  const behind = tensorOf(background).div(255);
  return converted(
    floats.slice("..., :3").sub(behind).mul(floats.slice("..., 3:")).add(behind),
    rgba.dtype,
    true,
  );
}

/**
 * Reads a JPEG, PNG, GIF or BMP, from a path or its bytes, as `[height, width, 3]`. A photo is turned upright as
 * its EXIF says. Grey, palettes, CMYK and transparency become RGB. Of an animation, it reads the first frame.
 *
 * @example
 * ```ts ignore
 * using photo = tf.image.read("photo.jpg", { dtype: "float32" });
 * ```
 */
export const read: <D extends PixelDType = "uint8">(
  source: MediaSource,
  options?: ReadOptions<D>,
) => Tensor<D> = define<typeof read>(
  "image.read",
  ["channels", "dtype", "background", "maxPixels"],
  (source, { channels = 3, dtype = "uint8", background = 255, maxPixels = 2 ** 26 } = {}) => {
    oneOf("channels", channels, [1, 3, 4]);
    oneOf("dtype", dtype, ["uint8", "uint16", "float32"]);
    if (maxPixels !== Infinity) intOf(maxPixels, "maxPixels", 1);
    const levels = [background].flat();
    if (![1, 3].includes(levels.length) || !levels.every((level) => level >= 0 && level <= 255))
      refuse(`background must be one or three numbers from 0 to 255, not ${show(background)}`);
    return readMedia(source, Object.keys(HEADERS), (file, format) => {
      let x = pixelsOf(file, format, maxPixels, dtype !== "uint8");
      if (x.shape[2] === 4 && channels < 4) x = over(background, x);
      const orientation = orientationOf(file);
      x = oriented(x, orientation >= 5, REVERSED[orientation]!);
      if (channels === 1) x = rgbToGrayscale(x);
      const white = x.dtype === "uint8" ? 255 : 65535;
      if (x.shape[2]! < channels)
        x = raw.PadV2(
          x,
          [
            [0, 0],
            [0, 0],
            [0, 1],
          ],
          white,
        );
      return x.dtype === "uint8" && dtype === "uint16" ? x.cast("uint16").mul(257) : converted(x, dtype);
    });
  },
);

function storable(image: Input, isPng: boolean): Tensor {
  const given = tensorOf(image);
  checkRank(given, "the image", 2, 3);
  const x = given.rank === 2 ? given.expandDims(-1) : given;
  if (x.size === 0 || !(isPng ? [1, 2, 3, 4] : [1, 3]).includes(x.shape[2]!))
    refuse(
      `a ${isPng ? "PNG has pixels of 1 to 4" : "JPEG has pixels of 1 or 3"} channels, but the shape is ${showShape(x.shape)}`,
    );
  if (!isFloat(x.dtype)) {
    oneOf("an integer image's dtype", x.dtype, ["uint8", "uint16"]);
    return isPng ? x : converted(x, "uint8");
  }
  // Sharpening and resizing overshoot a little. Values up to 255 would come out all white.
  const greatest = x.max().item() as number;
  if (!(greatest < 2))
    refuse(`floats must run from 0 to 1, but these reach ${greatest}. If white is 255, divide by that`);
  return converted(x.cast("float32"), "uint8", true);
}

/**
 * Writes a PNG or a JPEG, as the path's extension says, replacing any file in one step. The image is uint8, uint16,
 * or floats from 0 to 1. `quality`, from 0 to 100 and by default 95, is for JPEG.
 */
export const write: (path: string | URL, image: Input, options?: { quality?: number }) => void = define<
  typeof write
>("image.write", ["quality"], (path, image, { quality } = {}) =>
  writeMedia(path, (file) => {
    const isPng = oneOf("the extension", extname(file).toLowerCase(), [".png", ".jpg", ".jpeg"]) === ".png";
    if (isPng && quality !== undefined) refuse("a PNG loses nothing, so it takes no quality");
    const x = storable(image, isPng);
    return (isPng ? raw.EncodePng(x) : raw.EncodeJpeg(x, { quality })).byteStrings()[0]!;
  }),
);
