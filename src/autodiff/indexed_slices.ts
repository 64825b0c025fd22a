import { invalid } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";
import { refuseStray } from "../base/options.ts";
import { raw } from "../ops/raw.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";

/**
 * A sparse gradient: `values[i]` is added to row `indices[i]` of zeros of `denseShape`. A row may come more
 * than once.
 */
export class IndexedSlices implements Disposable {
  /** One row for each of `indices`. */
  readonly values: Tensor;
  /** A vector of int32 or int64. */
  readonly indices: Tensor;
  /** An int32 vector. */
  readonly denseShape: Tensor;

  constructor(values: Tensor, indices: Tensor, denseShape: Tensor, ...extra: []) {
    refuseStray("create a IndexedSlices", [values, indices, denseShape], extra);
    for (const [name, part] of Object.entries({ values, indices, denseShape })) {
      if (typeof part !== "object" || part === null)
        throw invalid(`Cannot create IndexedSlices: ${name} must be a tensor, not ${show(part)}`);
    }
    this.values = values;
    this.indices = indices;
    this.denseShape = denseShape;
  }

  /** The whole tensor: zero where no row is given, and the sum where several are. */
  toDense(): Tensor {
    return tidy(() => raw.UnsortedSegmentSum(this.values, this.indices, raw.GatherV2(this.denseShape, 0, 0)));
  }

  /** Disposes its three tensors. */
  dispose(): void {
    for (const part of [this.values, this.indices, this.denseShape]) part.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
