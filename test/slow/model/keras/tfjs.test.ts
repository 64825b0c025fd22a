// Models that TensorFlow.js's layers save here, against the answers of its cpu backend.
import { expect, test } from "bun:test";
import * as tfjs from "@tensorflow/tfjs";
import * as tf from "../../../../mod.ts";

const L = tfjs.layers;
const [SEQUENCE, IMAGE, VOLUME] = [
  [5, 4],
  [6, 5, 4],
  [4, 5, 4, 3],
];
const FIRST = { dataFormat: "channelsFirst" };
const WINDOWS = [{}, { strides: 2, padding: "same" }, FIRST];
const FILTERS = [
  ...WINDOWS,
  { dilationRate: 2 },
  { useBias: false, activation: "relu6", kernelRegularizer: "l1l2" },
];
const GATES = [
  {},
  { returnSequences: true, goBackwards: true },
  { returnState: true, useBias: false },
  { recurrentActivation: "sigmoid", dropout: 0.5 },
];
const ACTIVATIONS =
  "elu hardSigmoid linear relu selu sigmoid softmax softplus softsign tanh swish mish gelu gelu_new logSoftmax";

/** [layer, the shapes of its inputs, options, ...other options] */
const CASES = [
  [
    "dense",
    [SEQUENCE],
    { units: 3 },
    {},
    { kernelConstraint: "maxNorm", biasConstraint: "nonNeg", trainable: false },
  ],
  ["activation", [SEQUENCE], {}, ...ACTIVATIONS.split(" ").map((activation) => ({ activation }))],
  ["conv1d", [SEQUENCE], { filters: 2, kernelSize: 2 }, ...FILTERS.filter((options) => options !== FIRST)],
  ["conv2d", [IMAGE], { filters: 2, kernelSize: 2 }, ...FILTERS],
  ["conv3d", [VOLUME], { filters: 2, kernelSize: 2 }, ...WINDOWS],
  ["conv2dTranspose", [IMAGE], { filters: 2, kernelSize: 3 }, ...WINDOWS],
  ["depthwiseConv2d", [IMAGE], { kernelSize: 2, depthMultiplier: 2 }, ...FILTERS],
  ["separableConv2d", [IMAGE], { filters: 2, kernelSize: 2 }, ...WINDOWS.slice(0, 2)],
  ...["max", "average"].flatMap((kind) => [
    [`${kind}Pooling1d`, [SEQUENCE], { poolSize: 2 }, ...WINDOWS.slice(0, 2)],
    [`${kind}Pooling2d`, [IMAGE], { poolSize: 2 }, ...WINDOWS],
    [`${kind}Pooling3d`, [VOLUME], { poolSize: 2 }, ...WINDOWS],
  ]),
  ["globalAveragePooling1d", [SEQUENCE], {}, {}],
  ["globalMaxPooling2d", [IMAGE], {}, {}, FIRST],
  ["upSampling2d", [IMAGE], {}, {}, { size: [3, 2], interpolation: "bilinear" }, FIRST],
  [
    "zeroPadding2d",
    [IMAGE],
    {},
    {},
    {
      padding: [
        [1, 0],
        [2, 1],
      ],
    },
  ],
  [
    "cropping2D",
    [IMAGE],
    {
      cropping: [
        [1, 0],
        [2, 1],
      ],
    },
    {},
    FIRST,
  ],
  ["batchNormalization", [IMAGE], {}, {}, { center: false }, { scale: false }],
  ["layerNormalization", [IMAGE], {}, {}, { axis: [1, 2], epsilon: 0.1 }],
  ["reLU", [SEQUENCE], {}, {}, { maxValue: 0.5 }],
  ["leakyReLU", [SEQUENCE], {}, {}, { alpha: 0.1 }],
  ["prelu", [IMAGE], {}, {}, { sharedAxes: [1, 2] }],
  ["thresholdedReLU", [SEQUENCE], {}, { theta: 0.3 }],
  ["softmax", [SEQUENCE], {}, { axis: -1 }],
  ["elu", [SEQUENCE], {}, {}],
  ...["dropout", "spatialDropout1d", "gaussianDropout", "alphaDropout"].map((name) => [
    name,
    [SEQUENCE],
    { rate: 0.5 },
    {},
  ]),
  ["gaussianNoise", [SEQUENCE], { stddev: 1 }, {}],
  ["flatten", [IMAGE], {}, {}, FIRST],
  ["reshape", [SEQUENCE], {}, { targetShape: [2, 10] }, { targetShape: [null, 2] }],
  ["permute", [SEQUENCE], { dims: [2, 1] }, {}],
  ["repeatVector", [[3]], { n: 2 }, {}],
  ["masking", [SEQUENCE], {}, {}],
  ["rescaling", [IMAGE], { scale: 2, offset: 1 }, {}],
  ...["add", "multiply", "average", "maximum", "minimum", "concatenate"].map((name) => [
    name,
    [SEQUENCE, SEQUENCE],
    {},
    {},
  ]),
  ["dot", [SEQUENCE, SEQUENCE], { axes: -1 }, {}, { axes: 1, normalize: true }],
  ...["simpleRNN", "gru", "lstm"].map((name) => [name, [SEQUENCE], { units: 3 }, ...GATES]),
  ["convLstm2d", [VOLUME], { filters: 2, kernelSize: 2 }, {}, { padding: "same", returnSequences: true }],
  [
    "rnn",
    [SEQUENCE],
    {},
    { cell: L.gruCell({ units: 2 }) },
    { cell: [L.lstmCell({ units: 3 }), L.simpleRNNCell({ units: 2 })] },
  ],
  [
    "bidirectional",
    [SEQUENCE],
    {},
    { layer: L.lstm({ units: 2 }) },
    { layer: L.gru({ units: 2, returnSequences: true }), mergeMode: "sum" },
  ],
  ["timeDistributed", [IMAGE], {}, { layer: L.dense({ units: 2 }) }, { layer: L.lstm({ units: 2 }) }],
];

