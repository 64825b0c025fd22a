import { describe, expect, test } from "bun:test";
import { Buffer } from "node:buffer";
import { readFileSync, writeFileSync } from "node:fs";
import * as tf from "../../mod.ts";
import { scratch } from "../support/process.ts";
import { expectError, hasShared } from "../support/shared.ts";
import { fixture } from "./keras_fixtures.ts";
import { DIGITS, edited, entries, expectDigits, functional, layersModel, ramp } from "./keras_models.ts";

const refused = (source, pattern, code = "INVALID_ARGUMENT") =>
  expectError(() => tf.loadKerasModel(source), code, pattern);

describe("a layer of Python code", () => {
  const custom = edited(({ dropout }) => Object.assign(dropout, { class_name: "Halve", module: null }));

  test("is an error that names it and customLayers", () => {
    refused(custom, /edited.keras: its layer "dropout" is a Halve.*customLayers: \{ "Halve"/);
    refused(
      edited(({ scores }) => Object.assign(scores, { module: "my.layers" })),
      /is a Dense.*customLayers/,
    );
    refused(
      edited(({ conv }) => Object.assign(conv.config, { activation: "constructor" })),
      /"constructor".*customLayers/,
    );
    refused(
      edited((_, __, model) => Object.assign(model, { class_name: "Net" })),
      /"Net", a subclass/,
    );
  });

  test("is replaced by its class or its name", () => {
    for (const key of ["Halve", "dropout"]) {
      using net = tf.loadKerasModel(custom, {
        customLayers: {
          [key]:
            ({ rate }) =>
            (x) =>
              x.mul(rate),
        },
      });
      expectDigits(net.forward(ramp()).mul(2));
    }
    expectError(
      () => tf.loadModel(custom, { customLayers: { Halve: () => 1 } }),
      "INVALID_ARGUMENT",
      /must give a layer/,
    );
  });

  test("takes its weights from the file", () => {
    class Affine extends tf.nn.Module {
      constructor({ units }) {
        super();
        this.w = new tf.Variable(tf.zeros([4, units]));
        this.b = new tf.Variable(tf.zeros([units]));
      }
      forward(x) {
        return x.matMul(this.w).add(this.b);
      }
    }
    for (const scores of [Affine, ({ units }) => new tf.nn.Dense(units)]) {
      using model = tf.loadModel(DIGITS, { customLayers: { scores } });
      expectDigits(model.run({ image: ramp() }).scores);
    }
  });

  test.skipIf(!hasShared)("may be a Lambda", () => {
    using net = tf.loadKerasModel(fixture("refused_lambda").path, {
      customLayers: { Lambda: () => (x) => x },
    });
    expect(net.layers.has("double")).toBe(true);
  });

  test("may be a regulariser, which stops only training", () => {
    const change = ({ conv }) =>
      Object.assign(conv.config, { kernel_regularizer: { class_name: "Mine", config: {} } });
    using net = tf.loadKerasModel(edited(change));
    expectDigits(net.forward(ramp()));
    expect(() => tf.nn.weightPenalties(net)).toThrow(/"Mine".*not train/);
  });
});

describe("a configuration", () => {
  test("with an option that is not honoured is an error", () => {
    refused(
      edited(({ conv }) => Object.assign(conv.config, { made_up: 2 })),
      /Conv2D "conv".*made_up/,
    );
    refused(
      edited(({ image }) => Object.assign(image.config, { ragged: true })),
      /"image" is ragged/,
    );
    refused(
      edited(({ scores }) => Object.assign(scores.config, { dtype: "int8_from_float32" })),
      /int8_from_float32/,
    );
    refused(
      edited(({ pool }) => Object.assign(pool.inbound_nodes[0].kwargs, { other: 1 })),
      /argument other/,
    );
  });

  test("with what only training would use runs, and trains only without it", () => {
    const changes = [
      [({ scores }) => Object.assign(scores.config, { lora_rank: 2 }), /Dense "scores".*lora_rank/],
      [({ norm }) => Object.assign(norm.config, { renorm: true }), /"norm".*renorm/],
      [({ dropout }) => Object.assign(dropout, { class_name: "RandAugment" }), /RandAugment.*customLayers/],
    ];
    for (const [change, pattern] of changes) {
      using net = tf.loadKerasModel(edited(change));
      expectDigits(net.forward(ramp()));
      expectError(() => net.forward(ramp(), { training: true }), "INVALID_ARGUMENT", pattern);
    }
  });

  test("may be as Keras 2.0 wrote it", () => {
    const dense = {
      name: "dense_1",
      units: 1,
      use_bias: false,
      batch_input_shape: [null, 1],
      dtype: "float32",
    };
    const inner = ["Sequential", "sequential_1", [{ class_name: "Dense", config: dense }], ["x"]];
    const join = (name, mode, from) => ["Merge", name, { mode, mode_type: "raw", concat_axis: -1 }, from];
    const layers = [inner, join("a", "sum", ["x", ["sequential_1", 1, 0]]), join("b", "concat", ["x", "a"])];
    const weights = { "dense_1/kernel": tf.tensor([[3]]) };
    using net = tf.loadKerasModel(layersModel(functional([null, 1], layers), weights));
    expect(net.forward([[2]]).toArray()).toEqual([[2, 8]]);
  });

  test("cannot reach a file", () => {
    using folder = scratch();
    writeFileSync(folder.file("words.txt"), "a\nb\n");
    const path = folder.file("words.txt");
    const lookup = ["StringLookup", "ids", { vocabulary: path }, ["x"]];
    refused(layersModel(functional([null], [lookup])), /names the file .* as its vocabulary/);
    for (const name of ["io.read_file", "image.read", "raw_ops.ReadFile", "nn.Dense"])
      refused(
        layersModel(functional([null], [["TFOpLambda", "op", { function: name }, ["x"]]])),
        /no Python is run/,
      );
    const node = ["TensorFlowOpLayer", "op", { node_def: { op: "ReadFile" } }, ["x"]];
    refused(layersModel(functional([null], [node])), /"ReadFile" is not supported/);
  });

  test("may hold a raw op of early TensorFlow 2", () => {
    const node_def = { op: "ConcatV2", attr: { N: { i: "2" }, T: { type: "DT_FLOAT" } } };
    const concat = ["TensorFlowOpLayer", "op", { node_def, constants: { 1: [[7]], 2: 0 } }, ["x"]];
    using net = tf.loadKerasModel(layersModel(functional([null, 1], [concat])));
    expect(net.forward([[1]]).toArray()).toEqual([[1], [7]]);
  });

  test("that is no graph is an error", () => {
    const relu = (name, from) => ["ReLU", name, {}, [from]];
    refused(layersModel(functional([null], [relu("a", "b"), relu("b", "a")])), /depends on itself/);
    refused(layersModel(functional([null], [relu("a", "nowhere")])), /no layer "nowhere"/);
    refused(
      edited((_, __, model) => Object.assign(model.config, { layers: [1] })),
      /damaged/,
    );
  });

  test("that would take for ever to trace is refused", () => {
    let model = functional([null], [["ReLU", "a", {}, ["x"]]]);
    for (let depth = 0; depth < 40; depth++)
      model = functional([null], [["Model", "inner", model.config, ["x"], ["inner"]]]);
    refused(layersModel(model), /limit is 100000/);
  });
});

describe("weights", () => {
  test("that are missing or do not fit are an error that names the file", () => {
    refused(
      edited((_, files) => delete files["model.weights.h5"]),
      /edited.keras: it has no model.weights.h5/,
      "DATA_LOSS",
    );
    refused(
      edited(({ scores }) => Object.assign(scores.config, { units: 2 ** 30 })),
      /edited.keras: its kernel .*"scores" has shape \[4, 10\]/,
    );
    refused(
      edited(({ scores }) => Object.assign(scores.config, { use_bias: false })),
      /2 weights for the Dense "scores"/,
    );
    refused(
      edited(({ image }) => Object.assign(image.config, { batch_shape: [null, 8, 8, 3] })),
      /edited.keras.*Conv2D "conv"/,
    );
    refused(
      edited(({ norm }) => Object.assign(norm, { class_name: "Identity", config: {} })),
      /no layer for its weight/,
    );
  });

  test("that do not fit change nothing", () => {
    using net = tf.loadKerasModel(DIGITS);
    const dense = ["Dense", "scores", { units: 1 }, ["x"]];
    const other = layersModel(functional([null, 1], [dense]), {
      "scores/kernel": tf.ones([1, 1]),
      "scores/bias": tf.ones([1]),
    });
    expectError(
      () => net.loadWeights(other),
      "INVALID_ARGUMENT",
      /model.json: it has 0 weights for the Conv2D/,
    );
    expectDigits(net.forward(ramp()));
  });

  test("may be listed in any order by TensorFlow.js", () => {
    const weights = { "a/b/bias": tf.tensor([1]), "a/b/kernel": tf.tensor([[3]]) };
    using net = tf.loadKerasModel(
      layersModel(functional([null, 1], [["Dense", "a/b", { units: 1 }, ["x"]]]), weights),
    );
    expect(net.forward([[2]]).toArray()).toEqual([[7]]);
  });

  test("in shards cannot be outside their folder", () => {
    using folder = scratch();
    const index = folder.file("model.weights.json");
    writeFileSync(index, JSON.stringify({ weight_map: { "/layers/dense/vars": "../other.weights.h5" } }));
    expectError(
      () => tf.loadModel(DIGITS, { weights: index }),
      "INVALID_ARGUMENT",
      /outside the model's folder/,
    );
  });

  test("that are cut short are an error", () => {
    const [archive, h5] = [readFileSync(DIGITS), entries()["model.weights.h5"]];
    for (const part of [0.01, 0.5, 0.999]) {
      refused({ "cut.keras": archive.subarray(0, part * archive.length) }, /cut.keras/, "DATA_LOSS");
      refused(
        edited((_, files) => (files["model.weights.h5"] = h5.subarray(0, part * h5.length))),
        /edited.keras/,
        "DATA_LOSS",
      );
    }
  });

  test("past the limit are refused before they are read", () => {
    const huge = edited((_, files) => {
      const bytes = Buffer.from(files["model.weights.h5"]);
      const shape = Buffer.from(BigUint64Array.of(4n, 10n).buffer);
      bytes.writeBigUInt64LE(2n ** 30n, bytes.indexOf(shape));
      files["model.weights.h5"] = bytes;
    });
    refused(huge, /limit is 2 GiB/, "RESOURCE_EXHAUSTED");
    const bomb = Buffer.from(readFileSync(DIGITS));
    bomb.writeUInt32LE(2 ** 32 - 2, bomb.lastIndexOf("PK\x01\x02") + 24);
    refused({ "bomb.keras": bomb }, /limit is 2 GiB/, "RESOURCE_EXHAUSTED");
  });
});
