// The assertions that guard compiled functions and loaded graphs: where they go, and what they leave working.
import { describe, expect, test } from "bun:test";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

const { ops } = tf;
const refuses = (action, pattern) => expectError(action, "INVALID_ARGUMENT", pattern);
const step = { strides: [1, 1, 1, 1], padding: "SAME" };
const ints = (values) => tf.tensor(values, { dtype: "int32" });
const anyFloats = { dtype: "float32", shape: null };
const NEGATIVE_AXIS = /Transpose: perm has the value.*-1.*Count its axes from 0/;

const assertionsIn = (graph) => graph.operations().filter(({ type }) => type === "Assert").length;
const fromText = (text) => tf.Graph.from(new TextEncoder().encode(text));
const type = (key, value) => `attr { key: "${key}" value { type: ${value} } }`;
const FLOAT = type("T", "DT_FLOAT");
const placeholder = (name, dtype, more = "") =>
  `node { name: "${name}" op: "Placeholder" ${type("dtype", dtype)} ${more} }`;
const shape = (...sizes) => `{ ${sizes.map((size) => `dim { size: ${size} }`).join(" ")} }`;
const constant = (name, dtype, sizes, values) =>
  `node { name: "${name}" op: "Const" ${type("dtype", dtype)}
    attr { key: "value" value { tensor { dtype: ${dtype} tensor_shape ${shape(...sizes)} ${values} } } } }`;
const conv = (name, input) =>
  `node { name: "${name}" op: "Conv2D" input: ["${input}", "w"] ${FLOAT}
    attr { key: "strides" value { list { i: [1, 1, 1, 1] } } } attr { key: "padding" value { s: "SAME" } } }`;
const FILTER = constant("w", "DT_FLOAT", [1, 1, 1, 1], "float_val: 2");

