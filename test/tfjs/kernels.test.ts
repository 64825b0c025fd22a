// What TensorFlow.js's own specs, in test/slow/tfjs, do not try.
import { expect, test } from "bun:test";
import "../../src/tfjs/mod.ts";
import * as js from "./tfjs.ts";

const noise = (...shape) => js.randomUniform(shape, -1, 1, "float32", shape.join("").length + shape[0]);
const ints = (values) => js.tensor(values, undefined, "int32");

function resultsOn(backend, compute) {
  js.setBackend(backend);
  try {
    return js.tidy(() => [compute()].flat().map((x) => [x.dtype, x.shape, [...x.dataSync()]]));
  } finally {
    js.setBackend("tensorflow");
  }
}

const CASES = {
  "a broadcast over seven axes": () => noise(2, 1, 2, 1, 2, 1, 2).add(noise(1, 2, 1, 2, 1, 2, 1)),
  "an integer over zero": () => js.floorDiv(ints([7, -7, 1]), ints([2, 2, 0])),
  "a search among other dtypes": () => js.searchSorted(ints([1, 2, 3]), js.tensor([1.5, 4])),
  "an einsum of two dtypes": () => js.einsum("ij,jk->ik", js.ones([2, 2]), js.eye(2).toInt()).toFloat(),
  "segments past the last": () => js.unsortedSegmentSum(noise(4), ints([0, 5, -1, 1]), 2),
  "soft suppression": () =>
    Object.values(js.image.nonMaxSuppressionWithScore(noise(30, 4), noise(30), 20, 0.2, 0.1, 0.5)),
  "a dilated depthwise convolution": () =>
    js.depthwiseConv2d(noise(1, 6, 6, 2), noise(2, 2, 2, 2), 1, "same", "NHWC", 2),
  "a batch norm that is large enough to fuse": () =>
    js.batchNorm(noise(2, 64, 64, 16), noise(16), noise(16).add(2), noise(16).neg(), noise(16).abs()),
  "a pointwise convolution that is large enough to fuse": () =>
    js.fused.conv2d({
      x: noise(2, 64, 64, 2),
      filter: noise(1, 1, 2, 16),
      bias: noise(16),
      strides: 1,
      pad: "same",
      activation: "relu6",
    }),
  "a convolution with the channels first": () =>
    js.grads((x, filter) => js.conv2d(x, filter, 2, 1, "NCHW").square())([
      noise(1, 2, 5, 5),
      noise(3, 3, 2, 2),
    ]),
};

for (const [name, compute] of Object.entries(CASES)) {
  test(`${name} is as on the cpu backend`, () => {
    const [actual, expected] = [resultsOn("tensorflow", compute), resultsOn("cpu", compute)];
    expect(actual.map((each) => each.slice(0, 2))).toEqual(expected.map((each) => each.slice(0, 2)));
    const errors = expected.flatMap(([, , values], i) =>
      values.map((value, at) => Math.abs(value - actual[i][2][at])),
    );
    expect(errors.reduce((a, b) => Math.max(a, b))).toBeLessThan(1e-4);
  });
}

test("gradients reach the windows that rounding up adds", () => {
  const x = js.range(0, 9).reshape([1, 3, 3, 1]);
  const slopeOf = (f) => [...js.grad(f)(x).dataSync()];
  expect(slopeOf((x) => js.maxPool(x, 2, 2, 0, "ceil"))).toEqual([0, 0, 0, 0, 1, 1, 0, 1, 1]);
  expect(slopeOf((x) => js.avgPool(x, 2, 2, 0, "ceil").mul(4))).toEqual([1, 1, 2, 1, 1, 2, 2, 2, 4]);
  const filter = js.ones([2, 2, 1, 1]);
  expect(slopeOf((x) => js.conv2d(x, filter, 2, 0, "NHWC", 1, "ceil"))).toEqual(new Array(9).fill(1));
});

test("row splits on which TensorFlow would abort are an error", () => {
  const splits = [ints([77, 62, -1])];
  expect(() => js.raggedTensorToTensor(ints([-1, 1]), [1, 2, 3], 0, splits, ["ROW_SPLITS"])).toThrow(/split/);
});

test("a filter that fits nowhere has a gradient of zeros", () => {
  const slope = js.grad((filter) => js.conv2d(js.ones([1, 4, 1, 1]), filter, 2, "valid"))(
    js.ones([1, 2, 1, 1]),
  );
  expect([...slope.dataSync()]).toEqual([0, 0]);
});

test("more axes than TensorFlow has are an error", () => {
  expect(() => js.ones(new Array(300).fill(1)).neg()).toThrow("300 dimensions");
  expect(() => js.ones([1]).reshape(new Array(300).fill(1)).neg()).toThrow(/dimensions/);
});
