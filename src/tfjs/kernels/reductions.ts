import type * as js from "@tensorflow/tfjs-core";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { axesOf, float, type Kernels, named, numeric, onNumbers, op, promoted } from "./kernel.ts";

export const REDUCTIONS: Kernels = {
  ...named(
    "All Any",
    (name) =>
      ({ x }, { axis, keepDims = false }: js.AllAttrs) =>
        op(name)(x, axesOf(x, axis), { keep_dims: keepDims }),
  ),
  ...named(
    "Prod Sum",
    (name) =>
      ({ x }, { axis, keepDims = false }: js.SumAttrs) =>
        op(name)(numeric(x), axesOf(x, axis), { keep_dims: keepDims }),
  ),
  Mean: ({ x }, { axis, keepDims = false }: js.MeanAttrs) =>
    raw.Mean(float(x), axesOf(x, axis), { keep_dims: keepDims }),
  Max: ({ x }, { reductionIndices, keepDims = false }: js.MaxAttrs) =>
    onNumbers(x, (x) => raw.Max(x, axesOf(x, reductionIndices), { keep_dims: keepDims })),
  Min: ({ x }, { axis, keepDims = false }: js.MinAttrs) =>
    onNumbers(x, (x) => raw.Min(x, axesOf(x, axis), { keep_dims: keepDims })),
  ...named(
    "ArgMax ArgMin",
    (name) =>
      ({ x }, { axis }: js.ArgMaxAttrs) =>
        op(name)(numeric(x), axesOf(x, axis)[0], { output_type: "int32" }),
  ),
  ...named(
    "Cumprod Cumsum",
    (name) =>
      ({ x }, { axis, exclusive, reverse }: js.CumsumAttrs) =>
        op(name)(numeric(x), axesOf(x, axis)[0], { exclusive, reverse }),
  ),
  UnsortedSegmentSum: ({ x, segmentIds }, { numSegments }: js.UnsortedSegmentSumAttrs) =>
    // TensorFlow.js leaves out the ids past the last segment. TensorFlow does so only for negative ones.
    raw.UnsortedSegmentSum(
      numeric(x),
      raw.SelectV2(raw.Less(segmentIds, numSegments), segmentIds, -1),
      numSegments,
    ),
  Bincount: ({ x, weights }, { size }: js.BincountAttrs) =>
    raw.Bincount(x, size, numeric(weights.size === 0 ? raw.Reshape(weights, [0]) : weights)),
  DenseBincount: ({ x, weights }, { size, binaryOutput }: js.DenseBincountAttrs) =>
    raw.DenseBincount(x, size, numeric(weights), { binary_output: binaryOutput }),
  Softmax({ logits }, { dim }: js.SoftmaxAttrs) {
    if (dim === -1 || dim === logits.shape.length - 1) return raw.Softmax(logits);
    const powers = raw.Exp(raw.Sub(logits, raw.Max(logits, dim, { keep_dims: true })));
    return raw.RealDiv(powers, raw.Sum(powers, dim, { keep_dims: true }));
  },

  TopK({ x }, { k }: js.TopKAttrs) {
    const { values, indices } = raw.TopKV2(numeric(x), k);
    return [castTo(values, x.dtype), indices];
  },
  Unique({ x }, { axis }: js.UniqueAttrs) {
    if (x.dtype !== "float32") return raw.UniqueV2(x, axesOf(x, axis));
    // All NaNs count as one, so bits are compared. Adding 0 turns -0 into 0.
    const bits = raw.Bitcast(raw.SelectV2(raw.IsNan(x), NaN, raw.AddV2(x, 0)), { type: "int32" });
    const [values, indices] = raw.UniqueV2(bits, axesOf(x, axis));
    return [raw.Bitcast(values, { type: "float32" }), indices];
  },
  SearchSorted: ({ sortedSequence, values }, { side }: js.SearchSortedAttrs) =>
    (side === "left" ? raw.LowerBound : raw.UpperBound)(...promoted(sortedSequence, values)),
};
