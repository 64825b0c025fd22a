import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";
import { scratch } from "../support/process.ts";
import { expectError, hasShared, SHARED } from "../support/shared.ts";

const ones = (...shape) => tf.ops.Fill(shape, tf.tensor(1));
const convolve = (x, filter) => tf.ops.Conv2D(x, filter, { strides: [1, 1, 1, 1], padding: "VALID" });
const flopsIn = (profile, pattern) => profile.ops.find(({ op }) => pattern.test(op))?.flops;
const MATMUL_FLOPS = 2 * 4 * 5 * 6;
const CONV_FLOPS = 2 * (2 * 6 * 6 * 7) * (3 * 3 * 5);

function squaring() {
  const graph = new tf.Graph();
  graph.build(() => {
    const x = tf.ops.Placeholder({ dtype: "float32", shape: [null, null], name: "x" });
    tf.ops.MatMul(x, x, { name: "y" });
  });
  const session = new tf.Session(graph);
  graph.dispose();
  return session;
}

describe("eager work", () => {
  test("the FLOPs of a MatMul and a Conv2D equal the formula", () => {
    const [a, b, x, filter] = [ones(5, 4), ones(5, 6), ones(2, 8, 8, 5), ones(3, 3, 5, 7)];
    const profile = tf.profile(() => [tf.ops.MatMul(a, b, { transpose_a: true }), convolve(x, filter)]);
    expect(flopsIn(profile, /MatMul/)).toBe(MATMUL_FLOPS);
    expect(flopsIn(profile, /Conv2D/)).toBe(CONV_FLOPS);
    expect(profile.flops).toBe(MATMUL_FLOPS + CONV_FLOPS);
    expect(profile.result[0].shape).toEqual([4, 6]);
  });

  test("calls are summed by op and by shape, and freed tensors do not add to the peak", () => {
    const [small, large] = [ones(10), ones(1000)];
    settledMemory();
    const profile = tf.profile(() => {
      for (const x of [small, large, large]) tf.ops.Neg(x).dispose();
    });
    expect(profile.ops).toMatchObject([{ op: "Neg", calls: 3, bytes: 8040 }]);
    expect(profile.nodes.find(({ node }) => node === "Neg([1000])").calls).toBe(2);
    expect(profile.peakBytes).toBe(4000);
    expect(profile.opMs).toBeGreaterThan(0);
  });

  test("profiles nest, follow awaits, and end when their function fails", async () => {
    const x = ones(2);
    const outer = await tf.profile(async () => {
      await null;
      tf.ops.Neg(x);
      expect(() => tf.profile(() => tf.ops.MatMul(x, x))).toThrow(tf.TensorFlowError);
      await expect(tf.profile(() => Promise.reject(new Error("no")))).rejects.toThrow("no");
      return tf.profile(() => tf.ops.Abs(x));
    });
    tf.ops.Neg(x);
    expect(outer.events.map(({ op }) => op)).toEqual(["Neg", "Abs"]);
    expect(outer.result.events.map(({ op }) => op)).toEqual(["Abs"]);
  });

  test("guards still refuse what would abort, and a non-function is refused", () => {
    expect(() => tf.profile(() => convolve(ones(8, 8, 5), ones(3, 3, 5, 7)))).toThrow(tf.TensorFlowError);
    expectError(() => tf.profile(3), "INVALID_ARGUMENT", /not a function/);
  });
});

