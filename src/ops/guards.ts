/**
 * Refuses the calls on which a kernel would abort the process or give garbage, instead of a status.
 * `scripts/fuzz` finds them.
 */
import { opDefBytes } from "../../meta/registry.ts";
import * as checks from "./guards/checks.ts";
import * as ragged from "./guards/ragged.ts";
import { allOf, atLeast, guardsOf, type Rules, sameLengths, single, upTo } from "./guards/rules.ts";
import type { Guard } from "./guards/site.ts";
import * as matrices from "./guards/sparse_matrices.ts";
import * as variables from "./guards/variables.ts";
import * as windows from "./guards/windows.ts";

/** Time, batch and cell. */
const LSTM_FORWARD = "* tb_ bc bc __ _ _ _ _";
const LSTM_BACKWARD = "* tb_ bc bc __ c c c _ tbc tbc tbc tbc tbc tbc tbc tbc tbc";

/** TensorFlow aborts when the system refuses it a thread. */
const MOST_THREADS = 1024;

const OPS: Readonly<Record<string, Rules>> = {
  Abort: {
    check: checks.never("it would end the process with no clean-up. Throw an error, or call process.exit"),
  },
  AudioSpectrogram: { least: { window_size: 0 } },
  BlockLSTM: { shapes: LSTM_FORWARD, check: checks.stepsExist },
  BlockLSTMGrad: { shapes: LSTM_BACKWARD, check: checks.stepsExist },
  BlockLSTMGradV2: { shapes: LSTM_BACKWARD, check: checks.stepsExist },
  BlockLSTMV2: { shapes: LSTM_FORWARD, check: checks.stepsExist },
  BoostedTreesAggregateStats: { shapes: "_" },
  BoostedTreesSparseAggregateStats: { shapes: "_" },
  CombinedNonMaxSuppression: { shapes: "____ ___" },
  Conv: { check: windows.filterMatchesInput },
  Conv2D: { shapes: "____ ____" },
  Conv2DBackpropFilter: { shapes: "____ * ____", check: windows.someWindowFits },
  Conv2DBackpropInput: { shapes: "* ____ ____" },
  Conv3D: { shapes: "_____ _____" },
  Conv3DBackpropFilterV2: { shapes: "_____ * _____" },
  Conv3DBackpropInputV2: { shapes: "* +++++ _____" },
  CTCLoss: { check: checks.hasClasses },
  DecodeWav: { least: { desired_channels: -1, desired_samples: -1 } },
  DepthwiseConv2dNative: { shapes: "____ ____" },
  DepthwiseConv2dNativeBackpropFilter: { shapes: "____ * ____" },
  DepthwiseConv2dNativeBackpropInput: { shapes: "* ____ ____" },
  Dequantize: { check: checks.scaledRange },
  DeserializeIterator: { shapes: "* _" },
  DestroyResourceOp: { check: variables.forgetDTypes },
  EncodePng: { check: checks.hasPixels(0) },
  FakeQuantWithMinMaxVarsPerChannel: { check: checks.hasChannels },
  FractionalMaxPoolGrad: { shapes: "b__c bhwc bhwc" },
  FusedPadConv2D: { shapes: "____ __ ____" },
  FusedResizeAndPadConv2D: { shapes: "____ _ __ ____" },
  GatherV2: { check: checks.batchDimsExist },
  ImportEvent: { single: ["event"] },
  LoadAndRemapMatrix: { shapes: "* * _ _" },
  LookupTableExportV2: { check: checks.tableMatches },
  LRNGrad: { shapes: "____ ____ ____" },
  LSTMBlockCell: { shapes: "b_ bc bc __ _ _ _ _" },
  LSTMBlockCellGrad: { shapes: "b_ bc bc __ c c c _ bc bc bc bc bc bc bc bc" },
  MatrixLogarithm: { check: checks.hasLogarithm },
  MaxPoolGradWithArgmax: { check: windows.argmaxInRange },
  MultiDeviceIteratorGetNextFromShard: { single: ["shard_num", "incarnation_id"] },
  MultiDeviceIteratorInit: { single: ["max_buffer_size"] },
  NearestNeighbors: { least: { k: 0 } },
  ParseExample: { single: ["sparse_keys", "dense_keys"] },
  ParseSequenceExample: { check: checks.stepsHaveValues },
  ParseSequenceExampleV2: { check: checks.stepsHaveValues },
  QuantizeAndDequantizeV3: { least: { axis: -1 }, check: checks.scalarRange },
  QuantizedConv2D: { shapes: "++++ ++++", check: windows.filterFitsInput },
  QuantizedInstanceNorm: { shapes: "___+" },
  RaggedCross: { check: ragged.splitTypesMatch },
  RaggedGather: { check: ragged.ranksAddUp },
  RaggedTensorToTensor: { check: ragged.partitionsFit },
  RaggedTensorToVariantGradient: { shapes: "* * _", check: ragged.gradientHasRows },
  RandomIndexShuffle: { least: { rounds: 4 }, check: checks.evenRounds },
  RequantizePerChannel: { shapes: "___+", single: ["requested_output_min", "requested_output_max"] },
  ResourceApplyAdamWithAmsgrad: { check: variables.slotMatches(3) },
  ResourceApplyAddSign: { single: ["sign_decay"] },
  ResourceApplyPowerSign: { single: ["sign_decay"] },
  RngReadAndSkip: { check: variables.stateFits },
  ScatterNd: { check: checks.updatesCoverIndices(0) },
  Skipgram: { least: { window_size: 0 } },
  SparseAdd: { check: checks.realThreshold },
  SparseBincount: { least: { values: 0 } },
  SparseCrossHashed: { single: ["num_buckets", "strong_hash"] },
  SparseMatrixMatMul: { check: matrices.hasRows },
  SparseMatrixSparseCholesky: { check: matrices.isPermuted },
  SparseMatrixSparseMatMul: { check: matrices.ranksMatch },
  SparseTensorDenseMatMul: { least: { a_shape: 0 } },
  StatefulRandomBinomial: { check: checks.int32Shape },
  TensorListGetItem: { single: ["index"] },
  TensorListScatterIntoExistingList: { least: { indices: 0 } },
  TensorListSetItem: { single: ["index"], check: checks.listIndex },
  UnicodeDecodeWithOffsets: { check: checks.int64Splits },
  UniformQuantizedConvolution: { filled: ["rhs"] },
  UniformQuantizedConvolutionHybrid: { filled: ["rhs"] },
  WriteAudioSummary: { single: ["sample_rate"], check: checks.hasFrames },
  WriteGraphSummary: { single: ["tensor"] },
  WriteImageSummary: { shapes: "* * * ____", check: checks.hasPixels(3) },
  WriteSummary: { single: ["summary_metadata"] },
  XlaCallModule: { check: sameLengths(["Sout", "Tout"]) },
  XlaDynamicSlice: { shapes: "* _ _" },
  XlaReplicaId: { check: checks.unusable },
};

