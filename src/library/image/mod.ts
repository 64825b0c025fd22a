export * from "./boxes.ts";
export {
  adjustBrightness,
  adjustContrast,
  adjustGamma,
  adjustHue,
  adjustSaturation,
  grayscaleToRgb,
  hsvToRgb,
  perImageStandardization,
  rgbToGrayscale,
  rgbToHsv,
  rgbToYuv,
  yuvToRgb,
} from "./color.ts";
export { centralCrop, cropToBoundingBox, padToBoundingBox, resizeWithCropOrPad } from "./crop.ts";
export { convertImageDtype } from "./dtype.ts";
export * from "./files.ts";
export * from "./measures.ts";
export { flipLeftRight, flipUpDown, rot90, transpose } from "./orient.ts";
export * from "./random.ts";
export * from "./resize.ts";