describe("compiled functions", () => {
  test("their nodes are timed, with the formula's FLOPs, and nothing leaks", () => {
    const [a, x] = [ones(5, 4), ones(2, 8, 8, 5)];
    const [b, filter] = [new tf.Variable(ones(5, 6)), new tf.Variable(ones(3, 3, 5, 7))];
    using compiled = tf.compile(function layer(a, x) {
      return [tf.ops.MatMul(a, b, { transpose_a: true }), convolve(x, filter)];
    });
    tf.tidy(() => void compiled(a, x));
    const before = settledMemory();
    const profile = tf.profile(() => tf.tidy(() => compiled(a, x)[0].data()[0]));
    expect(tf.memory()).toEqual(before);
    expect(profile.result).toBe(5);
    expect(flopsIn(profile, /MatMul/)).toBe(MATMUL_FLOPS);
    expect(flopsIn(profile, /Conv2D/)).toBe(CONV_FLOPS);
    expect(profile.nodes[0].source).toBe("layer");
  });

  test("assignments happen once, in loops too", () => {
    const count = new tf.Variable(0);
    using step = tf.compile((n) => {
      const body = (i) => {
        count.assignAdd(i.cast("float32"));
        return i.add(1);
      };
      tf.whileLoop((i) => tf.ops.Less(i, n), body, tf.tensor(0, { dtype: "int32" }));
    });
    const profile = tf.profile(() => step(tf.tensor(4, { dtype: "int32" })));
    expect(count.read().item()).toBe(6);
    expect(profile.ops.find(({ op }) => op === "While").calls).toBe(1);
  });

  test("an assignment that no result needs is timed, and happens once", () => {
    const total = new tf.Variable([1, 2]);
    using add = tf.compile((x) => void total.assignAdd(x));
    const { ops } = tf.profile(() => [1, 2].map((n) => add(tf.tensor([n, n]))));
    expect(total.read().toArray()).toEqual([4, 5]);
    expect(ops.find(({ op }) => op === "AssignAddVariableOp").calls).toBe(2);
  });

  test("seeded random numbers and gradients are those of an unprofiled run", () => {
    const w = new tf.Variable([1, 2]);
    const gradients = () => {
      using f = tf.compile(() => tf.ops.RandomUniform([2], { dtype: "float32", seed: 7 }).mul(w).sum());
      return [0, 1].map(() => {
        using tape = new tf.GradientTape();
        return tape.gradient(tape.record(f), w).toArray();
      });
    };
    expect(tf.profile(gradients).result).toEqual(gradients());
  });

  test("one with an effect outside runs once, and is timed as a whole", () => {
    using dir = scratch();
    using log = tf.compile(() => tf.ops.PrintV2("once", { output_stream: `file://${dir.file("log")}` }));
    const { ops } = tf.profile(() => log());
    expect(readFileSync(dir.file("log"), "utf8").trim()).toBe("once");
    expect(ops).toMatchObject([{ op: "CompiledFunction", calls: 1 }]);
  });
});

describe("sessions and models", () => {
  test("every run is seen, and the caller's own metadata still arrives", async () => {
    using session = squaring();
    const x = ones(8, 8);
    const prepared = session.prepare(["y"], ["x"]);
    let partitions = 0;
    const onMetadata = (metadata) => {
      partitions = metadata.partition_graphs.length;
    };
    const profile = await tf.profile(async () => {
      prepared.run([x]);
      prepared.run([x], { options: { output_partition_graphs: true }, onMetadata });
      return await session.runAsync("y", { x }, { timeout: 60_000 });
    });
    expect(profile.nodes).toMatchObject([{ node: "y", source: "session", calls: 3, flops: 3 * 2 * 8 ** 3 }]);
    expect(profile.peakBytes).toBeGreaterThanOrEqual(8 * 8 * 4);
    expect(profile.result.data()[0]).toBe(8);
    expect(partitions).toBe(1);
  });

  test.skipIf(!hasShared)("the CNN's slowest op is a convolution", () => {
    using model = tf.loadSavedModel(join(SHARED, "fixtures/models/mnist_cnn"));
    const [[name, { dtype, shape }]] = Object.entries(model.signatures.serving_default.inputs);
    using images = ones(512, ...shape.slice(1)).cast(dtype);
    const run = () => model.run({ [name]: images })[Symbol.dispose]();
    run();
    const profile = tf.profile(() => [1, 2, 3, 4, 5].forEach(run));
    expect(profile.ops[0].op).toMatch(/Conv2D/);
    expect(profile.ops[0].flops).toBeGreaterThan(profile.flops / 2);
  });
});

describe("output", () => {
  const name = 'a"\n\u001b[2J';
  const sample = () => tf.profile(() => tf.ops.Neg([1, 2], { name }));

  test("it prints as a table in which names cannot act on the terminal", () => {
    const profile = sample();
    expect(String(profile)).toMatch(/^1 op took .*\n\nCalls +Time +Share +Memory +FLOPs +Op\n +1 .* Neg\n/);
    expect(String(profile)).toContain('a"\\u000a\\u001b[2J');
    expect(inspect(profile)).toBe(String(profile));
  });

  test("it saves a Chrome trace with a slice for each op", () => {
    using dir = scratch();
    sample().save(dir.file("trace.json"));
    expect(JSON.parse(readFileSync(dir.file("trace.json"), "utf8")).traceEvents).toMatchObject([
      { ph: "M", name: "process_name", pid: 1, args: { name: "eager" } },
      { ph: "X", name: "Neg", pid: 1, ts: expect.any(Number), dur: expect.any(Number), args: { node: name } },
    ]);
  });
});

test("runAsync of a compiled function is one entry for each call", async () => {
  using compiled = tf.compile(function square(x) {
    return x.matMul(x);
  });
  using x = ones(3, 3);
  compiled(x).dispose();
  const profile = await tf.profile(() => Promise.all([compiled.runAsync(x), compiled.runAsync(x)]));
  expect(profile.nodes).toMatchObject([{ op: "CompiledFunction", node: "square", calls: 2, bytes: 72 }]);
  expect(profile.opMs).toBeGreaterThan(0);
  expect(profile.result.map((y) => y.toArray()[0][0])).toEqual([3, 3]);
  tf.dispose(profile.result);
});
