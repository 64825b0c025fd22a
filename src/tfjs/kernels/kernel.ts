/** What the tables of kernels share. */
import { invalid } from "../../../ffi/error.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";

// biome-ignore format: one name to a line would fill a page.
type InputName =
  | "a" | "alpha" | "b" | "bias" | "boxes" | "boxInd" | "condition" | "data" | "dataSplits" | "defaultValue"
  | "delimiter" | "deltas" | "denseShape" | "dy" | "e" | "filter" | "imag" | "image" | "images" | "indices" | "input"
  | "inputIndices" | "inputShape" | "limits" | "logits" | "mean" | "newShape" | "offset" | "output" | "params"
  | "paramsDenseValues" | "preluActivationWeights" | "real" | "s0" | "s1" | "scale" | "scores" | "segmentIds" | "shape"
  | "sortedSequence" | "sparseIndices" | "sparseValues" | "starts" | "t" | "tensor" | "transforms" | "updates"
  | "value" | "variance" | "weights" | "x" | "y";

/** A kernel's inputs come by name, or as one list. */
export type Inputs = Record<InputName, Tensor> &
  Record<"paramsNestedSplits" | "rowPartitionTensors", Tensor[]> &
  Tensor[] & { values: Tensor };

/** Its temporaries are freed for it, and its results are cast to dtypes that TensorFlow.js has. */
export type Kernel = (inputs: Inputs, attrs: never) => Tensor | readonly Tensor[];

export type Kernels = Record<string, Kernel>;

/** Kernels that are alike but for the op, whose name they have. */
export const named = (names: string, kernelOf: (name: string) => Kernel): Kernels =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, kernelOf(name)]));

export const op = (name: string): ((...args: unknown[]) => Tensor) => raw[name as "Abs"];

/** A fused op starts slowly, and pays that back only on an output of this many elements. */
export const WORTH_FUSING = 100_000;

export const float = (x: Tensor): Tensor => castTo(x, "float32");
export const int64 = (x: Tensor): Tensor => castTo(x, "int64");

/** TensorFlow.js does arithmetic on bools, as 0 and 1. */
export const numeric = (x: Tensor): Tensor => (x.dtype === "bool" ? castTo(x, "int32") : x);

/** Gradients and graph models may mix dtypes. The widest counts, and bools are numbers. */
export function promoted<T extends Tensor[]>(...tensors: T): T {
  const wide = (["complex64", "float32"] as const).find((dtype) => tensors.some((x) => x.dtype === dtype));
  return tensors.map((x) => (wide ? castTo(x, wide) : numeric(x))) as T;
}

/** Runs what takes no bools, and gives the result the dtype of `x`. */
export const onNumbers = (x: Tensor, op: (x: Tensor) => Tensor): Tensor => castTo(op(numeric(x)), x.dtype);

/** Runs what takes only floats, and gives the result the dtype of `x`. */
export const onFloats = (x: Tensor, op: (x: Tensor) => Tensor): Tensor => castTo(op(float(x)), x.dtype);

/** Counted from the front. None stands for all. */
export function axesOf(
  { shape }: Pick<Tensor, "shape">,
  axis: number | number[] | null | undefined,
): number[] {
  const rank = shape.length;
  if (axis == null) return shape.map((_, i) => i);
  return (Array.isArray(axis) ? axis : [axis]).map((each) => {
    if (Number.isInteger(each) && each >= -rank && each < rank) return each < 0 ? each + rank : each;
    throw invalid(`Cannot use axis ${each}: it must be an integer in range [-${rank}, ${rank})`);
  });
}
