import { expect, test } from "bun:test";
import { differencesFromPython, sample as t } from "../../support/python_calls.ts";
import { hasPython } from "../../support/shared.ts";

const ints = (...values) => t([values.length], "int32", values);
const int = (value) => t([], "int32", [value]);
const each = (values, calls) => values.flatMap(calls);
const EXPLICIT = [
  [0, 0],
  [1, 0],
  [1, 1],
  [0, 0],
];

const nn = () => [
  ...each(["SAME", "VALID"], (padding) => [
    ["nn.conv1d", [t([2, 9, 2]), t([3, 2, 3]), 2, padding], { dilations: 2 }],
    ["nn.conv1d", [t([2, 2, 9]), t([2, 2, 3]), [2], padding], { dataFormat: "NCW" }],
    ["nn.conv2d", [t([2, 7, 8, 2]), t([2, 3, 2, 3]), [2, 3], padding], { dilations: [3, 2] }],
    ["nn.conv2d", [t([2, 3, 5, 4, 2]), t([2, 2, 2, 1]), 1, padding]],
    ["nn.conv2d", [t([1, 2, 5, 6]), t([2, 2, 2, 3]), [1, 1, 2, 1], padding], { dataFormat: "NCHW" }],
    [
      "nn.conv3d",
      [t([1, 4, 5, 5, 1]), t([2, 2, 2, 1, 2]), [1, 1, 1, 1, 1], padding],
      { dilations: [1, 2, 1, 2, 1] },
    ],
    ["nn.convolution", [t([1, 7, 2]), t([2, 2, 2])], { padding, dilations: [3] }],
    ["nn.depthwiseConv2d", [t([1, 6, 7, 2]), t([2, 3, 2, 2]), [1, 1, 1, 1], padding], { dilations: [3, 2] }],
    ["nn.separableConv2d", [t([1, 6, 7, 2]), t([2, 2, 2, 2]), t([1, 1, 4, 3]), [1, 2, 2, 1], padding]],
    ["nn.conv1dTranspose", [t([1, 2, 4]), t([2, 3, 2]), ints(1, 3, 8), 2], { padding, dataFormat: "NCW" }],
    ["nn.conv3dTranspose", [t([1, 2, 2, 2, 2]), t([2, 2, 2, 1, 2]), [1, 4, 4, 4, 1], 2], { padding }],
    ["nn.maxPool", [t([1, 2, 5, 6]), [2, 3], 2, padding], { dataFormat: "NCHW" }],
    ["nn.avgPool1d", [t([1, 2, 7]), 3, 2, padding], { dataFormat: "NCW" }],
    ["nn.maxPool3d", [t([1, 3, 4, 5, 2]), 2, [1, 2, 2], padding]],
    ["nn.maxPoolWithArgmax", [t([2, 5, 4, 2]), 2, 2, padding], { includeBatchInIndex: true }],
    ["nn.erosion2d", [t([1, 6, 6, 2]), t([2, 2, 2]), [1, 2, 1, 1], padding, "NHWC", [1, 1, 2, 1]]],
  ]),
  ["nn.conv2d", [t([1, 4, 4, 2]), t([2, 2, 2, 3]), 2, EXPLICIT]],
  ["nn.depthwiseConv2d", [t([1, 5, 5, 2]), t([2, 2, 2, 1]), [1, 1, 1, 1], EXPLICIT], { dilations: [2, 2] }],
  ["nn.conv2dTranspose", [t([1, 2, 3, 2]), t([2, 2, 3, 2]), [1, 4, 4, 3], 2], { padding: EXPLICIT }],
  ["nn.conv2dTranspose", [t([1, 3, 3, 2]), t([2, 3, 3, 2]), ints(1, 5, 6, 3), 2], { dilations: 2 }],
  ["nn.maxPool2d", [t([1, 4, 4, 2]), 2, 2, EXPLICIT]],
  ["nn.pool", [t([1, 7, 6, 2]), [2, 2], "MAX"], { dilations: [3, 2] }],
  ["nn.biasAdd", [t([2, 3, 4]), t([3])], { dataFormat: "NCW" }],
  ["nn.logSoftmax", [t([2, 3, 4])], { axis: 1 }],
  ["nn.moments", [t([2, 3, 4], "float16"), [0, -1]]],
  ["nn.batchNormalization", [t([2, 3]), t([3]), t([3]), null, t([3]), 0.1]],
  ["nn.localResponseNormalization", [t([1, 2, 2, 6])], { depthRadius: 2, beta: 0.75 }],
  ["nn.softmaxCrossEntropyWithLogits", [t([2, 3, 4]), t([2, 3, 4])], { axis: 1 }],
  ["nn.softmaxCrossEntropyWithLogits", [t([3]), t([3])]],
  ["nn.sparseSoftmaxCrossEntropyWithLogits", [t([2, 1], "int64", [2, 0]), t([2, 1, 3])]],
  ["nn.sigmoidCrossEntropyWithLogits", [], { labels: t([3]), logits: t([3], "float32", [0, -90, 90]) }],
  ["nn.weightedCrossEntropyWithLogits", [t([2, 3]), t([2, 3]), t([3])]],
  [
    "nn.embeddingLookup",
    [[t([3, 2]), t([2, 2]), t([2, 2])], t([2, 2], "int64", [6, 0, 3, 2])],
    { maxNorm: 0.5 },
  ],
  ["nn.ctcLoss", [t([2, 2], "int32", [1, 1, 2, 0]), t([5, 2, 3]), ints(2, 1), ints(5, 3)]],
  ["nn.ctcLoss", [t([2, 2], "int32", [0, 2, 0, 0]), t([5, 2, 3]), ints(2, 0), ints(5, 3)], { blankIndex: 1 }],
];

