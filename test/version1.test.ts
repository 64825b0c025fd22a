// What the first release stored still opens. test/nn/released.test.ts resumes its checkpoint.
import { expect, test } from "bun:test";
import { join } from "node:path";
import * as tf from "../mod.ts";
import { ROOT } from "./support/process.ts";

const stored = (name) => join(ROOT, "test/fixtures/version1", name);

test("a SavedModel has its signatures, its asset and its variables under their paths", () => {
  using model = tf.loadModel(stored("model"));
  using predicted = model.run({ x: [[1, 10]] });
  expect(predicted.y.toArray()).toEqual([[33]]);
  using greeted = model.run({}, { signature: "greet" });
  expect([greeted.text.item(), greeted.calls.item()]).toEqual(["hello", 6]);
  const values = [...model.namedVariables()].map(([path, variable]) => [path, variable.toArray()]);
  expect(Object.fromEntries(values)).toEqual({
    "net/layers/0/kernel": [[2], [3]],
    "net/layers/0/bias": [1],
    calls: 6,
  });
});

for (const compression of ["none", "gzip", "zlib"]) {
  test(`records with the compression ${compression} are read`, () => {
    const examples = [...tf.readRecords(stored(`${compression}.tfrecord`))].map(tf.decodeExample);
    expect(examples.map(({ id, weights }) => [...id, ...weights])).toEqual([
      [1n, 0.5, 2],
      [2n, 0.5, 2],
    ]);
  });
}