const FAMILIES: readonly (readonly [names: RegExp, guard: Guard])[] = [
  [
    /^(Resource(Apply|SparseApply|Gather|Scatter|StridedSlice|CountUpTo)|Assign\w*VariableOp$)/,
    variables.variablesMatch,
  ],
  [/^ResourceGather$/, checks.batchDimsExist],
  [/^Resource(Sparse)?ApplyAdadelta$/, variables.slotMatches(2)],
  [/^ResourceSparseApply/, variables.gradHasRows],
  [/^ResourceScatter(?!Nd)/, variables.updatesFitRows],
  [/^(Conjugate)?Transpose$/, checks.axesCountFromZero],
  [/^TensorScatter/, checks.updatesCoverIndices(1)],
  [/^(Quantized)?(Conv[23]D|DepthwiseConv2d|AvgPool|MaxPool)/, windows.windowAttrs],
  [/^(Conv[23]D|DepthwiseConv2dNative)Backprop/, windows.perAxis(["input_sizes", "filter_sizes"], 0)],
  [/^(Quantized)?(MaxPool|AvgPool(3D)?$)/, windows.poolsImages],
  [/^MaxPool(3D)?Grad$/, windows.gradHasElements],
  [/^MaxPool\w*V2$/, windows.perAxis(["ksize", "strides"], 1)],
  [/AvgPool(3D)?Grad$/, windows.perAxis(["orig_input_shape", "orig_input_tensor_shape"], 0)],
  [/AvgPool(3D)?Grad$/, windows.gradFitsPool],
  [/^Write\w*Summary$/, allOf([single("step"), single("tag")])!],
  [/AccumulatorApplyGradient$/, single("local_step")],
  [/AccumulatorSetGlobalStep$/, single("new_global_step")],
  [/AccumulatorTakeGradient$/, single("num_required")],
  [/^ReaderReadUpTo/, allOf([single("num_records"), atLeast("num_records", 0)])!],
  [/^BoostedTrees(ExampleDebugOutputs|(Training)?Predict)$/, checks.featuresAreBatched],
  [/^(Stateless)?RandomPoisson/, checks.ratesAreNumbers],
  [/^I?RFFT([23]D)?$/, checks.hasFftLength],
  [/^(Experimental)?(ThreadPoolHandle|PrivateThreadPoolDataset)$/, upTo("num_threads", MOST_THREADS)],
  [
    /^(Experimental)?ParseExampleDataset/,
    sameLengths(
      ["sparse_keys", "sparse_types"],
      ["dense_keys", "Tdense", "dense_shapes"],
      ["ragged_keys", "ragged_value_types", "ragged_split_types"],
      ["output_types", "output_shapes"],
    ),
  ],
];

const guards = new Map<string, Guard | undefined>();

export function guardFor(op: string): Guard | undefined {
  if (!guards.has(op) && opDefBytes(op)) guards.set(op, combine(op));
  return guards.get(op);
}

function combine(name: string): Guard | undefined {
  const shared = FAMILIES.filter(([names]) => names.test(name)).map(([, guard]) => guard);
  return allOf(Object.hasOwn(OPS, name) ? [...shared, ...guardsOf(OPS[name]!)] : shared);
}
