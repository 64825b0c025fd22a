// Models that Python exports in each of its ways, and ours as Python loads them.
import { afterAll, describe, expect, test } from "bun:test";
import { join } from "node:path";
import * as tf from "../../../mod.ts";
import { ROOT, scratch } from "../../support/process.ts";
import { expectError, hasPython, runPython } from "../../support/shared.ts";

describe.skipIf(!hasPython)("from Python", () => {
  let dir = null;
  let printed = [];
  afterAll(() => dir?.[Symbol.dispose]());
  const load = (name) => tf.loadModel(dir.file(name));

  test("the models are exported", () => {
    dir = scratch();
    // AutoGraph reads a function's source, so the script runs as a file.
    const script = join(ROOT, "test/slow/model/python_exports.py");
    printed = JSON.parse(runPython(`import runpy; runpy.run_path(${JSON.stringify(script)})`, [dir.path]));
    expect(printed.length).toBe(1);
  }, 180_000);

  const runs = {
    main_op: [{ word: ["elm", "oak"] }, "id", [11n, 9n]],
    legacy_init_op: [{ word: ["elm", "oak"] }, "id", [11n, 9n]],
    no_init_op: [{ word: ["elm", "oak"] }, "id", [11n, 9n]],
    hub_partitioned: [{ x: [1, 1, 2, 2] }, "y", [1, 2, 6, 8]],
    pinned_function: [{ x: [1, 2] }, "y", [3, 6]],
  };
  for (const [name, [inputs, output, wanted]] of Object.entries(runs)) {
    test(`${name} runs, in its session and out of it`, () => {
      using model = load(name);
      expect(model.run(inputs)[output].toArray()).toEqual(wanted);
      model.variables;
      expect(model.run(inputs)[output].toArray()).toEqual(wanted);
    });
  }

  test("a Keras 3 model saved as a plain object has its weights", () => {
    using model = load("keras_lstm");
    for (const _ of [0, 1]) {
      const got = model.run({ ids: [[1, 2, 3]] }).y.data();
      for (const [i, wanted] of printed[0].entries()) expect(got[i]).toBeCloseTo(wanted, 5);
      model.variables;
    }
  });

  test("a table made inside a function keeps what was put in it, and two loads share nothing", () => {
    using model = load("inner_table");
    using other = load("inner_table");
    model.run({ key: [1], value: [42] }, { signature: "put" });
    expect(model.variables).toEqual([]);
    model.functions.put([2], [43]);
    expect(model.run({ key: [1, 2] }, { signature: "get" }).value.toArray()).toEqual([42n, 43n]);
    expect(other.functions.get([1, 2]).value.toArray()).toEqual([-1n, -1n]);
  });

  const ragged = () => tf.RaggedTensor.fromRowSplits([1, 2, 3], [0, 2, 3]);
  const sparse = () => new tf.SparseTensor([[1, 0]], [4], [2, 3]);
  const denseRows = (first) => [
    [0, 0, 0],
    [first, 0, 0],
  ];

  for (const name of ["hub", "hub_saved_again"]) {
    test(`the functions of ${name} take defaults and keywords`, () => {
      using model = load(name);
      const { scale, pick } = model.functions;
      const calls = [[], [5], [{ factor: 5 }], [{ negate: true }], [2, { shift: [1] }], [undefined, {}]];
      expect(calls.map((rest) => scale([3], ...rest).item())).toEqual([6, 15, 15, -6, 7, 6]);
      expect(scale({ x: [3] }).item()).toBe(6);
      expectError(() => scale([3], 7), "INVALID_ARGUMENT", /factor: 5/);
      const features = { a: [1], b: [2] };
      expect([pick(features).item(), pick(features, { training: false }).item()]).toEqual([1, 2]);
    });

    test(`the functions of ${name} have their tables, and take and give composites`, () => {
      using model = load(name);
      const { tokenize, count, weight, composites } = model.functions;
      expect(tokenize(["elm ash", "oak"]).toArray()).toEqual([[1n, 0n], [-1n]]);
      expect(count(["ash", "elm"]).toArray()).toEqual([7n, -1n]);
      expect(weight([3, 4]).toArray()).toEqual([0.5, -1]);
      const { r, s } = composites(ragged(), sparse());
      expect([r.toArray(), s.toTensor().toArray()]).toEqual([[[2, 4], [6]], denseRows(12)]);
    });
  }

  test("a saved gradient may use variables and tensors of the forward pass", () => {
    using model = load("hub");
    using x = tf.tensor([5, 7]);
    using tape = new tf.GradientTape();
    tape.watch(x);
    const y = tape.record(() => model.functions.clipped(x).sum());
    const [dx, dw] = tape.gradient(y, [x, model.variables[0]]);
    expect([y.item(), dx.toArray(), dw.toArray()]).toEqual([31, [500, 700], [20, 42]]);
  });

  test("signatures take and give composites", () => {
    using hub = load("hub");
    const { r, s } = hub.run({ r: ragged(), s: sparse() });
    expect([r.toArray(), s.toTensor().toArray()]).toEqual([[[2, 4], [6]], denseRows(12)]);
    using old = load("tf1_sparse");
    const outputs = old.run({ x: sparse() });
    expect([outputs.r.toArray(), outputs.y.toTensor().toArray()]).toEqual([[[], [4]], denseRows(8)]);
  });

  test("Python calls our signatures with composites", () => {
    const inputs = {
      r: { kind: "ragged", dtype: "float32", shape: [null, null] },
      s: { kind: "sparse", dtype: "float32", shape: [null, 3] },
    };
    const fn = ({ r, s }) => ({ r: r.withFlatValues(r.flatValues.mul(2)), s: s.withValues(s.values.mul(3)) });
    tf.saveModel(dir.file("ours"), { signatures: { serving_default: { fn, inputs } } });
    const source = `import sys, json, tensorflow as tf
model = tf.saved_model.load(sys.argv[1])
got = model.signatures["serving_default"](r=tf.ragged.constant([[1., 2], [3]]), s=tf.SparseTensor([[1, 0]], [4.], [2, 3]))
print(json.dumps([got["r"].to_list(), tf.sparse.to_dense(got["s"]).numpy().tolist()]))`;
    expect(JSON.parse(runPython(source, [dir.file("ours")]))).toEqual([[[2, 4], [6]], denseRows(12)]);
  }, 120_000);
});
