import { describe, expect, test } from "bun:test";
import { Buffer } from "node:buffer";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";
import {
  constant,
  doubling,
  FLOAT,
  filesOf,
  floats,
  fusing,
  ints,
  node,
  placeholder,
  strings,
  text,
  weight,
} from "./tfjs_models.ts";

function run(files, inputs, options) {
  using model = tf.loadModel(files, options);
  return Object.fromEntries(Object.entries(model.run(inputs)).map(([name, y]) => [name, y.toArray()]));
}

describe("weights", () => {
  const read = (spec, dtype) =>
    run(filesOf([constant("w", dtype), node("y", "Identity", ["w"], { T: { type: dtype } })], [spec]), {}).y;
  const quantized = (data, quantization, dtype = "float32") => weight("w", data, { dtype, quantization });

  test("are restored from 8 bits, 16 bits and float16", () => {
    const range = { min: -1, scale: 0.5 };
    expect(read(quantized(Uint8Array.of(0, 255), { dtype: "uint8", ...range }), "DT_FLOAT")).toEqual([
      -1, 126.5,
    ]);
    expect(read(quantized(Uint16Array.of(1, 600), { dtype: "uint16", ...range }), "DT_FLOAT")).toEqual([
      -0.5, 299,
    ]);
    expect(read(quantized(Uint16Array.of(0x3e00, 0xc000), { dtype: "float16" }), "DT_FLOAT")).toEqual([
      1.5, -2,
    ]);
    expect(
      read(quantized(Uint8Array.of(3), { dtype: "uint8", min: 0, scale: 0.9 }, "int32"), "DT_INT32"),
    ).toEqual([3]);
  });

  test("take their node's dtype", () => {
    const narrow = weight("w", Int32Array.of(-2, 7), { dtype: "int32" });
    expect(read(narrow, "DT_INT64")).toEqual([-2n, 7n]);
    expect(read(floats("w", [0.5]), "DT_DOUBLE")).toEqual([0.5]);
    expect(read(weight("w", Uint8Array.of(0, 2), { dtype: "bool" }), "DT_BOOL")).toEqual([false, true]);
    expect(read(strings("w", ["", "né"]), "DT_STRING")).toEqual(["", "né"]);
  });

  test("that are missing, cut or mismatched name their file", () => {
    const { "b.bin": shard, ...others } = doubling();
    const load = (bytes) => () => tf.loadModel({ ...others, "b.bin": bytes });
    expectError(() => tf.loadModel(others), "NOT_FOUND", /b\.bin, which is missing/);
    expectError(load(shard.subarray(1)), "DATA_LOSS", /b\.bin is cut short.*"w"/);
    expectError(load(Buffer.concat([shard, shard])), "DATA_LOSS", /b\.bin does not match/);
    expectError(
      load(Buffer.from("version https://git-lfs.github.com/spec/v1")),
      "INVALID_ARGUMENT",
      /b\.bin.*LFS/,
    );
    expectError(
      () => tf.loadModel(filesOf([constant("w")], [floats("v", [1])])),
      "DATA_LOSS",
      /lacks the weight "w"/,
    );
    const cut = { ...doubling(), "model.json": doubling()["model.json"].subarray(0, 90) };
    expectError(() => tf.loadModel(cut), "DATA_LOSS", /model\.json: the file is truncated/);
  });

  test("may not be outside the folder, or too large", () => {
    for (const path of ["../a.bin", "x/../../a.bin", "/a.bin", "..\\a.bin", "file:a.bin"])
      expectError(
        () => tf.loadModel(doubling({ paths: [path] })),
        "INVALID_ARGUMENT",
        /outside the model's folder/,
      );
    const sized = (shape) => () => tf.loadModel(filesOf([constant("w")], [floats("w", [1], shape)]));
    expectError(sized([2 ** 20, 2 ** 20]), "RESOURCE_EXHAUSTED", /2 GiB/);
    expectError(sized([-1]), "DATA_LOSS", /the shape/);
  });
});

