export type { AugmentOptions, Factor } from "./augmentation.ts";
export { RandomBrightness, RandomContrast, RandomHue, RandomSaturation, type ToneOptions } from "./colors.ts";
export { RandomCrop, RandomFlip } from "./cuts.ts";
export { CenterCrop, Resizing, type ResizingOptions } from "./resizing.ts";
export { RandomRotation, RandomShear, RandomTranslation, RandomZoom, type WarpOptions } from "./warps.ts";
