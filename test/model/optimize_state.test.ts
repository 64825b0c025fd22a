import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as tf from "../../mod.ts";
import { scratch } from "../support/process.ts";
import {
  expectError,
  hasPython,
  hasShared,
  mapValues,
  readJson,
  runPython,
  SHARED,
} from "../support/shared.ts";

const MODELS = `
import sys, tensorflow as tf
DenseHashTable, MutableHashTable = tf.lookup.experimental.DenseHashTable, tf.lookup.experimental.MutableHashTable
v1, raw = tf.compat.v1, tf.raw_ops

def save(name, table, fn=lambda table, x: table.lookup(x), spec=tf.TensorSpec([None], tf.string)):
    root = tf.Module()
    root.table = table
    root.f = tf.function(lambda x: {"y": fn(table, x)}, input_signature=[spec])
    tf.saved_model.save(root, f"{sys.argv[1]}/{name}", signatures=root.f)

def filled(table, keys, values):
    table.insert(keys, values)
    table.remove(keys[-1:])
    return table

def save_v1(name, build):
    with v1.Session(graph=tf.Graph()) as session:
        x = v1.placeholder(tf.string, [None])
        y, init = build(x)
        builder = v1.saved_model.Builder(f"{sys.argv[1]}/{name}")
        signature = v1.saved_model.predict_signature_def({"x": x}, {"y": y})
        builder.add_meta_graph_and_variables(session, ["serve"], {"serving_default": signature}, main_op=tf.group(init))
        builder.save()

words, values = tf.constant(["a", "b", "gone"]), tf.constant([1., 2., 3.])
rows = tf.stack([values, -values], 1)
dense = lambda default=-1.: DenseHashTable(tf.string, tf.float32, default, "", "$", initial_num_buckets=8)
save("dense", filled(dense(), words, values))
save("dense_rows", filled(dense([0., 0.]), words, rows))
save("dense_empty", dense())
pairs = DenseHashTable(tf.int64, tf.float32, -1., [0, 0], [-1, -1], initial_num_buckets=8)
save("dense_pairs", filled(pairs, tf.constant([[0, 1], [-1, 0], [5, 5]], tf.int64), values), spec=tf.TensorSpec([None, 2], tf.int64))
save("dense_in_loop", filled(dense(), words, values), lambda table, x: tf.map_fn(table.lookup, x, fn_output_signature=tf.float32))
save("mutable", filled(MutableHashTable(tf.string, tf.float32, -1.), words, values))
save("mutable_rows", filled(MutableHashTable(tf.string, tf.float32, [0., 0.]), words, rows))
save("inserts", MutableHashTable(tf.string, tf.float32, -1., name="seen"), lambda table, x: (table.insert(x, tf.ones(tf.shape(x))), table.size())[1])

def own_table(_, x):
    table = raw.HashTableV2(key_dtype=tf.string, value_dtype=tf.float32, shared_name="own")
    raw.LookupTableImportV2(table_handle=table, keys=["a", "b"], values=[1., 2.])
    return raw.LookupTableFindV2(table_handle=table, keys=x, default_value=-1.)
save("fills_itself", None, own_table)

def made_in_loop(x):
    make = lambda: raw.MutableDenseHashTableV2(empty_key="", deleted_key="$", value_dtype=tf.float32, shared_name="inner", initial_num_buckets=8)
    find = lambda word: tf.reshape(raw.LookupTableFindV2(table_handle=make(), keys=[word], default_value=-1.), [])
    init = raw.LookupTableInsertV2(table_handle=make(), keys=["a", "b"], values=[1., 2.])
    return tf.function(lambda x: tf.map_fn(find, x, fn_output_signature=tf.float32))(x), init
save_v1("made_in_loop", made_in_loop)

def by_reference(x):
    table = raw.HashTable(key_dtype=tf.string, value_dtype=tf.float32)
    return raw.LookupTableFind(table_handle=table, keys=x, default_value=-1.), raw.InitializeTable(table_handle=table, keys=["a", "b"], values=[1., 2.])
save_v1("by_reference", by_reference)

def variable_in_function(x):
    make = lambda: raw.VarHandleOp(dtype=tf.float32, shape=[3], shared_name="inner")
    read = tf.function(lambda: raw.ReadVariableOp(resource=make(), dtype=tf.float32))
    return read(), raw.AssignVariableOp(resource=make(), value=[2., -1., 1.])
save_v1("variable_in_function", variable_in_function)

def queue_in_function(x):
    make = tf.function(lambda: raw.FIFOQueueV2(component_types=[tf.string], shared_name="pending"))
    return raw.QueueSizeV2(handle=make()), raw.QueueEnqueueV2(handle=make(), components=["a"])
save_v1("queue", queue_in_function)
`;

