// Mistakes that scripts/fuzz found to abort libtensorflow, each beside the nearest call that works.
import { describe, expect, test } from "bun:test";
import { isList } from "../../meta/op_def.ts";
import * as tf from "../../mod.ts";
import { WAYS } from "../../scripts/fuzz/ways.ts";
import { bind } from "../../src/ops/dispatch.ts";
import { planFor } from "../../src/ops/plans.ts";
import { expectError } from "../support/shared.ts";

const { ops } = tf;
const refuses = (action, pattern) => expectError(() => tf.tidy(action), "INVALID_ARGUMENT", pattern);
const filled = (dtype, ...shape) =>
  tf.tensor(new Array(shape.reduce((a, b) => a * b, 1)).fill(1), { dtype, shape });
const ones = (...shape) => filled("float32", ...shape);
const ints = (...shape) => filled("int32", ...shape);
const list = () => ops.TensorListFromTensor(ones(2, 2), [2], { shape_type: "int32" });
const pool = { ksize: [1, 2, 2, 1], strides: [1, 2, 2, 1], padding: "VALID" };
const pool3D = { ksize: [1, 2, 2, 2, 1], strides: [1, 2, 2, 2, 1], padding: "VALID" };
const step = { strides: [1, 1, 1, 1], padding: "VALID" };
const step3D = { strides: [1, 1, 1, 1, 1], padding: "VALID" };
const [pixel, voxel] = [() => ones(1, 1, 1, 1), () => ones(1, 1, 1, 1, 1)];
const csr = (x) => ops.DenseToCSRSparseMatrix(x, ops.Where(x));
const wav = () => ops.EncodeWav(ones(4, 1), 8000);

function variable(value) {
  const handle = ops.VarHandleOp({ dtype: value.dtype, shape: value.shape });
  ops.AssignVariableOp(handle, value);
  return handle;
}

/** The op, as a function like that of `tf.ops`, which runs it in another way. */
function reached(name, way) {
  const plan = planFor(name);
  return (...given) => {
    const attrs = given[plan.def.inputs.length] ?? {};
    const { tensors, counts } = bind(plan, given, attrs);
    const args = plan.def.inputs.map((arg, i) =>
      isList(arg) ? tensors.splice(0, counts[i]) : tensors.shift(),
    );
    return WAYS[way](name, args, attrs);
  };
}

/** Where less is known, or TensorFlow's own check comes first, the message differs. */
const IN_GRAPHS = {
  ResourceApplyAddSign: /sign_decay|must be rank 0/,
  ResourceApplyPowerSign: /sign_decay|must be rank 0/,
  ResourceScatterUpdate: /updates has shape \[1, 16\]/,
  TensorListSetItem: /-7/,
};

