import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { decode, encode } from "../../meta/protos/mod.ts";
import * as tf from "../../mod.ts";
import { quantizeWeights } from "../../src/graphdef/passes/mod.ts";
import { freeze } from "../../src/model/optimize/freeze.ts";
import { hasShared, SHARED } from "../support/shared.ts";

const MODEL = join(SHARED, "fixtures/models/mnist_cnn");
const readIdx = (name, header) =>
  gunzipSync(readFileSync(join(SHARED, "fixtures/data/mnist", name))).subarray(header);
const sizeOf = (def) => encode("GraphDef", def).length;

function frozenCnn() {
  using graph = freeze(MODEL);
  return decode("GraphDef", graph.toBytes());
}

function accuracy(def) {
  const { inputs, outputs } = tf.inspectSavedModel(MODEL).signatures.serving_default;
  const labels = readIdx("t10k-labels-idx1-ubyte.gz", 8);
  const pixels = Float32Array.from(readIdx("t10k-images-idx3-ubyte.gz", 16)).map((pixel) => pixel / 255);
  using graph = tf.Graph.from(encode("GraphDef", def));
  using session = new tf.Session(graph);
  const guesses = Array.from({ length: 10 }, (_, batch) =>
    tf.tidy(() => {
      const images = tf.tensor(pixels.subarray(batch * 784_000, (batch + 1) * 784_000), {
        shape: [1000, 28, 28, 1],
      });
      const scores = session.run(Object.keys(outputs)[0], { [Object.keys(inputs)[0]]: images });
      return tf.ops.ArgMax(scores, 1).toArray();
    }),
  ).flat();
  return guesses.filter((guess, i) => Number(guess) === labels[i]).length / labels.length;
}

describe.skipIf(!hasShared)("the MNIST CNN", () => {
  test("quantizes to a third of its size, and loses under a point", () => {
    const def = frozenCnn();
    const small = quantizeWeights(def);
    expect(sizeOf(small)).toBeLessThanOrEqual(sizeOf(def) / 3);
    expect(accuracy(small)).toBeGreaterThan(accuracy(def) - 0.01);
  }, 60_000);
});