const WORDS = ["b", "gone", "a"];
const ROWS = [
  [2, -2],
  [0, 0],
  [1, -1],
];
const EXPECTED = {
  dense: [2, -1, 1],
  dense_rows: ROWS,
  dense_empty: [-1, -1, -1],
  dense_pairs: [2, -1, 1],
  dense_in_loop: [2, -1, 1],
  mutable: [2, -1, 1],
  mutable_rows: ROWS,
  fills_itself: [2, -1, 1],
  made_in_loop: [2, -1, 1],
  by_reference: [2, -1, 1],
  variable_in_function: [2, -1, 1],
};

/** What a graph gives once it is written and loaded again. The second run finds its tables filled. */
function outputsOf(graph, inputs) {
  using dir = scratch();
  writeFileSync(dir.file("graph.pb"), graph.toBytes());
  using model = tf.loadModel(dir.file("graph.pb"));
  const run = () => tf.tidy(() => mapValues({ ...model.run(inputs) }, (y) => y.cast("float64").toArray()));
  const first = run();
  expect(run()).toEqual(first);
  return first;
}

describe.skipIf(!hasPython)("freezing a model's state", () => {
  let dir: ReturnType<typeof scratch>;
  beforeAll(() => {
    dir = scratch();
    runPython(MODELS, [dir.file("")]);
  }, 120_000);
  afterAll(() => dir[Symbol.dispose]());

  for (const [name, y] of Object.entries(EXPECTED)) {
    test(`${name} is stored in the graph`, () => {
      const x =
        name === "dense_pairs"
          ? [
              [-1, 0],
              [5, 5],
              [0, 1],
            ]
          : WORDS;
      using model = tf.loadModel(dir.file(name));
      using frozen = tf.optimize.freeze(model);
      using optimized = tf.optimize.grappler(frozen);
      for (const graph of [frozen, optimized]) expect(outputsOf(graph, { x })).toEqual({ y });
      if (name === "by_reference") return;
      // Asking for the variables moves the state out of the session.
      model.variables;
      using moved = tf.optimize.freeze(model);
      expect(outputsOf(moved, { x })).toEqual({ y });
    });
  }

  test("what cannot be stored is refused by name", () => {
    const freeze = (name) => () => tf.optimize.freeze(dir.file(name));
    expectError(freeze("inserts"), "FAILED_PRECONDITION", /changes the table ".+", with LookupTableInsertV2/);
    expectError(
      freeze("queue"),
      "FAILED_PRECONDITION",
      /FIFOQueueV2 "pending" is filled when the model loads/,
    );
  });
});

describe.skipIf(!hasShared)("freezing other people's exports", () => {
  for (const name of [
    "frozen_table",
    "table_in_function",
    "hub1_variables",
    "gpu_pinned",
    "unused_asset_missing",
  ]) {
    test(name, () => {
      const { path, inputs, outputs } = readJson("fixtures/exports", name, "expected.json");
      using frozen = tf.optimize.freeze(join(SHARED, "fixtures/exports", name, path));
      expect(outputsOf(frozen, inputs)).toEqual(outputs);
    });
  }
});
