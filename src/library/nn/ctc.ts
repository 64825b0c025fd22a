/** Connectionist temporal classification: labels for a sequence, with no alignment between the two. */
import { minus, plus } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { SparseTensor, sparseOf } from "../composite/sparse_tensor.ts";
import { define, refuse } from "../define.ts";
import { intOf, isKnownTo } from "../ints.ts";
import { checkRank, integersOf, tensorOf } from "../operands.ts";
import { positions } from "../signal/lengths.ts";
import type { DType, IndexDType, Input, Results, Tensor } from "../types.ts";
import { inDType, widened } from "./precision.ts";

/** Options of `ctcLoss`. */
export interface CtcLossOptions {
  /** Whether the logits are `[time, batch, classes]`, as by default, or `[batch, time, classes]`. */
  logitsTimeMajor?: boolean;
  /** The class that stands for no label. Sparse labels need it, and for dense ones it is 0 by default. */
  blankIndex?: number | null;
}

const int32Of = (value: unknown): Tensor => inDType(integersOf(value), "int32");

/** The places and the values of the labels that count. */
function entriesOf(labels: unknown, lengths: unknown): [indices: Tensor, values: Tensor] {
  if (labels instanceof SparseTensor) return [labels.indices, inDType(labels.values, "int32")];
  if (lengths == null) refuse("dense labels need a labelLength");
  const dense = int32Of(labels);
  checkRank(dense, "the labels", 2);
  const indices = raw.Where(
    positions(dense.dim(1), "int32").less(int32Of(lengths).expandDims(1) as Tensor<"int32">),
  );
  return [indices, raw.GatherNd(dense, indices)];
}

/** The op refuses a sequence with no labels. Such a one is lent a label, and scored by its one alignment: all blanks. */
function lossOf(logits: Tensor, indices: Tensor, values: Tensor, lengths: Tensor): Tensor {
  const shape = integersOf([logits.dim(1), 2 ** 31 - 1]).cast("int64");
  const [places, labels, isEmpty] = raw.SparseFillEmptyRows(indices, values, shape, 0);
  const [loss] = raw.CTCLoss(logits, places, labels, lengths);
  const isStep = raw.Less(positions(logits.dim(0), "int32").expandDims(1), lengths);
  const allBlanks = logits.logSoftmax().slice("..., -1").where(isStep, 0).sum(0).neg();
  return raw.SelectV2(isEmpty, allBlanks, loss);
}

/** For each sequence of a batch, minus the logarithm of its labels' probability, over all their alignments. */
export const ctcLoss: <D extends DType = "float32">(
  labels: Input<IndexDType> | SparseTensor<IndexDType>,
  logits: Input<D>,
  labelLength: Input<IndexDType> | null,
  logitLength: Input<IndexDType>,
  options?: CtcLossOptions,
) => Tensor<D> = define<typeof ctcLoss>(
  "nn.ctcLoss",
  ["logitsTimeMajor", "blankIndex"],
  (labels, logits, labelLength, logitLength, { logitsTimeMajor = true, blankIndex } = {}) => {
    if (labels instanceof SparseTensor && blankIndex == null) refuse("sparse labels need a blankIndex");
    const given = tensorOf(logits);
    checkRank(given, "the logits", 3);
    const x = widened(logitsTimeMajor ? given : given.transpose([1, 0, 2]));
    const classes = x.dim(2);
    const index = intOf(blankIndex ?? 0, "blankIndex");
    const blank = isKnownTo(index, (at) => at < 0) ? plus(classes, index) : index;
    // The op takes the last class for the blank.
    const others = positions(minus(classes, 1), "int32");
    const order = others
      .add(raw.GreaterEqual(others, blank).cast("int32"))
      .concat(raw.Reshape(int32Of(blank), [1]));
    const [indices, values] = entriesOf(labels, labelLength);
    // Unlike the op, a lookup refuses a label that is no class.
    const all = positions(classes, "int32");
    const renumbered = raw.GatherV2(all.sub(raw.GreaterEqual(all, blank).cast("int32")), values, 0);
    return inDType(lossOf(raw.GatherV2(x, order, 2), indices, renumbered, int32Of(logitLength)), given.dtype);
  },
);

/** The labels of each path, and the score of each sequence's paths as `[batch, paths]`. */
export type CtcDecoded<D extends DType> = Results<[decoded: SparseTensor<"int64">[], scores: Tensor<D>]>;

/** Takes the likeliest class at each step of `[time, batch, classes]`. The score is minus the sum of their logits. */
export const ctcGreedyDecoder: <D extends DType = "float32">(
  inputs: Input<D>,
  sequenceLength: Input<IndexDType>,
  options?: { mergeRepeated?: boolean; blankIndex?: number | null },
) => CtcDecoded<D> = define<typeof ctcGreedyDecoder>(
  "nn.ctcGreedyDecoder",
  ["mergeRepeated", "blankIndex"],
  (inputs, lengths, { mergeRepeated = true, blankIndex } = {}) => {
    const attrs = { merge_repeated: mergeRepeated, blank_index: blankIndex ?? -1 };
    const [indices, values, shape, scores] = raw.CTCGreedyDecoder(inputs, int32Of(lengths), attrs);
    return [[sparseOf([indices, values, shape])], scores];
  },
);

/** Searches `[time, batch, classes]`, whose last class is the blank, for the likeliest labels and their log probabilities. */
export const ctcBeamSearchDecoder: <D extends DType = "float32">(
  inputs: Input<D>,
  sequenceLength: Input<IndexDType>,
  options?: { beamWidth?: number; topPaths?: number },
) => CtcDecoded<D> = define<typeof ctcBeamSearchDecoder>(
  "nn.ctcBeamSearchDecoder",
  ["beamWidth", "topPaths"],
  (inputs, lengths, { beamWidth = 100, topPaths = 1 } = {}) => {
    const attrs = { beam_width: beamWidth, top_paths: topPaths, merge_repeated: false };
    const [indices, values, shapes, scores] = raw.CTCBeamSearchDecoder(inputs, int32Of(lengths), attrs);
    return [indices.map((own, i) => sparseOf([own, values[i]!, shapes[i]!])), scores];
  },
);
