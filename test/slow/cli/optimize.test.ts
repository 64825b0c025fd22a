import { describe, expect, test } from "bun:test";
import { cpSync, existsSync, linkSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import * as tf from "../../../mod.ts";
import { scratch, tfi } from "../../support/process.ts";
import { hasShared, SHARED } from "../../support/shared.ts";

const CNN = join(SHARED, "fixtures/models/mnist_cnn");
const idx = (name, header) =>
  gunzipSync(readFileSync(join(SHARED, "fixtures/data/mnist", name))).subarray(header);

function accuracy(model) {
  const pixels = new Float32Array(idx("t10k-images-idx3-ubyte.gz", 16)).map((pixel) => pixel / 255);
  const labels = idx("t10k-labels-idx1-ubyte.gz", 8);
  const [input] = Object.keys(model.signatures.serving_default.inputs);
  let right = 0;
  for (let start = 0; start < labels.length; start += 500) {
    using outputs = model.run({ [input]: pixels.subarray(start * 784, (start + 500) * 784) });
    using guesses = tf.ops.ArgMax(Object.values(outputs)[0], 1);
    right += guesses.toArray().filter((guess, i) => Number(guess) === labels[start + i]).length;
  }
  return right / labels.length;
}

describe.skipIf(!hasShared)("tfi optimize", () => {
  test("quantized, the CNN is at most a third of the size and loses under one point", () => {
    using dir = scratch();
    const { stdout, stderr } = tfi(["optimize", CNN, "--out", dir.file("small.pb"), "--quantize", "--json"]);
    expect(stderr).toBe("");
    const { before, after, largestChange } = JSON.parse(stdout);
    expect(after.bytes).toBe(statSync(dir.file("small.pb")).size);
    expect(after.nodes).toBeLessThan(before.nodes);
    expect(after.latencyMs).toBeGreaterThan(0);
    expect(largestChange).toBeGreaterThan(0);
    using frozen = tf.optimize.freeze(CNN);
    expect(after.bytes).toBeLessThanOrEqual(frozen.toBytes().length / 3);
    using small = tf.loadGraphModel(dir.file("small.pb"));
    expect(accuracy(small)).toBeGreaterThan(0.9713 - 0.01);
  }, 120_000);

  test("it never writes over its input, by any name", () => {
    using dir = scratch();
    cpSync(CNN, dir.file("model"), { recursive: true });
    linkSync(dir.file("model/saved_model.pb"), dir.file("hard.pb"));
    symlinkSync(dir.file("model/saved_model.pb"), dir.file("soft.pb"));
    symlinkSync("model/variables/new.pb", dir.file("dangling.pb"));
    for (const out of ["hard.pb", "soft.pb", "dangling.pb", "model/new.pb"]) {
      const { status, stderr } = tfi(["optimize", dir.file("model"), "--out", dir.file(out)]);
      expect(stderr).toMatch(/part of the model/);
      expect(status).toBe(1);
    }
    expect(existsSync(dir.file("model/new.pb"))).toBe(false);
  }, 120_000);
});