describe("in a compiled function", () => {
  test("an assertion's message is the eager one", () => {
    using run = tf.compile((x) => ops.Conv2D(x, [[[[2]]]], step), { signature: [anyFloats] });
    refuses(() => run([[[1, 2]]]), /Conv2D: input has shape \[1, 1, 2\], and must have rank 4/);
    expect(run([[[[3]]]]).toArray()).toEqual([[[[6]]]]);
  });

  test("attrs on which a shape function would abort are refused", () => {
    const traced = (body) => () => tf.compile(body)(tf.ones([3, 2]));
    refuses(
      traced((x) => ops.GatherV2(x, [0, 2], 0, { batch_dims: 20 })),
      /the 20 axes of batch_dims/,
    );
    refuses(
      traced(() => ops.ResourceGather(new tf.Variable([1]), [0], { dtype: "float32", batch_dims: 3 })),
      /the 3 axes of batch_dims/,
    );
    refuses(
      traced((x) => ops.XlaCallModule([x], { version: 1, module: "b", Sout: [[2]], Tout: [] })),
      /Tout has 0 values/,
    );
  });

  test("gradients and XLA work through an assertion", () => {
    const body = (x, perm) =>
      ops
        .Transpose(x, perm)
        .mul([[1], [2]])
        .sum();
    for (const xla of [false, true]) {
      using run = tf.compile(body, { xla });
      expect(run(tf.tensor([[3, 4]]), ints([1, 0])).item()).toBe(11);
      expect(
        tf
          .grad((x) => run(x, ints([1, 0])))(tf.tensor([[3, 4]]))
          .toArray(),
      ).toEqual([[1, 2]]);
      expect(() => run(tf.tensor([[3, 4]]), ints([-7, 0]))).toThrow(tf.TensorFlowError);
    }
    using convolve = tf.compile((x) => ops.Conv2D(x, [[[[2]]]], step), { xla: true, signature: [anyFloats] });
    expect(convolve([[[[3]]]]).item()).toBe(6);
  });

  test("a function that calls it, a branch and an export keep the assertion", () => {
    using inner = tf.compile((x, perm) => ops.Transpose(x, perm));
    using outer = tf.compile((x, perm) =>
      tf.cond(
        x.sum().greater(0),
        () => inner(x, perm),
        () => x,
      ),
    );
    refuses(() => outer(tf.ones([2, 2]), ints([-1, 0])), NEGATIVE_AXIS);
    expect(outer(tf.zeros([2, 2]), ints([-1, 0])).shape).toEqual([2, 2]);

    const folder = mkdtempSync(join(tmpdir(), "tfi-guards-"));
    try {
      const inputs = { x: anyFloats, perm: { dtype: "int32", shape: [2] } };
      tf.saveModel(join(folder, "m"), {
        signatures: { serving_default: { inputs, fn: ({ x, perm }) => ({ y: ops.Transpose(x, perm) }) } },
      });
      using model = tf.loadSavedModel(join(folder, "m"));
      expect(model.run({ x: [[1, 2]], perm: [1, 0] }).y.toArray()).toEqual([[1], [2]]);
      refuses(() => model.run({ x: [[1, 2]], perm: [-1, 0] }), NEGATIVE_AXIS);
    } finally {
      rmSync(folder, { recursive: true });
    }
  });

  test("an op that always aborts is an error only if it runs", () => {
    using run = tf.compile((x) =>
      tf.cond(
        x.greater(0),
        () => {
          ops.Abort();
          return x;
        },
        () => x.neg(),
      ),
    );
    expect(run(tf.tensor(-1)).item()).toBe(1);
    refuses(() => run(tf.tensor(1)), /would end the process/);
  });

  test("a sparse matrix is checked by what it holds", () => {
    using factor = tf.compile((x, order) =>
      ops.SparseMatrixNNZ(
        ops.SparseMatrixSparseCholesky(ops.DenseToCSRSparseMatrix(x, ops.Where(x)), order, {
          type: "float32",
        }),
      ),
    );
    const x = tf.tensor([2, 1, 1, 2], { shape: [2, 2] });
    expect(factor(x, ints([1, 0])).item()).toBe(3);
    for (const order of [
      [1, 1],
      [0, 2],
      [-1, 0],
    ])
      refuses(() => factor(x, ints(order)), /each index below 2 once/);
  });

  test("a Pad beside a fused convolution gives the eager result", () => {
    const convolve = (x, sizes) =>
      ops.BiasAdd(
        ops.Conv2D(x, tf.ones([1, 1, ...sizes]), { ...step, padding: "VALID" }),
        tf.ones([sizes[1]]),
      );
    // biome-ignore format: a pair for each axis.
    const widen = (x) => ops.Pad(x, [[0, 0], [0, 0], [0, 0], [0, 2]]);
    const block = (x) => {
      const beside = ops.Relu(ops.AddV2(convolve(ops.Square(x), [2, 4]), widen(ops.Abs(x))));
      return ops.ConcatV2([beside, ops.Relu(ops.AddV2(convolve(widen(x), [4, 2]), x))], 3);
    };
    using run = tf.compile(block);
    const x = tf.ones([1, 4, 4, 2]);
    expect(run(x).toArray()).toEqual(block(x).toArray());
    expect(
      tf
        .grad((x) => run(x).sum())(x)
        .toArray(),
    ).toEqual(
      tf
        .grad((x) => block(x).sum())(x)
        .toArray(),
    );
  });

  test("a table is exported only as what it holds", () => {
    const attrs = { key_dtype: "int64", value_dtype: "float32" };
    const wrong = (table) => ops.LookupTableExportV2(table, { Tkeys: "int64", Tvalues: "string" })[0];
    using table = ops.MutableHashTableV2(attrs);
    using captured = tf.compile(() => wrong(table));
    using own = tf.compile(() => wrong(ops.MutableHashTableV2(attrs)));
    for (const action of [() => wrong(table), captured, own]) refuses(action, /does not map int64 to string/);
  });
});

test("a network with any batch size needs no assertion", () => {
  using graph = new tf.Graph();
  graph.build(() => {
    const x = ops.Placeholder({ dtype: "float32", shape: [-1, -1, -1, 1] });
    const y = ops.Transpose(ops.Conv2D(x, [[[[2]]]], step), [0, 2, 1, 3]);
    ops.Conv2DBackpropInput([x.dim(0), x.dim(1), x.dim(2), 1], [[[[2]]]], y, step);
    ops.Conv2DBackpropFilter(x, [1, 1, 1, 1], y, step);
  });
  expect(assertionsIn(graph)).toBe(0);
  using again = tf.Graph.from(graph.toBytes());
  expect(again.operations().length).toBe(graph.operations().length);
});