const image = () => [
  ...each(
    ["bilinear", "nearest", "bicubic", "area", "lanczos3", "lanczos5", "gaussian", "mitchellcubic"],
    (method) => [
      ["image.resize", [t([7, 9, 2]), ints(3, 11)], { method, antialias: true }],
      ["image.resize", [t([1, 7, 9, 1], "uint8"), [5, 5]], { method, preserveAspectRatio: true }],
      ["image.resizeWithPad", [t([7, 3, 1]), int(5), 6], { method }],
    ],
  ),
  ...each(["uint8", "int16", "float16", "float32"], (dtype) => [
    ["image.adjustBrightness", [t([2, 2, 3], dtype), 0.6]],
    ["image.adjustGamma", [t([2, 2, 3], dtype)], { gamma: 0.5, gain: 2 }],
    ["image.rgbToGrayscale", [t([2, 3, 3], dtype)]],
    ["image.perImageStandardization", [t([2, 2, 2, 3], dtype)]],
    ["image.psnr", [t([2, 3, 3, 1], dtype), t([3, 3, 1], dtype), dtype.includes("int") ? 255 : 1]],
    ...each(["uint8", "uint16", "int32", "int64", "float64"], (to) => [
      ["image.convertImageDtype", [t([2, 3], dtype), to], { saturate: true }],
    ]),
  ]),
  ...each(["uint8", "float32"], (dtype) => [
    ["image.adjustContrast", [t([2, 2, 2, 3], dtype), 3]],
    ["image.adjustHue", [t([2, 2, 3], dtype), -0.3]],
    ["image.adjustSaturation", [t([2, 2, 3], dtype), 1.7]],
    [
      "image.ssim",
      [t([2, 6, 7, 2], dtype), t([2, 6, 7, 2], dtype), dtype === "uint8" ? 255 : 1],
      { filterSize: 4, returnIndexMap: true },
    ],
  ]),
  ...each([-1, 0, 1, 2, 7], (k) => [
    ["image.rot90", [t([2, 3, 1])], { k: int(k) }],
    ["image.rot90", [t([2, 2, 3, 1])], { k }],
    ["image.statelessRandomFlipUpDown", [t([2, 2, 1]), [k, 3]]],
    ["image.statelessRandomFlipLeftRight", [t([4, 2, 2, 1]), ints(k, 3)]],
    ["image.statelessRandomCrop", [t([5, 6, 2]), ints(2, 3, 2), [k, 1]]],
  ]),
  ["image.centralCrop", [t([10, 7, 1]), 0.8]],
  ["image.centralCrop", [t([10, 7, 1]), t([], "float32", [0.6])]],
  ["image.resizeWithCropOrPad", [t([2, 6, 2, 1]), 3, int(5)]],
  ["image.flipLeftRight", [t([0, 2, 2, 3])]],
  ["image.rgbToYuv", [t([3], "float64")]],
  ["image.rgbToHsv", [t([2, 2, 3])]],
  ["image.grayscaleToRgb", [t([2, 1])]],
  ["image.sobelEdges", [t([1, 3, 4, 2], "float64")]],
  ["image.imageGradients", [t([1, 3, 1, 2])]],
  ["image.totalVariation", [t([2, 3, 4, 2])]],
  ["image.cropAndResize", [t([1, 5, 5, 1]), t([2, 4]), [0, 0], [2, 3]]],
  ["image.extractPatches", [t([1, 5, 5, 2]), [1, 2, 2, 1], [1, 2, 1, 1], [1, 1, 2, 1], "SAME"]],
];

const signal = () => [
  ...each([1, 2, 3, 4], (type) => [
    ["signal.dct", [t([2, 5], "float64")], { type, n: 7 }],
    ["signal.idct", [t([6])], { type, n: 3, norm: type > 1 ? "ortho" : null }],
  ]),
  ...each([1, 2, 5, 8], (length) => [
    ["signal.hannWindow", [int(length)]],
    ["signal.hammingWindow", [length], { periodic: false, dtype: "float64" }],
    ["signal.kaiserWindow", [length], { beta: 3 }],
    ["signal.rfft", [t([2, 5], "float64")], { fftLength: [length + 1] }],
    ["signal.irfft", [t([2, 3], "complex64")], { fftLength: ints(length) }],
    ["signal.frame", [t([2, 7, 2]), length, 2], { axis: 1 }],
    ["signal.frame", [t([7]), int(length), int(3)], { padEnd: true, padValue: 5 }],
    ["signal.overlapAndAdd", [t([2, 3, length]), 3]],
    ["signal.stft", [t([2, 11]), int(length + 2), 3], { padEnd: true }],
    ["signal.inverseStft", [t([2, 3, 3], "complex64"), length + 1, 2], { fftLength: 4 }],
  ]),
  ["signal.stft", [t([3]), 8, 2]],
  ["signal.rfft2d", [t([2, 3, 5])], { fftLength: [4, 4] }],
  ["signal.irfft2d", [t([3, 4], "complex128")]],
  ["signal.ifftshift", [t([3, 5, 4])], { axes: [-2, 0] }],
  [
    "signal.linearToMelWeightMatrix",
    [],
    { numMelBins: 128, numSpectrogramBins: 513, sampleRate: 16000, lowerEdgeHertz: 0, upperEdgeHertz: 8000 },
  ],
  ["signal.mfccsFromLogMelSpectrograms", [t([2, 1, 5])]],
];

test.skipIf(!hasPython)(
  "nn, image and signal give Python's results and gradients, with their rarer options",
  () => {
    expect(differencesFromPython([...nn(), ...image(), ...signal()])).toEqual([]);
  },
  240_000,
);
