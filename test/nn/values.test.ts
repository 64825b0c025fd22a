/** Known values, and the layers whose draws Keras cannot repeat. */
import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { scratch } from "../support/process.ts";
import { expectError } from "../support/shared.ts";
import { expectClose } from "./cases.ts";

const { nn } = tf;
const training = { training: true };
const STEPS = [[[1], [2], [3], [4]]];

function run(layer, x, options = {}) {
  using owned = layer;
  using y = owned.forward(x, options);
  return y.toArray();
}

function momentsOf(values) {
  const all = values.flat(Infinity);
  const mean = all.reduce((sum, value) => sum + value) / all.length;
  return [mean, all.reduce((sum, value) => sum + (value - mean) ** 2, 0) / all.length];
}

test("layers over a sequence give known values", () => {
  const ones = { kernelSize: 2, initializer: "ones" };
  const cases = [
    [new nn.Conv1D(1, { ...ones, padding: "causal", dilationRate: 2 }), [1, 2, 4, 6]],
    [new nn.Conv1DTranspose(1, ones), [1, 3, 5, 7, 4]],
    [new nn.SeparableConv1D(1, { ...ones, depthMultiplier: 2 }), [6, 10, 14]],
    [new nn.AveragePooling1D({ poolSize: 3, padding: "same" }), [1.5, 3.5]],
    [new nn.GlobalMaxPooling1D(), [4]],
    [new nn.ZeroPadding1D({ padding: [1, 0] }), [0, 1, 2, 3, 4]],
    [new nn.Cropping1D(), [2, 3]],
    [new nn.UpSampling1D(), [1, 1, 2, 2, 3, 3, 4, 4]],
    [new nn.GroupNormalization({ groups: 1, epsilon: 0 }), [-3, -1, 1, 3].map((x) => x / Math.sqrt(5))],
    [new nn.Rescaling(2, { offset: -1 }), [1, 3, 5, 7]],
  ];
  for (const [layer, want] of cases) expectClose(run(layer, STEPS), want);
  expect(run(new nn.GlobalAveragePooling1D(), STEPS, { mask: [[1, 1, 0, 0]] })).toEqual([[1.5]]);
  expect(run(new nn.GlobalAveragePooling1D(), STEPS, { mask: [[0, 0, 0, 0]] })).toEqual([[0]]);
});

test("an EinsumDense with an ellipsis of three axes is a Dense", () => {
  using x = tf.randomNormal([2, 7, 6, 4], { seed: 1 });
  const einsum = new nn.EinsumDense("...c,cd->...d", { outputShape: 3, seed: 2 });
  expectClose(run(einsum, x), run(new nn.Dense(3, { seed: 2 }), x));
});

test("activations take options, and serve as the callback of map", () => {
  tf.tidy(() => {
    const xs = [tf.tensor([-1, 2]), tf.tensor([-1, 2])];
    expectClose(xs.map(nn.relu)[1], [0, 2]);
    expectClose(xs.map(nn.leakyRelu)[1], [-0.2, 2]);
    expectClose(xs.map(nn.elu)[1], [Math.expm1(-1), 2]);
    expectClose(nn.gelu([1], { approximate: true }), [0.841192], 1e-6);
    expectClose(nn.softmax([[0], [0]], { axis: 0 }), [0.5, 0.5]);
    expectClose(nn.sparsemax([1, 0.5, 0.4, -1]), [0.7, 0.2, 0.1, 0]);
  });
});

test("initializers have the range and the variance that they are asked for", () => {
  const { initializers } = nn;
  tf.tidy(() => {
    const drawn = (name, options) =>
      momentsOf(initializers[name]([100, 400], { seed: 1, ...options }).toArray());
    expectClose(drawn("uniform", { minval: 1, maxval: 4 }), [2.5, 0.75], 0.01);
    expectClose(drawn("truncatedNormal", { mean: 1, stddev: 1 }), [1, 0.774], 0.01);
    for (const distribution of ["uniform", "truncated_normal", "untruncated_normal"])
      expectClose(drawn("varianceScaling", { scale: 800, mode: "fan_out", distribution }), [0, 2], 0.02);
    expectClose(drawn("lecunNormal", {}), [0, 0.01], 1e-3);
    expect(initializers.identity([2, 3], { gain: 2 }).toArray().flat()).toEqual([2, 0, 0, 0, 2, 0]);
  });
});

test("Normalization adapts to all of a dataset's batches, and a checkpoint keeps that", () => {
  using folder = scratch();
  using data = tf.tidy(() => {
    const x = tf.tensor([
      [1e6, 0],
      [1e6 + 2, 0],
      [1e6 + 4, 0],
      [1e6 + 6, 0],
      [1e6 + 8, 5],
    ]);
    return tf.Dataset.fromTensorSlices([x, tf.zeros([5])]).batch(2);
  });
  using layer = new nn.Normalization().adapt(data);
  expect(layer.weights.map((weight) => weight.toArray())).toEqual([[1e6 + 4, 1], [8, 4], 5n]);
  const path = new tf.Checkpoint({ layer }, { directory: folder.path }).save();
  const restored = new nn.Normalization();
  new tf.Checkpoint({ layer: restored }).restore(path);
  expect(run(restored, [[1e6 + 4, 5]])).toEqual([[0, 2]]);
  expectError(() => layer.adapt([[1, Number.NaN]]), "INVALID_ARGUMENT", /NaN/);
});

