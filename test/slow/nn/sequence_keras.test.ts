import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as tf from "../../../mod.ts";
import { leavesOf } from "../../../src/tensor/structure.ts";
import { asFitDoes } from "../../nn/cases.ts";
import { ROOT, scratch } from "../../support/process.ts";
import { hasPython, runPython } from "../../support/shared.ts";
import { CASES } from "./sequence_cases.ts";

const plain = (x) =>
  JSON.parse(JSON.stringify(x.toArray(), (_, v) => (typeof v === "bigint" ? Number(v) : v)));

function inputsOf({ inputs, values }) {
  if (!values) return inputs.map((shape, seed) => tf.randomNormal(shape, { seed }));
  return values.map((x) => tf.tensor(x, x.flat(9).every(Number.isInteger) ? { dtype: "int64" } : {}));
}

/** The job for Keras, and our results: eagerly, and compiled with the batch and the time unknown. */
function runHere(each) {
  using layer = each.make();
  return tf.tidy(() => {
    const inputs = inputsOf(each);
    if (each.adapt) layer.adapt(each.adapt);
    const hasGradients = !each.values || layer instanceof tf.nn.Sequential;
    const run = (...inputs) => {
      if (!hasGradients) return [each.run(layer, ...inputs)];
      const floats = inputs.filter((x) => x.dtype === "float32");
      using tape = new tf.GradientTape();
      tape.watch(floats);
      const outputs = tape.record(() => leavesOf(each.run(layer, ...inputs)));
      const loss = tape.record(() => outputs.map((y) => y.sin().sum()).reduce((a, b) => a.add(b)));
      const sources = [...floats, ...layer.weights];
      return [...outputs, ...tape.gradient(loss, sources).map((g, i) => g ?? tf.zerosLike(sources[i]))];
    };
    run(...inputs);
    for (const [seed, weight] of layer.weights.entries())
      weight.assign(tf.randomNormal(weight.shape, { seed: seed + 9 }).mul(0.5));
    const free = (size, axis, { length }) => (axis === 0 || (axis === 1 && length > 2) ? null : size);
    using compiled = tf.compile((...inputs) => asFitDoes(() => run(...inputs)), {
      signature: inputs.map(({ dtype, shape }) => ({ dtype, shape: shape.map(free) })),
    });
    const { keras, call, adapt } = each;
    return {
      job: {
        keras,
        call,
        adapt,
        hasGradients,
        inputs: inputs.map((x) => [plain(x), x.dtype]),
        weights: layer.weights.map(plain),
      },
      results: [run, compiled].map((f) => f(...inputs).map(plain)),
    };
  });
}

function agree(ours, theirs) {
  if (Array.isArray(theirs))
    return ours?.length === theirs.length && theirs.every((item, i) => agree(ours[i], item));
  return (
    ours === theirs || (typeof ours === "number" && Math.abs(ours - theirs) <= 1e-4 * (1 + Math.abs(theirs)))
  );
}

test.skipIf(!hasPython)(
  "recurrent, attention and text layers give Keras's outputs and gradients",
  () => {
    const problems = [];
    const done = CASES.flatMap((each) => {
      try {
        return [runHere(each)];
      } catch (error) {
        problems.push(`${each.keras}: ${error.message}`);
        return [];
      }
    });
    using dir = scratch();
    writeFileSync(dir.file("cases.json"), JSON.stringify(done.map(({ job }) => job)));
    const script = readFileSync(join(ROOT, "test/slow/nn/sequence_keras.py"), "utf8");
    for (const [i, theirs] of JSON.parse(runPython(script, [dir.file("cases.json")])).entries()) {
      const { job, results } = done[i];
      const mode = results.findIndex((ours) => !agree(ours, theirs));
      if (mode < 0) continue;
      const at = Array.isArray(theirs) ? theirs.findIndex((item, k) => !agree(results[mode][k], item)) : -1;
      const values = [results[mode][at], at < 0 ? theirs : theirs[at]].map((x) =>
        JSON.stringify(x)?.slice(0, 300),
      );
      problems.push(`${job.keras}, ${["eager", "compiled"][mode]}, result ${at}: ${values.join(" is not ")}`);
    }
    expect(problems).toEqual([]);
  },
  600_000,
);