describe("in an imported graph", () => {
  const chain = (more) =>
    `${placeholder("x", "DT_FLOAT", more)} ${FILTER} ${conv("a", "x")}
     node { name: "r" op: "Relu" input: "a" ${FLOAT} } ${conv("y", "r")}`;

  test("ranks are inferred, so that only what is unknown is asserted, and only once", () => {
    using known = fromText(chain(`attr { key: "shape" value { shape ${shape(-1, -1, -1, 1)} } }`));
    expect(assertionsIn(known)).toBe(0);
    using unknown = fromText(chain());
    using again = tf.Graph.from(unknown.toBytes());
    expect([unknown, again].map(assertionsIn)).toEqual([1, 1]);
    using session = new tf.Session(again);
    expect(session.run("y", { x: [[[[1]]]] }).item()).toBe(4);
    refuses(() => session.run("y", { x: [[[1]]] }), /must have rank 4/);
  });

  const transposed = (values) =>
    `${placeholder("x", "DT_FLOAT")} ${constant("perm", "DT_INT32", [2], `int_val: [${values}]`)}
     node { name: "y" op: "Transpose" input: ["x", "perm"] ${FLOAT} }`;

  test("a node that is sure to abort is refused by name", () => {
    refuses(() => fromText(transposed([-1, 0])), /Transpose node "y": perm has the value -1/);
  });

  test("a constant that inputMap replaces is no longer trusted", () => {
    using graph = new tf.Graph();
    const perm = graph.build(() => ops.Placeholder({ dtype: "int32", shape: [2], name: "order" }));
    graph.import(new TextEncoder().encode(transposed([1, 0])), { inputMap: { perm } });
    using session = new tf.Session(graph);
    expect(session.run("y", { x: [[1, 2]], order: [1, 0] }).shape).toEqual([2, 1]);
    refuses(() => session.run("y", { x: [[1, 2]], order: [-1, 0] }), NEGATIVE_AXIS);
  });

  test("the functions of its library are guarded", () => {
    using graph = fromText(`${placeholder("x", "DT_FLOAT")} ${placeholder("perm", "DT_INT32")}
      node { name: "y" op: "Turn" input: ["x", "perm"] }
      library { function {
        signature { name: "Turn" input_arg { name: "a" type: DT_FLOAT } input_arg { name: "p" type: DT_INT32 }
          output_arg { name: "b" type: DT_FLOAT } }
        node_def { name: "t" op: "Transpose" input: ["a", "p"] ${FLOAT} ${type("Tperm", "DT_INT32")} }
        ret { key: "b" value: "t:y:0" } } }`);
    using session = new tf.Session(graph);
    expect(session.run("y", { x: [[1, 2]], perm: [1, 0] }).shape).toEqual([2, 1]);
    refuses(() => session.run("y", { x: [[1, 2]], perm: [-1, 0] }), NEGATIVE_AXIS);
  });

  test("an assertion stays in its TF1 frame", () => {
    const enter = (name, dtype) =>
      `node { name: "in_${name}" op: "Enter" input: "${name}" ${type("T", dtype)}
        attr { key: "frame_name" value { s: "loop" } } }`;
    using graph = fromText(`${placeholder("x", "DT_FLOAT")} ${placeholder("perm", "DT_INT32")}
      ${enter("x", "DT_FLOAT")} ${enter("perm", "DT_INT32")}
      node { name: "t" op: "Transpose" input: ["in_x", "in_perm"] ${FLOAT} }
      node { name: "y" op: "Exit" input: "t" ${FLOAT} }`);
    using session = new tf.Session(graph);
    expect(session.run("y", { x: [[1, 2]], perm: [1, 0] }).shape).toEqual([2, 1]);
    refuses(() => session.run("y", { x: [[1, 2]], perm: [-1, 0] }), NEGATIVE_AXIS);
  });
});

test("a session's failed guard says no more than an eager call would", () => {
  using graph = new tf.Graph();
  graph.build(() => tf.ops.Transpose([[1, 2]], tf.placeholder("int32", { name: "perm" }), { name: "y" }));
  using session = new tf.Session(graph);
  expect(() => session.run("y", { perm: [-1, 0] })).toThrow(
    /^Cannot run the session: Transpose: .* the end$/,
  );
});
