/** Each kind of feed-forward layer, as `[class, arguments, options, input shape or shapes, mask]`. */
import * as tf from "../../mod.ts";

const [rows, steps, images, volumes] = [
  [3, 4],
  [2, 7, 4],
  [2, 7, 6, 4],
  [2, 5, 4, 6, 2],
];
const first = { dataFormat: "channels_first" };
const same = { padding: "same" };
const kernelSize = 3;
const MASK = [
  [1, 1, 1, 0, 1, 0, 0],
  [0, 1, 1, 1, 1, 1, 0],
];
const OTHER_MASK = MASK.toReversed();

export const ACTIVATIONS =
  `celu elu exponential gelu glu hardShrink hardSigmoid hardSilu hardTanh leakyRelu linear logSigmoid
  logSoftmax mish relu relu6 selu sigmoid silu softmax softplus softShrink softsign sparsePlus sparseSigmoid squareplus tanh
  tanhShrink`.split(/\s+/);

const TABLE = [
  ["Dense", [3], { activation: "tanh", useBias: false }, steps],
  ["EinsumDense", ["abc,cde->abde"], { outputShape: [null, 2, 3], biasAxes: "d" }, steps],
  ["EinsumDense", ["...c,cd->...d"], { outputShape: 3, biasAxes: "d", activation: "relu" }, steps],
  ["EinsumDense", ["ab...,bc->ac..."], { outputShape: 3, biasAxes: "c" }, images],
  ["Conv1D", [4], { kernelSize, padding: "causal", dilationRate: 2, groups: 2 }, steps],
  ["Conv1D", [3], { kernelSize: 2, strides: 2, ...same, ...first, activation: "softmax" }, steps],
  ["Conv2D", [6], { kernelSize: [3, 2], groups: 2, strides: [2, 1] }, images],
  ["Conv2D", [3], { kernelSize, dilationRate: [2, 1], ...same, ...first }, images],
  ["Conv3D", [3], { kernelSize: 2, strides: [1, 2, 2], ...same }, volumes],
  ["Conv3D", [2], { kernelSize: 2, ...first, useBias: false }, volumes],
  ["Conv1DTranspose", [3], { kernelSize: 2, strides: 3 }, steps],
  ["Conv2DTranspose", [3], { kernelSize, strides: 2, ...same }, images],
  ["Conv2DTranspose", [3], { kernelSize, strides: 2, outputPadding: 1, ...first }, images],
  ["Conv2DTranspose", [3], { kernelSize, strides: 2, outputPadding: [0, 1], ...same }, images],
  ["Conv2DTranspose", [3], { kernelSize, dilationRate: 2 }, images],
  ["Conv3DTranspose", [2], { kernelSize: 2, strides: [1, 2, 1] }, volumes],
  ["DepthwiseConv1D", [], { kernelSize, strides: 2, depthMultiplier: 2 }, steps],
  ["DepthwiseConv2D", [], { kernelSize, dilationRate: 2, ...same, ...first }, images],
  ["SeparableConv1D", [3], { kernelSize, dilationRate: 2, depthMultiplier: 2 }, steps],
  ["SeparableConv2D", [3], { kernelSize, strides: 2, ...same }, images],
  ...["Max", "Average"].flatMap((kind) => [
    [`${kind}Pooling1D`, [], { poolSize: 3, strides: 2, ...same }, steps],
    [`${kind}Pooling2D`, [], { poolSize: [2, 3], ...first }, images],
    [`${kind}Pooling3D`, [], { poolSize: 2, ...same }, volumes],
    [`Global${kind}Pooling1D`, [], first, steps],
    [`Global${kind}Pooling2D`, [], { keepdims: true, ...first }, images],
    [`Global${kind}Pooling3D`, [], {}, volumes],
  ]),
  ["GlobalAveragePooling1D", [], {}, steps, MASK],
  ["ZeroPadding1D", [], { padding: [1, 2] }, steps],
  ["ZeroPadding2D", [], { padding: [1, 2], ...first }, images],
  [
    "ZeroPadding3D",
    [],
    {
      padding: [
        [1, 0],
        [0, 2],
        [1, 1],
      ],
    },
    volumes,
  ],
  ["Cropping1D", [], {}, steps],
  [
    "Cropping2D",
    [],
    {
      cropping: [
        [1, 0],
        [0, 2],
      ],
      ...first,
    },
    images,
  ],
  ["Cropping3D", [], {}, volumes],
  ["UpSampling1D", [], { size: 3 }, steps],
  ["UpSampling2D", [], { size: [2, 3], ...first }, images],
  ["UpSampling2D", [], { interpolation: "bilinear" }, images],
  ["UpSampling3D", [], { size: [1, 2, 3] }, volumes],
  ["Resizing", [5, 9], { interpolation: "bicubic" }, images],
  ["Resizing", [3, 5], { cropToAspectRatio: true, antialias: true }, images],
  ["Resizing", [4, 9], { padToAspectRatio: true, fillValue: 2, ...first }, images],
  ["CenterCrop", [4, 3], {}, images],
  ["CenterCrop", [9, 4], {}, images],
  ["Flatten", [], first, images],
  ["Reshape", [[-1, 2]], {}, images],
  ["Permute", [[3, 1, 2]], {}, images],
  ["RepeatVector", [2], {}, rows],
  ["Identity", [], {}, steps, MASK],
  ["BatchNormalization", [], { momentum: 0.6, scale: false }, images],
  ["BatchNormalization", [], { axis: 1, momentum: 0.6 }, images],
  ["BatchNormalization", [], { momentum: 0.6 }, steps, MASK],
  ["BatchNormalization", [], { trainable: false }, rows],
  ["LayerNormalization", [], { axis: [1, 3], center: false }, images],
  ["LayerNormalization", [], { rmsScaling: true }, steps],
  ["GroupNormalization", [], { groups: 2 }, images],
  ["GroupNormalization", [], { groups: -1, axis: 1 }, images],
  ["RMSNormalization", [], {}, steps],
  ["UnitNormalization", [], { axis: [1, 2] }, steps],
  ["Normalization", [], { mean: [1, 2, 3, 4], variance: [4, 3, 2, 1], invert: true }, steps],
  ["Normalization", [], { axis: null, mean: 1, variance: 4 }, steps],
  ["Rescaling", [[1, 2, 3, 4]], { offset: -1 }, images],
  ["PReLU", [], { sharedAxes: [1, 2] }, images],
  ["ReLU", [], { maxValue: 1, negativeSlope: 0.1, threshold: 0.3 }, steps],
  ["LeakyReLU", [], {}, steps],
  ["ELU", [], { alpha: 0.6 }, steps],
  ["Softmax", [], { axis: [1, 2] }, images],
  ["Softmax", [], {}, [2, 7], MASK],
  ...ACTIVATIONS.map((name) => ["Activation", [name], {}, steps]),
  ...["Add", "Average", "Multiply", "Maximum", "Minimum"].flatMap((name) => [
    [name, [], {}, [steps, [2, 4], steps]],
    [name, [], {}, [steps, steps], [MASK, OTHER_MASK]],
  ]),
  ["Subtract", [], {}, [steps, steps]],
  ["Concatenate", [], { axis: 1 }, [steps, steps], [MASK, null]],
  ["Dot", [1], { normalize: true }, [rows, rows]],
  ["Dot", [[2, 3]], {}, [steps, images]],
  // A range of one value leaves nothing to chance.
  ["RandomRotation", [[0.1, 0.1]], { fillMode: "constant", fillValue: 3 }, images],
  ["RandomZoom", [[0.3, 0.3]], { widthFactor: [-0.2, -0.2], ...first }, images],
  [
    "RandomTranslation",
    [
      [0.2, 0.2],
      [-0.3, -0.3],
    ],
    { fillMode: "wrap" },
    images,
  ],
  ["RandomBrightness", [[0.1, 0.1]], { valueRange: [-1, 1] }, images],
];

export const KINDS = TABLE.map(([kind, args, options, shape, mask]) => {
  const isMerge = Array.isArray(shape[0]);
  const shapes = isMerge ? shape : [shape];
  return {
    ...{ kind, args, options, shapes, mask, isMerge },
    name: `${kind} ${JSON.stringify([...args, options])}${mask ? " masked" : ""}`,
    make: (more = {}) => new tf.nn[kind](...args, { ...options, ...more }),
    inputs: () => shapes.map((each, at) => tf.randomNormal(each, { seed: 9 + at }).mul(1.5)),
    /** The output, its mask, and the gradients of the inputs and the weights. */
    step(layer, inputs) {
      using tape = new tf.GradientTape();
      for (const x of inputs) tape.watch(x);
      const result = tape.record(() =>
        layer.forwardMasked(isMerge ? inputs : inputs[0], { training: true, mask }),
      );
      const loss = tape.record(() => result.output.cast("float32").sin().sum());
      return { ...result, gradients: tape.gradient(loss, [...inputs, ...layer.trainableVariables]) };
    },
  };
});
