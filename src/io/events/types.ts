/** What `readEvents` yields: plain data, the same for TensorFlow 1 and 2. */
import type { DType } from "../../../meta/dtypes.ts";

/** Counts of values by range. The buckets are in order, and each starts where the last one ended. */
export interface HistogramSummary {
  readonly min: number;
  readonly max: number;
  readonly count: number;
  readonly buckets: { readonly left: number; readonly right: number; readonly count: number }[];
}

/** One or more images of the same size, each as the bytes of a file, usually a PNG. */
export interface ImageSummary {
  readonly width: number;
  readonly height: number;
  readonly images: Uint8Array[];
}

/** One or more sounds, each as the bytes of a file, usually a WAV. */
export interface AudioSummary {
  readonly clips: Uint8Array[];
}

/** A summary of any other plug-in, such as `hparams` or `pr_curves`. */
export interface TensorSummary {
  readonly plugin: string;
  readonly dtype: DType;
  readonly shape: readonly number[];
  /** In row-major order. A complex number takes two. */
  readonly values: (number | bigint | Uint8Array)[];
}

/** A summary's value, whose type follows from its kind. */
export type SummaryValue =
  | { readonly kind: "scalar"; readonly value: number }
  | { readonly kind: "histogram"; readonly value: HistogramSummary }
  | { readonly kind: "image"; readonly value: ImageSummary }
  | { readonly kind: "audio"; readonly value: AudioSummary }
  | { readonly kind: "text"; readonly value: string | string[] }
  | { readonly kind: "tensor"; readonly value: TensorSummary };

/** One value that was logged. */
export type SummaryEvent = SummaryValue & {
  readonly step: number;
  /** Seconds since 1970. */
  readonly wallTime: number;
  readonly tag: string;
  /** Only when a folder is read: the path from it to the file's folder, which is "." for itself. */
  readonly run?: string;
};