test("the noises have the moments that they promise, and only in training", () => {
  using ones = tf.ones([20_000]);
  using normal = tf.randomNormal([20_000], { seed: 1 });
  expectClose(momentsOf(run(new nn.GaussianNoise(0.5, { seed: 1 }), ones, training)), [1, 0.25], 0.02);
  expectClose(momentsOf(run(new nn.GaussianDropout(0.2, { seed: 1 }), ones, training)), [1, 0.25], 0.02);
  expectClose(momentsOf(run(new nn.AlphaDropout(0.3, { seed: 1 }), normal, training)), [0, 1], 0.03);
  expect(run(new nn.GaussianNoise(1), [1, 2])).toEqual([1, 2]);
  using sequences = tf.ones([1, 2, 50]);
  const [[first, second]] = run(new nn.SpatialDropout1D(0.5, { seed: 1 }), sequences, training);
  expect([new Set(first), second]).toEqual([new Set([0, 2]), first]);
});

test("flips and crops differ among the images of a batch, and reach every case", () => {
  using images = tf.tidy(() =>
    tf
      .tensor(
        [
          [
            [[1], [2]],
            [[3], [4]],
          ],
        ],
        { dtype: "uint8" },
      )
      .cast("int32")
      .tile([64, 1, 1, 1]),
  );
  const cases = (layer, options = training) =>
    [...new Set(run(layer, images, options).map((image) => image.flat(2).join("")))].sort();
  expect(cases(new nn.RandomFlip({ seed: 1 }))).toEqual(["1234", "2143", "3412", "4321"]);
  expect(cases(new nn.RandomFlip({ seed: 1, mode: "horizontal" }))).toEqual(["1234", "2143"]);
  expect(cases(new nn.RandomCrop(1, 1, { seed: 1 }))).toEqual(["1", "2", "3", "4"]);
  expect(cases(new nn.RandomCrop(1, 2), {})).toEqual(["12"]);
  expect(cases(new nn.RandomRotation([0.25, 0.25], { interpolation: "nearest" }))).toEqual(["2413"]);
});

test("colours change as their factors say, in one image too", () => {
  const image = [
    [
      [200, 100, 100],
      [100, 100, 100],
    ],
  ];
  expectClose(run(new nn.RandomSaturation([0, 0]), image, training), [200, 200, 200, 100, 100, 100]);
  expectClose(run(new nn.RandomHue([1, 1]), image, training), [100, 200, 200, 100, 100, 100]);
  const [[[high], [low]]] = run(new nn.RandomContrast([0.5, 0], { seed: 1 }), image, training);
  expectClose([high + low], [300]);
  expect(high > 175 && high < 200).toBe(true);
});

test("augmentation goes on from a checkpoint with the draws that it would have made, also compiled", () => {
  using folder = scratch();
  const make = () =>
    new nn.Sequential([
      new nn.RandomCrop(6, 5),
      new nn.RandomFlip(),
      new nn.RandomRotation(0.2),
      new nn.RandomZoom(0.2),
      new nn.RandomShear({ xFactor: 0.2 }),
      new nn.RandomTranslation(0.1, 0.1),
      new nn.RandomContrast(0.3),
      new nn.RandomBrightness(0.2),
    ]);
  using model = make();
  using resumed = make();
  const signature = [{ dtype: "float32", shape: [null, null, null, 3] }];
  using compiled = tf.compile((x) => resumed.forward(x, training), { signature });
  tf.tidy(() => {
    const x = tf.randomUniform([2, 8, 8, 3], { max: 255, seed: 1 });
    const first = model.forward(x, training);
    const path = new tf.Checkpoint({ model }, { directory: folder.path }).save();
    new tf.Checkpoint({ model: resumed }).restore(path);
    const second = model.forward(x, training);
    expect(second.toArray()).not.toEqual(first.toArray());
    expectClose(compiled(x), second, 1e-3);
  });
});

test("a frozen BatchNormalization keeps its statistics, and thawing does not make them trainable", () => {
  using model = new nn.Sequential([new nn.BatchNormalization({ epsilon: 0 })], { trainable: false });
  using y = model.forward([[2], [6]], training);
  expect([y.toArray(), model.layers[0].movingMean.item(), model.trainableVariables]).toEqual([
    [[2], [6]],
    0,
    [],
  ]);
  model.trainable = true;
  expect(model.trainableVariables.map(({ name }) => name)).toEqual(["gamma", "beta"]);
});

test("what does not fit is refused with its cause", () => {
  const refuses = (action, pattern) => expectError(action, "INVALID_ARGUMENT", pattern);
  refuses(() => new nn.Conv2D(4, { padding: "causal" }), /padding must be one of "valid", "same"/);
  refuses(
    () => run(new nn.Conv1D(2, { groups: 2 }), STEPS),
    /Conv1D: 1 channels do not divide among 2 groups/,
  );
  refuses(() => run(new nn.Conv1D(2, { dilationRate: 2 }), STEPS), /too small for a window of \[5\]/);
  refuses(() => run(new nn.Cropping1D({ cropping: 2 }), STEPS), /leaves nothing/);
  refuses(() => run(new nn.Reshape([3, -1]), STEPS), /Reshape.*\[1, 4, 1\]/);
  refuses(() => run(new nn.GroupNormalization(), STEPS), /among 32 groups/);
  refuses(() => run(new nn.LayerNormalization({ axis: 3 }), STEPS), /axis 3/);
  refuses(() => run(new nn.Subtract(), [STEPS]), /Subtract: it takes an array of 2 inputs/);
  refuses(() => new nn.EinsumDense("ab,bc->ac", { outputShape: [1, 2] }), /outputShape/);
  refuses(() => new nn.RandomZoom(2), /heightFactor/);
  refuses(() => new nn.Dense(2, { kernelRegularizer: "l2" }), /kernelRegularizer must be a function/);
  refuses(() => new nn.Dense(2, { dtype: "int32" }), /dtype must be one of/);
});
