import * as tf from "../../mod.ts";

const rows = (dtype, ...shape) => ({ dtype, shape: [null, ...shape] });
const examples = { inputs: rows("string") };

function features(serialized) {
  const { dense_values } = tf.ops.ParseExampleV2(
    serialized,
    [],
    [],
    ["x", "n"],
    [],
    [tf.tensor([]), tf.tensor(0n)],
    {
      num_sparse: 0,
      sparse_types: [],
      ragged_value_types: [],
      ragged_split_types: [],
      dense_shapes: [[], []],
    },
  );
  return dense_values[0].add(dense_values[1].cast("float32"));
}

/** Writes a SavedModel whose default signature gives each row's sum times `scale`, and the rows in its run. */
export function writeModel(folder, scale = 1) {
  using count = new tf.Variable(0);
  const signature = (inputs, fn) => ({ inputs, fn });
  const signatures = {
    serving_default: signature({ x: rows("float32", null) }, ({ x }) => ({
      y: x.sum(1).mul(scale),
      rows: tf.fill([x.dim(0)], x.dim(0)),
    })),
    divide: signature({ a: rows("int64"), b: rows("int64") }, ({ a, b }) => ({ quotient: a.floorDiv(b) })),
    invert: signature({ v: rows("float32") }, ({ v }) => ({ inverse: tf.math.reciprocal(v) })),
    echo: signature({ s: rows("string") }, ({ s }) => ({ s: tf.identity(s), s_bytes: tf.identity(s) })),
    total: signature({ v: rows("float32") }, ({ v }) => ({ total: v.sum() })),
    positive: signature({ v: rows("float32") }, ({ v }) => ({ kept: tf.booleanMask(v, v.greater(0)) })),
    count: signature({ v: rows("float32") }, ({ v }) => {
      count.assignAdd(1);
      return { calls: v.add(count) };
    }),
    regress: signature(examples, ({ inputs }) => ({ outputs: features(inputs).expandDims(1) })),
    classify: signature(examples, ({ inputs }) => {
      const p = features(inputs);
      return {
        scores: tf.stack([p, p.neg()], { axis: 1 }),
        classes: tf.tile([["yes", "no"]], [inputs.dim(0), 1]),
      };
    }),
  };
  tf.saveModel(folder, { signatures, variables: { count } });
  return folder;
}
