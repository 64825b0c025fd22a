import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { runScript } from "../support/process.ts";

const t = tf.tensor;
const jit = (f) => tf.compile(f, { xla: true });

describe.skipIf(!tf.buildInfo().xla)("with XLA", () => {
  test("results and Variables are as without it, on and off the JS thread", async () => {
    using v = new tf.Variable(1);
    using f = jit((x) => {
      v.assignAdd(x.sum());
      return x.square().sum().add(v);
    });
    expect(f(t([1, 2])).item()).toBe(9);
    expect((await f.runAsync(t([1, 2]))).item()).toBe(12);
    expect(v.read().item()).toBe(7);
  });

  const power = (x) =>
    tf.whileLoop(
      (i) => i.less(3),
      (i, y) => [i.add(1), y.mul(x)],
      [t(0), t(1)],
      { maxIterations: 3 },
    )[1];
  const cases = {
    arithmetic: [(x) => x.mul(x).mul(x), 8, 12],
    cond: [
      (x) =>
        tf.cond(
          x.greater(0),
          () => x.square(),
          () => x.mul(3),
        ),
      4,
      4,
    ],
    whileLoop: [power, 8, 12],
    scan: [(x) => tf.scan((carry, y) => [carry.mul(y), carry], x, t([2, 3]))[0], 12, 6],
  };
  for (const [name, [f, value, slope]] of Object.entries(cases)) {
    test(`${name} runs`, () => expect(jit(f)(t(2)).item()).toBe(value));
    test(`${name} has a gradient through it`, () => expect(tf.grad(jit(f))(t(2)).item()).toBe(slope));
    test(`${name} has a gradient inside it`, () => expect(jit(tf.grad(f))(t(2)).item()).toBe(slope));
  }

  test("an op that XLA lacks is named", () => {
    expect(() => jit((x) => tf.ops.StringToNumber(tf.ops.AsString(x)))(t(1))).toThrow("AsString");
  });

  test("nothing is written to stderr", () => {
    const { stdout, stderr } = runScript(
      "console.log(tf.compile((x) => x.mul(2), { xla: true })(tf.tensor(2)).item());",
    );
    expect([stdout, stderr]).toEqual(["4\n", ""]);
  });

  test("configureXla gives the previous settings, and a refused call changes none", () => {
    const changed = { autoJit: true, cpuGlobalJit: true, lazyCompilation: false, constantFolding: false };
    const previous = tf.configureXla(changed);
    try {
      expect(() => tf.configureXla({ autoJit: false, minClusterSize: -1 })).toThrow("minClusterSize");
      expect(() => tf.configureXla({ autoJit: "yes" })).toThrow("autoJit");
      expect(tf.configureXla()).toEqual(changed);
    } finally {
      tf.configureXla(previous);
    }
    expect(tf.configureXla()).toEqual(previous);
  });
});