/** By op: a call, an argument with which it works, one with which it would abort, and the message. */
const MISTAKES = {
  AudioSpectrogram: [(op, window_size) => op(ones(8, 1), { window_size, stride: 2 }), 4, -2, /at least 0/],
  AvgPoolGrad: [(op, c) => op([1, 2, 2, 1], ones(1, 1, 1, c), pool), 1, 8, /size 1 on axis 3/],
  AvgPool3DGrad: [(op, shape) => op(shape, ones(1, 1, 1, 1, 1), pool3D), [1, 2, 2, 2, 1], [], /5 elements/],
  CombinedNonMaxSuppression: [
    (op, s) => op(ones(1, 3, 1, 4), ones(...s), 2, 3, 0.5, 0),
    [1, 3, 1],
    [1, 3],
    /rank 3/,
  ],
  ConjugateTranspose: [
    (op, axis) => op(filled("complex64", 2, 3), [axis, 0]),
    1,
    -1,
    /perm has the value -1/,
  ],
  Conv: [
    (op, s) => op(ones(1, 3, 3, 2), ones(...s), { strides: [1, 1, 1, 1], padding: "VALID" }),
    [2, 2, 2, 2],
    [1, 2, 2, 2, 2],
    /rank 4/,
  ],
  Conv2DBackpropFilter: [
    (op, strides) => op(pixel(), ints(4), pixel(), { ...step, strides }),
    [1, 1, 1, 1],
    [1, 1],
    /strides has 2 values/,
  ],
  Conv2DBackpropInput: [(op, sizes) => op(sizes, pixel(), pixel(), step), [1, 1], 1, /input_sizes/],
  Conv3DBackpropFilterV2: [(op, grad) => op(voxel(), ints(5), grad(), step3D), voxel, pixel, /rank 5/],
  Conv3DBackpropInputV2: [(op, n) => op([n, 1, 1, 1, 1], voxel(), voxel(), step3D), 1, -1, /at least 0/],
  DepthwiseConv2dNative: [
    (op, explicit_paddings) => op(pixel(), pixel(), { ...step, explicit_paddings }),
    [],
    [1],
    /EXPLICIT/,
  ],
  DepthwiseConv2dNativeBackpropFilter: [(op, x) => op(x(), ints(4), pixel(), step), pixel, voxel, /rank 4/],
  DepthwiseConv2dNativeBackpropInput: [(op, x) => op(ints(4), pixel(), x(), step), pixel, voxel, /rank 4/],
  MaxPoolGradV2: [
    (op, n) => op(pixel(), pixel(), pixel(), [1, n, 1, 1], ints(4), { padding: "SAME" }),
    1,
    0,
    /ksize/,
  ],
  Transpose: [(op, axis) => op(ones(2, 3), [axis, 0]), 1, -1, /perm has the value -1/],
  CTCLoss: [(op, classes) => op(ones(2, 1, classes), [[0, 0]], [0], [2]), 2, 0, /one class/],
  DecodeWav: [(op, desired_samples) => op(wav(), { desired_samples }), -1, -2, /at least -1/],
  EncodePng: [(op, height) => op(filled("uint8", height, 8, 3)), 1, 0, /at least one pixel/],
  MatrixLogarithm: [
    (op, x) =>
      op(
        tf
          .tensor([
            [1, 0, 0],
            [0, 1, 0],
            [0, 0, x],
          ])
          .cast("complex64"),
      ),
    2,
    0,
    /singular/,
  ],
  ParseExampleDatasetV2: [
    (op, sparse_keys) => {
      const dataset = ops.TensorDataset([[""]], { output_shapes: [[1]] });
      const attrs = { sparse_keys, dense_keys: [], sparse_types: ["int64"], dense_shapes: [] };
      return op(dataset, 1, [], { ...attrs, output_types: ["variant"], output_shapes: [[3]] });
    },
    ["a"],
    ["a", "b"],
    /sparse_types has 1 values, and must have 2/,
  ],
  QuantizedConv2D: [
    (op, n) => op(filled("quint8", 1, 2, 2, 1), filled("quint8", n, 1, 1, 1), 0, 1, 0, 1, step),
    2,
    3,
    /must fit in the input/,
  ],
  QuantizedInstanceNorm: [(op, c) => op(filled("quint8", 1, 2, 2, c), 0, 1), 1, 0, /at least 1 on axis 3/],
  RaggedTensorToVariantGradient: [
    (op, splits) => op(ops.Pack([list(), list()]), splits, [2], { Tvalues: "float32" }),
    [0, 1, 2],
    [0, 2],
    /row_splits has shape \[2\]/,
  ],
  SparseMatrixMatMul: [(op, rows) => op(csr(ones(rows, 2)), ones(2, 2)), 2, 0, /rows and columns/],
  SparseMatrixSparseCholesky: [
    (op, order) =>
      op(
        csr(
          tf.tensor([
            [2, 1],
            [1, 2],
          ]),
        ),
        order,
        { type: "float32" },
      ),
    [1, 0],
    [1, 1],
    /each index below 2 once/,
  ],
  SparseMatrixSparseMatMul: [
    (op, s) => op(csr(ones(2, 2)), csr(ones(...s)), { type: "float32" }),
    [2, 2],
    [1, 2, 2],
    /batch of matrices/,
  ],
  ThreadPoolHandle: [(op, num_threads) => op({ num_threads, display_name: "pool" }), 1, 1e6, /at most 1024/],
  FractionalAvgPoolGrad: [(op, c) => op([1, 2, 2, 1], ones(1, 1, 1, c), [0, 2], [0, 2]), 1, 8, /axis 3/],
  FractionalMaxPoolGrad: [
    (op, h) => op(ones(1, 3, 3, 1), ones(1, h, 1, 1), ones(1, 2, 1, 1), [0, 1, 2], [0, 2]),
    2,
    1,
    /axis 1/,
  ],
  IRFFT: [(op, length) => op(filled("complex64", 3), [length]), 4, 0, /fft_length/],
  LRNGrad: [(op, s) => op(ones(1, 1, 1, 2), ones(1, 1, 1, 2), ones(...s)), [1, 1, 1, 2], [1, 1, 1], /rank 4/],
  MaxPoolGradWithArgmax: [
    (op, at) => op(ones(1, 2, 2, 1), ones(1, 1, 1, 1), [[[[at]]]], pool),
    3n,
    4n,
    /0 to 3/,
  ],
  MaxPool3D: [(op, s) => op(ones(...s), pool3D), [1, 2, 2, 2, 1], [2, 2, 2, 1], /must have rank 5/],
  NearestNeighbors: [(op, k) => op(ones(3, 2), ones(4, 2), k), 1, -1, /k has the value -1/],
  ParseExample: [
    (op, key) => op([""], [], [], [key], [ones(1)], { sparse_types: [], dense_shapes: [[1]] }),
    "a",
    ["a", "b"],
    /dense_keys/,
  ],
  QuantizeAndDequantizeV3: [(op, axis) => op(ones(2, 3), 0, 1, 8, { axis }), -1, -2, /axis has the value -2/],
  QuantizedAvgPool: [
    (op, size) => op(filled("quint8", 1, 2, 2, 1), 0, 1, { ...pool, ksize: [1, size, 2, 1] }),
    2,
    0,
    /ksize/,
  ],
  RaggedCross: [
    (op, out_row_splits_type) =>
      op([["a"]], [tf.tensor([0n, 1n])], [], [], [], [], {
        input_order: "R",
        hashed_output: false,
        num_buckets: 0,
        hash_key: 0,
        out_values_type: "string",
        out_row_splits_type,
      }),
    "int64",
    "int32",
    /ragged_row_splits/,
  ],
  RaggedTensorToTensor: [
    (op, rows) => op(-1, [1], 0, [rows, [0]], { row_partition_types: ["FIRST_DIM_SIZE", "VALUE_ROWIDS"] }),
    1,
    -7,
    /first dimension/,
  ],
  RandomIndexShuffle: [(op, rounds) => op([0, 3], [1, 2, 3], 9, { rounds }), 4, 9, /even/],
  RandomPoissonV2: [
    (op, rate) => op(tf.tensor([2], { dtype: "int32" }), tf.tensor(rate)),
    3,
    Number.NaN,
    /a rate is NaN/,
  ],
  StatelessRandomPoisson: [
    (op, rate) => op(ints(1), ints(2), tf.tensor(rate), { dtype: "int32" }),
    3,
    Number.NaN,
    /a rate is NaN/,
  ],
  ResourceApplyAdadelta: [
    (op, n) => op(variable(ones(2)), variable(ones(2)), variable(ones(n)), 1, 1, 1, ones(2)),
    2,
    0,
    /accum_update/,
  ],
  ResourceApplyAdamWithAmsgrad: [
    (op, n) => op(...[2, 2, 2, n].map((size) => variable(ones(size))), 0, 0, 1, 0, 0, 1, ones(2)),
    2,
    0,
    /vhat/,
  ],
  ResourceApplyAddSign: [
    (op, decay) => op(variable(ones(2)), variable(ones(2)), 1, 1, decay, 1, ones(2)),
    1,
    [1, 1],
    /sign_decay/,
  ],
  ResourceApplyPowerSign: [
    (op, decay) => op(variable(ones(2)), variable(ones(2)), 1, 1, decay, 1, ones(2)),
    1,
    [],
    /sign_decay/,
  ],
  ResourceScatterUpdate: [(op, n) => op(variable(ones(2, 2)), [0], ones(1, n)), 2, 16, /shape \[1, 2\]/],
  ResourceSparseApplyAdagrad: [
    (op, s) => op(variable(ones(2, 2)), variable(ones(2, 2)), 1, ones(...s), [0]),
    [1, 2],
    [1],
    /rank 2/,
  ],
  RFFT: [(op, length) => op(ones(4), [length]), 4, 0, /fft_length/],
  RFFT2D: [(op, length) => op(ones(2, 4), [2, length]), 4, 0, /fft_length/],
  RngReadAndSkip: [(op, n) => op(variable(filled("int64", n)), 1, 1), 3, 4, /at most 3/],
  ScatterNd: [(op, s) => op(ints(2, 2, 1), ones(...s), [3]), [2, 2], [2], /rank 2 or more/],
  SparseBincount: [(op, value) => op([[0, 0]], [value], [1, 1], 3, ones(0)), 1, -1, /values has/],
  SparseTensorDenseMatMul: [(op, rows) => op([[0, 0]], ones(1), [rows, 2], ones(2, 2)), 1, -7, /a_shape/],
  StatefulRandomBinomial: [
    (op, dtype) => op(variable(filled("int64", 3)), 1, filled(dtype, 1), 1, 0.5),
    "int32",
    "int64",
    /Use int32/,
  ],
  TensorListGetItem: [
    (op, index) => op(list(), index, [2], { element_dtype: "float32" }),
    0,
    [0, 1],
    /scalar/,
  ],
  TensorListScatterIntoExistingList: [(op, index) => op(list(), ones(1, 2), [index]), 0, -1, /indices has/],
  TensorListSetItem: [(op, index) => op(list(), index, ones(2)), 0, -7, /index has the value -7/],
  TensorScatterUpdate: [(op, s) => op(ones(3), ints(2, 2, 1), ones(...s)), [2, 2], [2], /rank 2 or more/],
};

