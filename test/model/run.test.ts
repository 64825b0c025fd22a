import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";
import { scratch } from "../support/process.ts";
import { expectError, hasShared } from "../support/shared.ts";
import {
  constant,
  dense,
  entry,
  fixture,
  node,
  placeholder,
  scalar,
  scaling,
  type,
  writeModel,
} from "./models.ts";

function load(definition) {
  using dir = scratch();
  return tf.loadSavedModel(writeModel(dir.path, definition));
}

describe("inputs", () => {
  test("a missing, extra or misshapen one shows the signature", () => {
    using model = load(scaling(2, [-1, 2]));
    const refused = (inputs, problem) => {
      const { message } = expectError(() => model.run(inputs), "INVALID_ARGUMENT", problem);
      expect(message).toContain("serving_default(x: float32 [?, 2]) -> (y: float32 [?, 2])");
    };
    refused({}, /input "x" is missing/);
    refused({ x: [[1, 2]], extra: 1 }, /no input "extra"/);
    refused({ X: [[1, 2]] }, /Did you mean "x"/);
    refused({ x: [[1, 2, 3]] }, /has shape \[1, 3\], and must have \[\?, 2\]/);
    refused({ x: [1, 2] }, /has shape \[2\]/);
    refused({ x: [[1, 2], [3]] }, /row \[1\] has 1 element/);
    refused({ x: [["a", "b"]] }, /input "x"/);
    refused({ x: tf.tensor([[1, 2]], { dtype: "int32" }) }, /int32, and must be float32/);
    refused([[1, 2]], /must be an object/);
  });

  test("a flat typed array takes the only shape that the signature allows", () => {
    using model = load(scaling(2, [-1, 2]));
    expect(model.run({ x: Uint8Array.of(1, 2, 3, 4) }).y.toArray()).toEqual([
      [2, 4],
      [6, 8],
    ]);
    expect(model.run({ x: [] }).y.shape).toEqual([0, 2]);
    expectError(() => model.run({ x: new Float32Array(3) }), "INVALID_ARGUMENT", /does not fit/);
    using open = load(scaling(2, [-1, -1]));
    expectError(() => open.run({ x: new Float32Array(4) }), "INVALID_ARGUMENT", /several ways/);
  });

  test("one with a default may be left out", () => {
    const withDefault = `${type("dtype")} attr { key: "shape" value { shape {} } }`;
    using model = load({
      nodes: [
        placeholder("a"),
        constant("ten", 10),
        node("b", "PlaceholderWithDefault", ["ten"], withDefault),
        node("sum", "AddV2", ["a", "b"]),
      ],
      signature: [
        entry("inputs", "a", dense("a:0", [])),
        entry("inputs", "b", dense("b:0", [])),
        entry("defaults", "a", scalar(1)),
        entry("outputs", "sum", dense("sum:0", [])),
      ],
    });
    expect(model.signatures.serving_default.inputs.b).toEqual({
      dtype: "float32",
      shape: [],
      optional: true,
    });
    const sums = [{}, { a: 2 }, { b: 20 }, { a: 2, b: 20 }, { b: undefined }].map((inputs) =>
      model.run(inputs).sum.item(),
    );
    expect(sums).toEqual([11, 12, 21, 22, 11]);
  });

  test("sparse and composite tensors go by their parts", () => {
    const sparse =
      'dtype: DT_FLOAT coo_sparse { values_tensor_name: "v:0" indices_tensor_name: "i:0" dense_shape_tensor_name: "s:0" }';
    const composite = `composite_tensor { components { ${dense("v:0", [-1])} } components { ${dense("s:0", [-1], "DT_INT64")} } }`;
    using model = load({
      nodes: [placeholder("v"), placeholder("i", "DT_INT64"), placeholder("s", "DT_INT64")],
      signature: [entry("inputs", "x", sparse), entry("outputs", "y", composite)],
    });
    using outputs = model.run({ "x.values": [5], "x.indices": [[0, 1]], "x.dense_shape": [1, 2] });
    expect([outputs["y.0"].toArray(), outputs["y.1"].toArray()]).toEqual([[5], [1n, 2n]]);
    expectError(() => model.run({ x: [[0, 5]] }), "INVALID_ARGUMENT", /Name its parts: "x.indices"/);
  });
});

describe("ownership", () => {
  test("runs that succeed or fail leave no tensor behind", async () => {
    using model = load(scaling(2));
    const before = settledMemory().tensors;
    for (const outputs of [model.run({ x: [1] }), await model.runAsync({ x: [1] })])
      outputs[Symbol.dispose]();
    tf.tidy(() => void model.run({ x: [1] }));
    expect(() => model.run({ x: [1], z: 1 })).toThrow();
    expect(tf.memory().tensors).toBeLessThanOrEqual(before);
  });

  test("disposing lets runs in flight end, and refuses new ones", async () => {
    const model = load(scaling(2));
    const x = tf.tensor([4]);
    const runs = [model.runAsync({ x }), model.runAsync({ x: [5] })];
    x.dispose();
    model.dispose();
    model.dispose();
    expect((await Promise.all(runs)).map(({ y }) => y.item())).toEqual([8, 10]);
    expectError(() => model.run({ x: [1] }), "FAILED_PRECONDITION", /Model: it has been disposed/);
  });

  test("runAsync rejects, and never throws", async () => {
    using model = load(scaling(2));
    const reason = new Error("stop");
    await expect(model.runAsync({ x: [1] }, { signal: AbortSignal.abort(reason) })).rejects.toBe(reason);
    await expect(model.runAsync({})).rejects.toThrow(/missing/);
    await expect(model.runAsync({ x: [1] }, { timeout: -1 })).rejects.toThrow(/timeout/);
    expect((await model.runAsync({ x: [1] }, { timeout: 60_000 })).y.item()).toBe(2);
  });
});

describe.skipIf(!hasShared)("exported models", () => {
  test("plain values take each input's dtype, and outputs go by name", () => {
    using model = tf.loadSavedModel(fixture("many_outputs"));
    const inputs = { x: [[1, 2, 3]], ids: [7], label: new TextEncoder().encode("ab") };
    using outputs = model.run(inputs, { outputs: ["upper", "next_id"] });
    expect(Object.entries(outputs).map(([name, value]) => [name, value.toArray()])).toEqual([
      ["upper", ["AB"]],
      ["next_id", [8n]],
    ]);
    expectError(() => model.run({ ...inputs, ids: [1.5] }), "INVALID_ARGUMENT", /input "ids"/);
    expectError(() => model.run(inputs, { outputs: ["uper"] }), "INVALID_ARGUMENT", /Did you mean "upper"/);
  });

  test("a signature that is not there, or not named, lists the choices", () => {
    using model = tf.loadSavedModel(fixture("rust_regression_train"));
    expectError(() => model.run({}), "INVALID_ARGUMENT", /"b", "train", "w"$/);
    expectError(() => model.run({}, { signature: "trian" }), "NOT_FOUND", /Did you mean "train"/);
  });

  test("two loads keep their own state", () => {
    using first = tf.loadSavedModel(fixture("counter"));
    using second = tf.loadSavedModel(fixture("counter"));
    const read = (model) => model.run({}, { signature: "read" }).count.item();
    const start = read(first);
    first.run({ by: 5 });
    expect([read(first), read(second)]).toEqual([start + 5n, start]);
  });
});
