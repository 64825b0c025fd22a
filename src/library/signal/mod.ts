export { type DctOptions, dct, idct } from "./cosine.ts";
export {
  type FftLengthOptions,
  fft,
  fft2d,
  fftshift,
  ifft,
  ifft2d,
  ifftshift,
  irfft,
  irfft2d,
  rfft,
  rfft2d,
} from "./fourier.ts";
export { type FrameOptions, frame, overlapAndAdd } from "./frames.ts";
export * from "./spectrograms.ts";
export { hammingWindow, hannWindow, kaiserWindow, type WindowOptions } from "./windows.ts";
