/** Kernels on the parts of sparse and ragged tensors, and on strings. TensorFlow's indices for them are int64. */
import type * as js from "@tensorflow/tfjs-core";
import { TensorFlowError } from "../../../ffi/error.ts";
import { raw } from "../../ops/raw.ts";
import { int64, type Kernels, named, onFloats } from "./kernel.ts";

/** TensorFlow.js fails in TensorFlow's own words here, with nothing before them, and programs compare those. */
function inPlainWords(kernels: Kernels): Kernels {
  return named(Object.keys(kernels).join(" "), (name) => (inputs, attrs) => {
    try {
      return kernels[name]!(inputs, attrs);
    } catch (error) {
      if (!(error instanceof TensorFlowError)) throw error;
      throw new TensorFlowError(error.code, error.reason, { op: error.op, cause: error });
    }
  });
}

export const IRREGULAR: Kernels = inPlainWords({
  SparseFillEmptyRows: ({ indices, values, denseShape, defaultValue }) =>
    raw.SparseFillEmptyRows(int64(indices), values, int64(denseShape), defaultValue),
  SparseReshape: ({ inputIndices, inputShape, newShape }) =>
    raw.SparseReshape(int64(inputIndices), int64(inputShape), int64(newShape)),
  SparseSegmentMean: ({ data, indices, segmentIds }) =>
    onFloats(data, (data) => raw.SparseSegmentMean(data, indices, segmentIds)),
  SparseSegmentSum: ({ data, indices, segmentIds }) => raw.SparseSegmentSum(data, indices, segmentIds),
  SparseToDense: ({ sparseIndices, sparseValues, defaultValue }, { outputShape }: js.SparseToDenseAttrs) =>
    raw.SparseToDense(sparseIndices, outputShape, sparseValues, defaultValue, { validate_indices: false }),

  RaggedGather({ paramsNestedSplits, paramsDenseValues, indices }) {
    const [splits, values] = raw.RaggedGather(paramsNestedSplits, paramsDenseValues, indices, {
      OUTPUT_RAGGED_RANK: indices.shape.length + paramsNestedSplits.length - 1,
    });
    return [...splits, values];
  },
  RaggedRange: ({ starts, limits, deltas }) => raw.RaggedRange(starts, limits, deltas),
  RaggedTensorToTensor: (
    { shape, values, defaultValue, rowPartitionTensors },
    { rowPartitionTypes }: js.RaggedTensorToTensorAttrs,
  ) =>
    raw.RaggedTensorToTensor(shape, values, defaultValue, rowPartitionTensors, {
      row_partition_types: rowPartitionTypes,
    }),

  StaticRegexReplace: ({ x }, { pattern, rewrite, replaceGlobal }: js.StaticRegexReplaceAttrs) =>
    raw.StaticRegexReplace(x, { pattern, rewrite, replace_global: replaceGlobal }),
  StringNGrams: ({ data, dataSplits }, attrs: js.StringNGramsAttrs) =>
    raw.StringNGrams(data, dataSplits, {
      separator: attrs.separator,
      ngram_widths: attrs.nGramWidths,
      left_pad: attrs.leftPad,
      right_pad: attrs.rightPad,
      pad_width: attrs.padWidth,
      preserve_short_sequences: attrs.preserveShortSequences,
    }),
  StringSplit: ({ input, delimiter }, { skipEmpty }: js.StringSplitAttrs) =>
    raw.StringSplit(input, delimiter, { skip_empty: skipEmpty }),
  StringToHashBucketFast: ({ input }, { numBuckets }: js.StringToHashBucketFastAttrs) =>
    raw.StringToHashBucketFast(input, { num_buckets: numBuckets }),
});
