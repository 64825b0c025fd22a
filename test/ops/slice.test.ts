import { expect, test } from "bun:test";
import fc from "fast-check";
import * as tf from "../../mod.ts";

const cube = () => tf.ops.Range(0, 24, 1).reshape([2, 3, 4]);

test("slices, indices, ellipses and new axes mean what they do in Python", () => {
  for (const [spec, shape, values] of [
    ["1:, ::-1, ..., None, -1", [1, 3, 1], [23, 19, 15]],
    ["-1, -1, -1", [], [23]],
    ["0, 1,", [4], [4, 5, 6, 7]],
    ["..., 0", [2, 3], [0, 4, 8, 12, 16, 20]],
    ["None, 1, None:1, +1 : 3", [1, 1, 2], [13, 14]],
    ["0, 0, -99999999999999999999:99999999999999999999:2", [2], [0, 2]],
    ["0, 0, ::-99999999999999999999", [1], [3]],
    ["5:", [0, 3, 4], []],
  ]) {
    const part = cube().slice(spec);
    expect([spec, part.shape, [...part.data()]]).toEqual([spec, shape, values]);
  }
  expect(tf.tensor(7).slice("...").toArray()).toBe(7);
  expect(tf.tensor("a").slice("None").toArray()).toEqual(["a"]);
});

test("any start, stop and step select what Python's would", () => {
  const bound = fc.option(fc.integer({ min: -8, max: 8 }));
  const steps = fc.constantFrom(-3, -2, -1, 1, 2, 3);
  const property = fc.property(fc.nat(5), bound, bound, steps, (size, start, stop, step) => {
    const [low, high] = step > 0 ? [0, size] : [-1, size - 1];
    const clamp = (at, absent) =>
      at === null ? absent : Math.max(low, Math.min(at < 0 ? at + size : at, high));
    const end = clamp(stop, step > 0 ? high : low);
    const expected = [];
    for (let i = clamp(start, step > 0 ? low : high); (end - i) * step > 0; i += step) expected.push(i);
    expect(
      tf.ops
        .Range(0, size, 1)
        .slice(`${start ?? ""}:${stop ?? ""}:${step}`)
        .toArray(),
    ).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a wrong slice says what is wrong", () => {
  for (const [spec, message] of [
    ["::0", 'the step of "::0" is zero'],
    ["..., 0, ...", 'more than one "..."'],
    ["0, 0, 0, 0", "it indexes 4 axes, but shape [2, 3, 4] has 3"],
    ["..., -5", "index -5 is outside axis 2 of shape [2, 3, 4]"],
    ["None, 2", "index 2 is outside axis 0"],
    ["1.5", '"1.5" is not an entry'],
    ["1:2:3:4", "is not an entry"],
    ["0,,1", "is not an entry"],
    ["", "is not an entry"],
    ["None,".repeat(100), "more than 30 entries"],
    [[0, 1], "Pass a string"],
  ]) {
    expect(() => cube().slice(spec)).toThrow(message);
  }
});
