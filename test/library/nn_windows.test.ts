// What Python cannot run on a CPU, checked against definitions.
import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

const { nn } = tf;
let drawn = 0;
const noise = (...shape) => tf.randomUniform(shape, { seed: ++drawn });

function expectClose(got, want) {
  expect(got.shape).toEqual(want.shape);
  expect(got.sub(want).abs().max().item()).toBeLessThan(1e-4);
}

/** The filters of an ungrouped convolution that does the same. */
function ungrouped(filters, groups) {
  const parts = filters.split(groups, -1);
  const column = (part, i) =>
    tf.concat(
      parts.map((_, j) => part.mul(i === j ? 1 : 0)),
      -2,
    );
  return tf.concat(parts.map(column), -1);
}

describe("convolutions", () => {
  test("in groups, they and their gradients are those of block-diagonal filters", () => {
    for (const [x, filters, strides] of [
      [noise(1, 5, 3), noise(2, 1, 6), 2],
      [noise(1, 5, 4, 6), noise(2, 2, 2, 3), [2, 1]],
      [noise(1, 3, 3, 3, 3), noise(2, 2, 2, 1, 3), 1],
    ]) {
      const run = (expand) => (w) => nn.convolution(x, expand(w), { strides, padding: "SAME", dilations: 2 });
      const [own, dense] = [run((w) => w), run((w) => ungrouped(w, 3))];
      expectClose(own(filters), dense(filters));
      expectClose(...[own, dense].map((f) => tf.grad((w) => f(w).sin().sum())(filters)));
    }
  });

  test("a transposed one is the gradient of the plain one, with any strides, dilations, groups and layout", () => {
    for (const [rank, shape, filters, options] of [
      [1, [2, 4, 9], noise(3, 2, 6), { dataFormat: "NCW", dilations: 2 }],
      [2, [2, 8, 7, 2], noise(2, 3, 2, 3), { dilations: [3, 2] }],
      [3, [1, 2, 5, 6, 5], noise(2, 2, 2, 2, 1), { dataFormat: "NCDHW", dilations: 2 }],
    ]) {
      for (const padding of ["SAME", "VALID"]) {
        const plain = (x) => nn[`conv${rank}d`](x, filters, 2, padding, options);
        const y = noise(...plain(noise(...shape)).shape);
        const want = tf.grad((x) => plain(x).mul(y).sum())(noise(...shape));
        expectClose(nn[`conv${rank}dTranspose`](y, filters, shape, 2, { ...options, padding }), want);
      }
    }
  });

  test("with only the batch unknown, the other sizes are known while tracing", () => {
    const shapes = [];
    const trace = (x) => {
      const y = nn.conv2d(x, noise(3, 3, 2, 4), 2, "SAME", { dilations: 2 });
      const up = (dilations) =>
        nn.conv2dTranspose(y, noise(3, 3, 2, 4), [x.dim(0), 9, 9, 2], 2, { dilations });
      const all = [
        y,
        up(1),
        up(2),
        tf.image.resizeWithPad(x, 4, 6),
        tf.image.centralCrop(x, 0.5),
        tf.image.randomFlipUpDown(x),
      ];
      shapes.push(...all.map((each) => each.shape.slice(1).join()));
      return all;
    };
    using compiled = tf.compile(trace, { signature: [{ dtype: "float32", shape: [null, 9, 9, 2] }] });
    compiled(noise(1, 9, 9, 2));
    expect(shapes.slice(0, 6)).toEqual(["5,5,4", "9,9,2", "9,9,2", "4,6,2", "5,5,2", "9,9,2"]);
  });

  test("an empty result has the right shape, with oneDNN too", () => {
    expect(nn.conv2d(noise(0, 4, 4, 2), noise(2, 2, 2, 3), 2, "SAME").shape).toEqual([0, 2, 2, 3]);
    expect(nn.conv1d(noise(1, 2, 1), noise(3, 1, 4), 1, "VALID").shape).toEqual([1, 0, 4]);
    expect(nn.depthwiseConv2d(noise(0, 4, 4, 2), noise(2, 2, 2, 3), 1, "VALID").shape).toEqual([0, 3, 3, 6]);
    expect(tf.image.ssim(noise(0, 11, 11, 1), noise(0, 11, 11, 1), 1).shape).toEqual([0]);
  });

  test("a mistake names the function", () => {
    const [x, filters] = [noise(1, 4, 4, 3), noise(2, 2, 2, 1)];
    expectError(() => nn.conv2d(x, filters, 1, "SAME"), "INVALID_ARGUMENT", /tf.nn.conv2d: .*3 channels/);
    expectError(
      () => nn.conv2dTranspose(x, filters, [1, 9, 9, 2], 2),
      "INVALID_ARGUMENT",
      /1, 5, 5, 1, not 1, 4, 4, 3/,
    );
    expectError(() => nn.ctcLoss([[7]], noise(3, 1, 3), [1], [3]), "INVALID_ARGUMENT", /tf.nn.ctcLoss: .*7/);
    expectError(() => nn.conv2d(x, filters, 0, "SAME"), "INVALID_ARGUMENT", /strides must be at least 1/);
    expectError(() => nn.maxPool2d(x, 2, 2, "same"), "INVALID_ARGUMENT", /tf.nn.maxPool2d: padding/);
  });
});

test("explicit padding never wins a max pool", () => {
  const padding = [
    [0, 0],
    [1, 1],
    [0, 0],
  ];
  expect([...nn.maxPool1d([[[-3], [-5]]], 2, 1, padding).data()]).toEqual([-3, -3, -5]);
});

test("a seeded augmentation gives a series that setRandomSeed repeats", () => {
  const image = noise(8, 8, 3);
  const augment = () =>
    ["randomBrightness", "randomHue"]
      .map((name) => tf.image[name](tf.image.randomCrop(image, [4, 4, 3], { seed: 1 }), 0.3, { seed: 2 }))
      .concat(
        ["randomContrast", "randomSaturation"].map((name) => tf.image[name](image, 0.5, 2, { seed: 3 })),
      )
      .map((x) => x.square().sum().item());
  const series = () => {
    tf.setRandomSeed(5);
    return [augment(), augment()];
  };
  const [first, second] = series();
  expect(first).not.toEqual(second);
  expect(series()).toEqual([first, second]);
  tf.setRandomSeed(null);
});
