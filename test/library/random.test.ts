// The numbers here are those that Python's TensorFlow 2.19 gives for the same calls.
import { afterEach, describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { scratch } from "../support/process.ts";

const { random } = tf;

function expectNear(got, want) {
  expect(got.size).toBe(want.length);
  for (const [i, value] of [...got.data()].entries()) expect(value).toBeCloseTo(want[i], 5);
}

afterEach(() => tf.setRandomSeed(null));

describe("a seed", () => {
  test("gives Python's series, eagerly and compiled, and setRandomSeed starts it again", () => {
    const draw = () => random.normal([2], { seed: -1 });
    using compiled = tf.compile(draw);
    for (const f of [draw, compiled, draw, compiled]) {
      tf.setRandomSeed(5);
      expectNear(f(), [0.005853039, -0.9303612]);
      expectNear(f(), [-1.7295603, -1.6943148]);
    }
  });

  test("needs no global seed", () => {
    tf.setRandomSeed(null);
    expectNear(random.uniform([2], { seed: 1 }), [0.2390374, 0.9203995]);
    expectNear(random.uniform([2], { seed: 1 }), [0.3430498, 0.1896193]);
  });

  test("gives Python's numbers for each distribution", () => {
    tf.setRandomSeed(5);
    const seed = 2;
    expect(random.shuffle([1, 2, 3, 4], { seed }).toArray()).toEqual([4, 3, 1, 2]);
    expectNear(random.gamma([2], 2, { beta: 2, seed }), [2.0939913, 1.8061988]);
    expect(random.poisson([2], 9, { seed }).toArray()).toEqual([4, 9]);
    expect(random.categorical([[0, 0, 0]], 4, { seed }).toArray()).toEqual([[0n, 0n, 0n, 2n]]);
    expectNear(random.truncatedNormal([1], { seed }), [1.7571344]);
    expect(random.uniform([3], { maxval: 9, dtype: "int32", seed }).toArray()).toEqual([4, 1, 3]);
  });

  test("may be left to setRandomSeed", () => {
    const series = () => {
      tf.setRandomSeed(3);
      return [random.uniform([2]).toArray(), random.uniform([2]).toArray()];
    };
    const [first, second] = series();
    expect(first).not.toEqual(second);
    expect(series()).toEqual([first, second]);
  });

  test("chooses Threefry under XLA", () => {
    using draw = tf.compile(() => random.statelessUniform([2], [1, 2], { alg: "threefry" }), { xla: true });
    expectNear(draw(), [0.1464671, 0.5456582]);
  });

  test("of the wrong kind is refused", () => {
    expect(() => random.normal([1], { seed: [1, 2] })).toThrow(
      "tf.random.normal: the seed must be an integer",
    );
    expect(() => random.statelessNormal([1], 1)).toThrow("must be a pair of integers");
    expect(() => random.statelessNormal([1], [1, 2], { alg: "mt" })).toThrow('alg must be "philox"');
    expect(() => random.uniform([1], { dtype: "int32" })).toThrow("int32 needs a maxval");
  });
});

test("a Poisson rate of NaN is refused, eagerly and compiled", () => {
  using draw = tf.compile((rate) => random.statelessPoisson([1], [1, 2], rate));
  expect(() => random.poisson([1], NaN)).toThrow("the rates must be finite");
  expect(() => draw(tf.tensor(NaN))).toThrow("the rates must be finite");
});

describe("a Generator", () => {
  test("gives Python's numbers", () => {
    using generator = new random.Generator(1);
    expectNear(generator.normal([2]), [0.4384227, -0.5343984]);
    expect(generator.uniform([2], { minval: 1, maxval: 7, dtype: "int32" }).toArray()).toEqual([4, 6]);
    expectNear(generator.truncatedNormal([1]), [-0.7925308]);
    expectNear(generator.uniform([]), [0.8704672]);
    expect(generator.uniformFullInt([1]).item()).toBe(13221018172261337930n);
    expect(generator.binomial([2], 10, 0.5).toArray()).toEqual([5, 9]);
    expect(generator.makeSeeds().toArray()).toEqual([[-8961169453230393216n], [0n]]);
    expectNear(generator.split(2)[1].normal([1]), [0.7807563]);
    expect(generator.state.toArray()).toEqual([66561n, 0n, 0n]);
    generator.reset(-3);
    expect(generator.state.toArray()).toEqual([-3n, -1n, -1n]);
    generator.reset([4, 5]);
    expect(new random.Generator(generator.state).state.toArray()).toEqual([0n, 4n, 5n]);
  });

  test("moves on in a compiled function as it does eagerly", () => {
    const [a, b] = [new random.Generator(7), new random.Generator(7)];
    using draw = tf.compile((x) => a.normal([x.dim(0)]), {
      signature: [{ dtype: "float32", shape: [null] }],
    });
    for (const size of [2, 3]) expect(draw(tf.zeros([size])).toArray()).toEqual(b.normal([size]).toArray());
  });

  test("resumes from a checkpoint of the module that holds it, and is freed with it", () => {
    class Noise extends tf.nn.Module {
      generator = new random.Generator();
    }
    using folder = scratch();
    const noise = new Noise();
    const checkpoint = new tf.Checkpoint({ noise }, { directory: folder.file("saved") });
    checkpoint.save();
    const next = noise.generator.normal([3]).toArray();
    checkpoint.restore();
    expect(noise.generator.normal([3]).toArray()).toEqual(next);
    noise.dispose();
    expect(noise.generator.state.disposed).toBe(true);
  });
});
