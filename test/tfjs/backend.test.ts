import { describe, expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import * as tf from "../../mod.ts";
import { fromTfjs, toTfjs } from "../../src/tfjs/mod.ts";
import { settledMemory } from "../support/memory.ts";
import { ROOT, runFile, scratch } from "../support/process.ts";
import * as js from "./tfjs.ts";

describe("the backend", () => {
  test("is selected, and has every kernel of the cpu backend", () => {
    const kernelsOf = (backend) => js.getKernelsForBackend(backend).map(({ kernelName }) => kernelName);
    expect(js.getBackend()).toBe("tensorflow");
    expect(kernelsOf("cpu")).toHaveLength(172);
    expect(kernelsOf("tensorflow")).toEqual(expect.arrayContaining(kernelsOf("cpu")));
  });

  const LOAD_OURS = `await import(${JSON.stringify(pathToFileURL(join(ROOT, "src/tfjs/mod.ts")).href)});`;
  const LOAD_CORE = 'const js = require("@tensorflow/tfjs-core");';
  for (const [order, lines] of Object.entries({
    before: [LOAD_CORE, LOAD_OURS],
    after: [LOAD_OURS, LOAD_CORE],
  })) {
    test(`is the only import needed, if tfjs-core loads ${order} it`, () => {
      using dir = scratch();
      writeFileSync(
        dir.file("main.mjs"),
        `import { createRequire } from "node:module";
        const require = createRequire(${JSON.stringify(join(ROOT, "mod.ts"))});
        ${lines.join("\n")}
        const dilated = js.depthwiseConv2d(js.ones([0, 3, 3, 1]), js.ones([2, 2, 1, 1]), 1, "same", "NHWC", 2);
        console.log(js.getBackend(), js.abs(-2).toString().at(-1), dilated.shape.join());`,
      );
      const { stdout, stderr } = runFile(dir.file("main.mjs"));
      expect(stdout || stderr).toBe("tensorflow 2 0,3,3,1\n");
    });
  }

  test("looks like tfjs-node's to a library that asks", () => {
    const { binding, isUsingGpuDevice } = js.backend();
    expect([binding.TF_Version, binding.isUsingGpuDevice()]).toEqual([tf.version(), isUsingGpuDevice]);
  });

  test("takes tensors from another backend, and gives them back", async () => {
    await js.setBackend("cpu");
    const x = js.tensor([1, 2]);
    await js.setBackend("tensorflow");
    const doubled = x.add(x);
    await js.setBackend("cpu");
    const tripled = doubled.add(x);
    await js.setBackend("tensorflow");
    expect(tripled.arraySync()).toEqual([3, 6]);
    js.dispose([x, doubled, tripled]);
  });

  test("frees what tidy frees, even when a kernel fails", () => {
    const counts = () => [js.memory().numTensors, js.backend().numDataIds(), tf.memory()];
    settledMemory();
    const before = counts();
    js.tidy(() => {
      const x = js.ones([1, 4, 4, 2]).mul(2);
      js.grad((x) => js.avgPool(x, 2, 1, 1).reshape([-1]).softmax().max())(x).dataSync();
      js.complex(x, x).abs().unstack();
      expect(() => js.gatherND(x, js.tensor([[9]], [1, 1], "int32")).dataSync()).toThrow(/GatherNd/);
    });
    expect(counts()).toEqual(before);
  });

  test("is out of sight of this package's tidy and gradients", () => {
    const kept = tf.tidy(() => ({ read: js.tensor([1, 2]).square() }).read.dataId);
    expect([...js.backend().readSync(kept)]).toEqual([1, 4]);
    const slope = tf.grad((x) => fromTfjs(toTfjs(x).square()).mul(x).sum())(tf.tensor([3]));
    expect(slope.toArray()).toEqual([9]);
  });
});

describe("tensors that pass between the APIs", () => {
  test("share their memory", () => {
    using x = tf.zeros([1024]).add(1);
    const before = settledMemory();
    const theirs = toTfjs(x);
    using back = fromTfjs(theirs);
    expect(tf.memory()).toEqual(before);
    theirs.dispose();
    expect(back.sum().item()).toBe(1024);
  });

  test("outlive the tensor that they came from", () => {
    const ours = tf.tensor([1, 2]);
    const theirs = toTfjs(ours);
    ours.dispose();
    using back = fromTfjs(theirs.reshape([2, 1]));
    theirs.dispose();
    expect(back.toArray()).toEqual([[1], [2]]);
  });

  test("keep TensorFlow.js's dtypes, and narrow the others", () => {
    for (const x of [
      js.tensor(["é", ""]),
      js.tensor([true]),
      js.tensor([7], [1], "int32"),
      js.complex([1], [2]),
    ]) {
      const again = toTfjs(fromTfjs(x));
      expect([again.dtype, again.arraySync()]).toEqual([x.dtype, x.arraySync()]);
    }
    const narrowed = ["int64", "uint8", "float64"].map((dtype) => toTfjs(tf.tensor(3).cast(dtype)).dtype);
    expect(narrowed).toEqual(["int32", "int32", "float32"]);
  });

  test("are refused if they are disposed, or of the other API", () => {
    const gone = js.scalar(1);
    gone.dispose();
    expect(() => fromTfjs(gone)).toThrow("Cannot run fromTfjs: the tensor is disposed");
    expect(() => fromTfjs(tf.tensor(1))).toThrow("expected a TensorFlow.js tensor");
    expect(() => toTfjs(js.scalar(1))).toThrow("expected a Tensor or a Variable");
  });
});
