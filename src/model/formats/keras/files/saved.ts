/** What a model's files hold, whichever they are. */
import type { Dialect, LayerSpec } from "../config/spec.ts";
import type { StoredWeight } from "./stored_weight.ts";

/** Weights, filed in one of three ways. `file` is as errors name it. */
export type SavedWeights = { readonly file: string } & (
  | {
      /** A `.keras` or `.weights.h5` file: by the classes of the layers that lead to each. */
      readonly filing: "class";
      readonly arrays: ReadonlyMap<string, StoredWeight>;
      /** Absent where the file is of weights alone. */
      asset?(path: string): Uint8Array | undefined;
    }
  | {
      /** An `.h5` file: a list for each layer of the outermost model. */
      readonly filing: "layer";
      readonly lists: ReadonlyMap<string, readonly StoredWeight[]>;
      readonly dialect: Dialect;
    }
  | {
      /** TensorFlow.js: one list, in which each name holds that of its layer. */
      readonly filing: "name";
      readonly list: readonly StoredWeight[];
    }
);

export interface SavedKeras {
  readonly dialect: Dialect;
  readonly model: LayerSpec;
  /** Absent where the file is a configuration alone. */
  readonly weights?: () => SavedWeights;
}