describe("a graph model", () => {
  test("has fused ops and Prelu, with gradients", () => {
    const window = { T: FLOAT, strides: ints(1, 1, 1, 1), padding: text("SAME") };
    const nodes = [
      placeholder("x"),
      ...["filter", "bias", "gentle", "steep", "depthwise"].map((name) => constant(name)),
      node("a", "_FusedConv2D", ["x", "filter", "bias", "gentle"], {
        ...window,
        fused_ops: fusing("BiasAdd", "Prelu"),
      }),
      node("b", "FusedDepthwiseConv2dNative", ["x", "depthwise", "bias"], {
        ...window,
        fused_ops: fusing("BiasAdd", "LeakyRelu"),
        leakyrelu_alpha: { f: 0.25 },
      }),
      node("c", "Prelu", ["x", "steep"], {}),
    ];
    const weights = [
      floats("filter", [1, 0, 0, 1], [1, 1, 2, 2]),
      floats("depthwise", [2, 2], [1, 1, 2, 1]),
      floats("bias", [1, 2]),
      floats("gentle", [0.5, -0.5]),
      floats("steep", [3, 2]),
    ];
    using model = tf.loadModel(filesOf(nodes, weights));
    const x = tf.tensor([[[[2, -4]]]]);
    const { a, b, c } = model.run({ x });
    expect([a, b, c].map((y) => [...y.data()])).toEqual([
      [3, 1],
      [5, -1.5],
      [2, -8],
    ]);
    expect([
      ...tf
        .grad((x) => model.run({ x }).a.sum())(x)
        .data(),
    ]).toEqual([1, -0.5]);
  });

  test("loads from an old converter, with numbers for enums and arrays for strings", () => {
    const attr = { T: { type: 1 }, mode: { s: [...Buffer.from("REFLECT")] } };
    const nodes = [placeholder("x", 1), constant("by", 3), node("y", "MirrorPad", ["x", "by"], attr)];
    const by = weight("by", Int32Array.of(1, 0), { dtype: "int32", shape: [1, 2] });
    expect(run(filesOf(nodes, [by]), { x: [1, 2] })).toEqual({ y: [2, 1, 2] });
  });

  test("is named by its signature, and can be cut", () => {
    const signature = {
      inputs: { "in:0": { name: "x:0" }, folded: { name: "w:0" } },
      outputs: { out: { name: "y:0" } },
    };
    expect(run(doubling({ signature }), { in: [1, 1] })).toEqual({ out: [2, 3] });
    expect(run(doubling({ signature }), { in: [1, 1] }, { outputs: ["out", "w"] })).toEqual({
      out: [2, 3],
      w: [2, 3],
    });
    expect(tf.inspectModel(doubling({ signature }))).toMatchObject({ kind: "tfjs_graph", ops: { Mul: 1 } });
  });

  const types = { Tin: { type: "DT_STRING" }, Tout: FLOAT };
  const table = node("table", "HashTableV2", [], { key_dtype: types.Tin, value_dtype: FLOAT });
  const filling = [
    table,
    constant("keys", "DT_STRING"),
    constant("values"),
    node("fill", "LookupTableImportV2", ["table", "keys", "values"], types),
  ];
  const finding = (from) => [
    placeholder("x", "DT_STRING"),
    constant("none"),
    node("y", "LookupTableFindV2", [from, "x", "none"], types),
  ];
  const weights = [strings("keys", ["a", "b"]), floats("values", [1, 2]), floats("none", [-1], [])];
  const initialized = {
    TF1: filesOf([table, ...finding("table")], weights, { modelInitializer: { node: filling } }),
    TF2: filesOf([placeholder("unknown", "DT_RESOURCE"), ...finding("unknown")], weights, {
      modelInitializer: {
        node: [...filling, node("y", "Identity", ["table", "^fill"], { T: { type: "DT_RESOURCE" } })],
      },
      signature: { inputs: { x: { name: "x:0" }, "unknown:0": { name: "unknown:0", resourceId: 7 } } },
      initializerSignature: { outputs: { "y:0": { name: "y:0", resourceId: 7 } } },
    }),
  };
  for (const [version, files] of Object.entries(initialized)) {
    test(`fills its tables, from ${version}`, () => {
      using model = tf.loadModel(files);
      const find = (model) => model.run({ x: ["b", "c"] }).y.toArray();
      using frozen = tf.loadModel(tf.optimize.freeze(model).toBytes(), { outputs: ["y"] });
      expect([find(model), model.variables, find(model), find(frozen)]).toEqual([
        [2, -1],
        [],
        [2, -1],
        [2, -1],
      ]);
    });
  }
});
