/**
 * Refuses the calls on which a kernel would abort the process or give garbage, instead of a status.
 * `scripts/fuzz` finds them.
 */
import type { OpDef } from "../../meta/op_def.ts";
import * as checks from "./guards/checks.ts";
import { allOf, type Guard, guardsOf, type Rules } from "./guards/rules.ts";
import * as variables from "./guards/variables.ts";
import { forgetStoredDTypes } from "./variable_probe.ts";

export type { Guard };

/** Time, batch and cell. */
const LSTM_FORWARD = "* tb_ bc bc __ _ _ _ _";
const LSTM_BACKWARD = "* tb_ bc bc __ c c c _ tbc tbc tbc tbc tbc tbc tbc tbc tbc";

const OPS: Readonly<Record<string, Rules>> = {
  Abort: {
    check: checks.notEagerly(
      "it would end the process with no clean-up. Throw an error, or call process.exit",
    ),
  },
  AudioSpectrogram: { least: { window_size: 0 } },
  BlockLSTM: { shapes: LSTM_FORWARD, check: checks.stepsExist },
  BlockLSTMGrad: { shapes: LSTM_BACKWARD, check: checks.stepsExist },
  BlockLSTMGradV2: { shapes: LSTM_BACKWARD, check: checks.stepsExist },
  BlockLSTMV2: { shapes: LSTM_FORWARD, check: checks.stepsExist },
  CombinedNonMaxSuppression: { shapes: "____ ___" },
  ConjugateTranspose: { least: { perm: 0 } },
  Conv: { check: checks.filterMatchesInput },
  Conv2D: { shapes: "____ ____" },
  Conv2DBackpropFilter: { shapes: "____ * ____" },
  Conv2DBackpropInput: { shapes: "* ____ ____" },
  Conv3D: { shapes: "_____ _____" },
  CTCLoss: { check: checks.hasClasses },
  DecodeWav: { least: { desired_channels: -1, desired_samples: -1 } },
  DepthwiseConv2dNative: { shapes: "____ ____" },
  DestroyResourceOp: { check: forgetStoredDTypes },
  FakeQuantWithMinMaxVarsPerChannel: { check: checks.hasChannels },
  FractionalMaxPoolGrad: { shapes: "b__c bhwc bhwc" },
  FusedPadConv2D: { shapes: "____ __ ____" },
  FusedResizeAndPadConv2D: { shapes: "____ _ __ ____" },
  LRNGrad: { shapes: "____ ____ ____" },
  LSTMBlockCell: { shapes: "b_ bc bc __ _ _ _ _" },
  LSTMBlockCellGrad: { shapes: "b_ bc bc __ c c c _ bc bc bc bc bc bc bc bc" },
  MaxPoolGradWithArgmax: { check: checks.argmaxInRange },
  MultiDeviceIteratorGetNextFromShard: { single: ["shard_num", "incarnation_id"] },
  MultiDeviceIteratorInit: { single: ["max_buffer_size"] },
  NearestNeighbors: { least: { k: 0 } },
  ParseExample: { single: ["sparse_keys", "dense_keys"] },
  ParseSequenceExample: { check: checks.stepsHaveValues },
  ParseSequenceExampleV2: { check: checks.stepsHaveValues },
  QuantizeAndDequantizeV3: { check: checks.scalarRange },
  QuantizedAvgPool: { least: { ksize: 1 } },
  QuantizedInstanceNorm: { shapes: "____" },
  RaggedCross: { check: checks.splitTypesMatch },
  RaggedGather: { check: checks.raggedRankAddsUp },
  RaggedTensorToTensor: { check: checks.hasRowCount },
  RaggedTensorToVariantGradient: { shapes: "* * _" },
  RandomIndexShuffle: { least: { rounds: 0 }, check: checks.evenRounds },
  RequantizePerChannel: { single: ["requested_output_min", "requested_output_max"] },
  ResourceApplyAddSign: { single: ["sign_decay"] },
  ResourceApplyPowerSign: { single: ["sign_decay"] },
  RngReadAndSkip: { check: variables.stateFits },
  ScatterNd: { check: checks.updatesCoverIndices(0) },
  SparseAdd: { check: checks.realThreshold },
  SparseBincount: { least: { values: 0 } },
  SparseCrossHashed: { single: ["num_buckets", "strong_hash"] },
  SparseTensorDenseMatMul: { least: { a_shape: 0 } },
  StatefulRandomBinomial: { check: checks.int32Shape },
  TensorListGetItem: { single: ["index"] },
  TensorListScatterIntoExistingList: { least: { indices: 0 } },
  TensorListSetItem: { single: ["index"], least: { index: 0 } },
  UnicodeDecodeWithOffsets: { check: checks.int64Splits },
  XlaReplicaId: { check: checks.notEagerly("it has a meaning only in a function that XLA compiles") },
};

const FAMILIES: readonly (readonly [names: RegExp, guard: Guard])[] = [
  [
    /^(Resource(Apply|SparseApply|Gather|Scatter|StridedSlice|CountUpTo)|Assign\w*VariableOp$)/,
    variables.variablesMatch,
  ],
  [/^Resource(Sparse)?ApplyAdadelta$/, variables.accumulatorsMatch],
  [/^ResourceSparseApply/, variables.gradHasRows],
  [/^ResourceScatter(?!Nd)/, variables.updatesFitRows],
  [/^TensorScatter/, checks.updatesCoverIndices(1)],
  [/^(Fractional)?AvgPool(3D)?Grad$/, checks.poolingKeepsChannels],
  [/^I?RFFT([23]D)?$/, checks.hasFftLength],
];

export function guardFor({ name }: OpDef): Guard | undefined {
  const shared = FAMILIES.filter(([names]) => names.test(name)).map(([, guard]) => guard);
  return allOf(Object.hasOwn(OPS, name) ? [...shared, ...guardsOf(OPS[name]!)] : shared);
}
