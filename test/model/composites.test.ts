import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { scratch } from "../support/process.ts";
import { expectError } from "../support/shared.ts";

const inputs = {
  r: { kind: "ragged", dtype: "float32", shape: [null, null] },
  s: { kind: "sparse", dtype: "float32", shape: [null, 3] },
};
const ragged = () => tf.RaggedTensor.fromRowSplits([1, 2, 3], [0, 2, 3]);
const sparse = () => new tf.SparseTensor([[1, 0]], [4], [2, 3]);

function load() {
  using dir = scratch();
  const fn = ({ r, s }) => ({
    twice: r.withFlatValues(r.flatValues.mul(2)),
    thrice: s.withValues(s.values.mul(3)),
    total: r.flatValues.sum(),
  });
  tf.saveModel(dir.file("model"), { signatures: { serving_default: { fn, inputs } } });
  return tf.loadModel(dir.file("model"));
}

describe("a model with sparse and ragged tensors", () => {
  test("takes and gives them whole, in its session and out of it", async () => {
    using model = load();
    for (const _ of [0, 1]) {
      for (const run of [model.run, model.runAsync]) {
        using outputs = await run.call(model, { r: ragged(), s: sparse() });
        expect(outputs.twice.toArray()).toEqual([[2, 4], [6]]);
        expect([...outputs.thrice.toTensor().data()]).toEqual([0, 0, 0, 12, 0, 0]);
      }
      model.variables;
    }
  });

  test("lists their parts, and takes those too", () => {
    using model = load();
    const parts = {
      "s.indices": [[0, 1]],
      "s.values": [5],
      "s.dense_shape": [1, 3],
      "r.0": [1],
      "r.1": [0, 1],
    };
    expect(Object.keys(model.signatures.serving_default.inputs).sort()).toEqual(Object.keys(parts).sort());
    const outputs = model.run(parts, { outputs: ["thrice"] });
    expect(Object.keys(outputs)).toEqual(["thrice.indices", "thrice.values", "thrice.dense_shape"]);
    expect(outputs["thrice.values"].toArray()).toEqual([15]);
    outputs[Symbol.dispose]();
    expect(outputs.thrice.disposed).toBe(true);
  });

  test("is differentiated by their values", () => {
    using model = load();
    const loss = (values) => {
      const r = tf.RaggedTensor.fromRowSplits(values, [0, 2, 3]);
      return model.run({ r, s: sparse() }).twice.flatValues.sum();
    };
    expect(tf.grad(loss)([1, 2, 3]).toArray()).toEqual([2, 2, 2]);
  });

  test("refuses one of another kind or shape", () => {
    using model = load();
    expectError(() => model.run({ r: sparse(), s: sparse() }), "INVALID_ARGUMENT", /must be ragged float32/);
    const wide = new tf.SparseTensor([[1, 0]], [4], [2, 4]);
    expectError(
      () => model.run({ r: ragged(), s: wide }),
      "INVALID_ARGUMENT",
      /must be sparse float32 \[\?, 3\]/,
    );
  });
});