describe("a mistake that would abort is an error", () => {
  for (const [name, [call, right, wrong, message]] of Object.entries(MISTAKES)) {
    test(name, () => {
      tf.tidy(() => void call(ops[name], right));
      refuses(() => call(ops[name], wrong), message);
    });
  }

  for (const way of ["unknown-sizes", "unknown-ranks", "loaded"]) {
    for (const [name, [call, right, wrong, message]] of Object.entries(MISTAKES)) {
      // A session cannot be fed a handle.
      if (way === "loaded" && tf.opDef(name).inputs.some(({ dtype }) => /resource|variant/.test(dtype)))
        continue;
      // TensorFlow cannot build these on a matrix from outside the graph, or this one on a seed of unknown size.
      if (name.startsWith("SparseMatrix") || `${name} ${way}` === "RandomIndexShuffle unknown-sizes")
        continue;
      test(`${name}, ${way}`, () => {
        tf.tidy(() => void call(reached(name, way), right));
        refuses(
          () => call(reached(name, way), wrong),
          way === "loaded" ? /Cannot (run|load)/ : (IN_GRAPHS[name] ?? message),
        );
      });
    }
  }

  test("settings that are given as vectors", () => {
    const handle = variable(ones(1));
    const elements = { output_types: ["float32"], output_shapes: [[]] };
    refuses(() => ops.MultiDeviceIteratorGetNextFromShard(handle, [0, 1], 0, elements), /shard_num/);
    refuses(() => ops.MultiDeviceIteratorInit(list(), handle, [1, 1]), /max_buffer_size/);
    refuses(
      () => ops.RequantizePerChannel(filled("qint32", 1, 1, 1, 1), [0], [1], 0, []),
      /requested_output_max/,
    );
    refuses(() => ops.RaggedTensorToVariantGradient(list(), [0, 1], 1, { Tvalues: "float32" }), /rank 1/);
  });

  test("ops whose nearest working call takes long to set up", () => {
    refuses(
      () => ops.Skipgram({ filename: "a", batch_size: 1, window_size: -1 }),
      /window_size has the value -1/,
    );
    refuses(() => ops.XlaDynamicSlice(ones(2), ints(), ints(1)), /start_indices has shape \[\]/);
    refuses(
      () => ops.RequantizePerChannel(filled("qint32", 1, 1, 1, 0), [], [], 0, 1),
      /at least 1 on axis 3/,
    );
    const range = { rhs_quantization_min_val: -128, rhs_quantization_max_val: 127 };
    refuses(
      () =>
        ops.UniformQuantizedConvolutionHybrid(pixel(), filled("qint8", 1, 0, 1, 1), 1, 0, {
          Tout: "float32",
          padding: "VALID",
          ...range,
        }),
      /rhs has shape \[1, 0, 1, 1\]/,
    );
    refuses(
      () => ops.WriteImageSummary(ops.SummaryWriter(), 1, "a", filled("uint8", 1, 0, 8, 3), [0, 0, 0]),
      /at least one pixel/,
    );
  });

  test("a summary's step and tag are scalars", () => {
    using writer = ops.SummaryWriter();
    refuses(() => ops.WriteScalarSummary(writer, [1, 2], "a", 1), /step has shape \[2\]/);
    refuses(() => ops.WriteHistogramSummary(writer, 1, ["a", "b"], [1]), /tag has shape \[2\]/);
    refuses(() => ops.WriteAudioSummary(writer, 1, "a", [1, 2], 8000), /rank 2 or 3/);
  });

  test("so are the settings of readers and accumulators, and an event", () => {
    using reader = ops.TextLineReaderV2();
    using queue = ops.FIFOQueueV2({ component_types: ["string"] });
    using sum = ops.ResourceConditionalAccumulator({ dtype: "float32", shape: [] });
    refuses(() => ops.ReaderReadUpToV2(reader, queue, [1, 2]), /num_records has shape/);
    refuses(() => ops.ReaderReadUpToV2(reader, queue, -1), /num_records has the value -1/);
    refuses(() => ops.ResourceAccumulatorApplyGradient(sum, [1, 2], 1), /local_step has shape/);
    refuses(() => ops.ResourceAccumulatorSetGlobalStep(sum, [1, 2]), /new_global_step has shape/);
    refuses(() => ops.ImportEvent(ops.SummaryWriter(), ["", ""]), /event has shape/);
    refuses(() => ops.DeserializeIterator(reader, list()), /serialized has shape \[\], and must have rank 1/);
  });

  test("what only a graph's kernel aborts on", () => {
    const dequantize = (size, min) =>
      reached("Dequantize", "unknown-ranks")(filled("qint8", size), min, 1, { mode: "SCALED" });
    expect(tf.tidy(() => dequantize(2, -1)[0].shape)).toEqual([2]);
    refuses(() => dequantize(2, [-1, -1]), /min_range has shape \[2\]/);
    refuses(() => dequantize(0, -1), /at least one element/);
    const features = () => [variable(ones()), [ints()], { logits_dimension: 1 }];
    refuses(() => reached("BoostedTreesExampleDebugOutputs", "compiled")(...features()), /axis of examples/);
    refuses(() => reached("XlaReplicaId", "loaded")(), /XLA/);
  });

  test("a remapping that is a matrix", () => {
    refuses(
      () => ops.LoadAndRemapMatrix("a", "b", [0], [[0]], [0], { num_rows: 1, num_cols: 1 }),
      /col_remapping/,
    );
  });

  test("a ragged gradient of strings", () => {
    refuses(
      () => ops.RaggedTensorToVariantGradient(list(), [0, 1], [1], { Tvalues: "string" }),
      /no gradient/,
    );
  });

  test("more row ids than values", () => {
    const attrs = { row_partition_types: ["FIRST_DIM_SIZE", "VALUE_ROWIDS"] };
    refuses(() => ops.RaggedTensorToTensor(-1, [1], 0, [1, [0, 0]], attrs), /2 row ids for 1 values/);
  });

  test("a gradient for a pool that did not fit", () => {
    refuses(() => ops.AvgPoolGrad(ints(4), pixel(), pool), /does not fit/);
  });

  test("a feature list whose steps have no values", () => {
    const attrs = {
      Nfeature_list_dense: 1,
      feature_list_dense_types: ["float32"],
      feature_list_dense_shapes: [[0]],
    };
    refuses(
      () => ops.ParseSequenceExampleV2([""], [], [], [], [], [], ["s"], [], [true], [], attrs),
      /size of 0/,
    );
  });
});

test("a Variable's rows are checked while tracing too", () => {
  using weights = new tf.Variable(ones(2, 2));
  using update = tf.compile((row) => void ops.ResourceScatterUpdate(weights.handle, [0], row));
  update(tf.tensor([[5, 6]]));
  refuses(() => update(ones(1, 3)), /shape \[1, 2\]/);
  expect(weights.read().toArray()).toEqual([
    [5, 6],
    [1, 1],
  ]);
});