const random = (shape, seed) => tfjs.randomUniform(shape, 0.2, 0.9, "float32", seed);

async function expectSame(model, xs) {
  model.setWeights(model.getWeights().map(({ shape }, at) => random(shape, at + 1).mul(0.3)));
  const { artifacts } = await model.save(tfjs.io.withSaveHandler(async (artifacts) => ({ artifacts })));
  const weightsManifest = [{ paths: ["weights.bin"], weights: artifacts.weightSpecs }];
  using loaded = tf.loadKerasModel({
    "model.json": new TextEncoder().encode(
      JSON.stringify({ modelTopology: artifacts.modelTopology, weightsManifest }),
    ),
    "weights.bin": new Uint8Array(tfjs.io.CompositeArrayBuffer.join(artifacts.weightData)),
  });
  const got = [loaded.forward(xs.map((x) => tf.tensor(x.arraySync())))].flat();
  for (const [at, want] of [model.predict(xs)].flat().entries()) {
    expect(got[at].shape).toEqual(want.shape);
    expect(got[at].sub(want.arraySync()).abs().max().item()).toBeLessThan(1e-4);
  }
}

for (const [name, shapes, fixed, ...variants] of CASES) {
  test(`TensorFlow.js's ${name} gives its answers`, async () => {
    for (const options of variants) {
      const inputs = shapes.map((shape) => tfjs.input({ shape }));
      const outputs = L[name]({ ...fixed, ...options }).apply(inputs.length > 1 ? inputs : inputs[0]);
      await expectSame(
        tfjs.model({ inputs, outputs }),
        shapes.map((shape, at) =>
          random([2, ...shape], at + 99)
            .sub(0.5)
            .mul(4),
        ),
      );
    }
  });
}

test("TensorFlow.js's nested and shared models and masks give its answers", async () => {
  const words = L.embedding({ inputDim: 5, outputDim: 3, maskZero: true, inputLength: 4 });
  const encoder = tfjs.sequential({ layers: [words, L.lstm({ units: 3 }), L.batchNormalization()] });
  const inner = tfjs.input({ shape: [3] });
  const head = tfjs.model({ inputs: inner, outputs: L.dense({ units: 2 }).apply(inner) });
  const inputs = [tfjs.input({ shape: [4] }), tfjs.input({ shape: [4] })];
  const outputs = L.concatenate().apply(inputs.map((x) => head.apply(encoder.apply(x))));
  await expectSame(tfjs.model({ inputs, outputs }), [
    tfjs.tensor([[1, 4, 0, 0]]),
    tfjs.tensor([[2, 3, 1, 0]]),
  ]);
});
