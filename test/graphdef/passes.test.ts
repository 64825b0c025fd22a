import { describe, expect, test } from "bun:test";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { decode, encode } from "../../meta/protos/mod.ts";
import * as tf from "../../mod.ts";
import { foldPads } from "../../src/graphdef/passes/fold_pads.ts";
import { foldBatchNorms, prepareQuantizedTraining, quantizeWeights } from "../../src/graphdef/passes/mod.ts";
import { inferShapes } from "../../src/model/optimize/auto/shapes.ts";
import { expectError, hasPython, runPython } from "../support/shared.ts";

const { ops } = tf;
const SAME = { strides: [1, 1, 1, 1], padding: "SAME" };

/** Repeatable values, spread over [-1, 1] unless `map` moves them. */
function noise(shape, seed = 1, map = (value, _index) => value) {
  const length = shape.reduce((a, b) => a * b, 1);
  const values = Float32Array.from({ length }, (_, i) => map(Math.sin(seed * 91.7 + i * i * 12.9898), i));
  return { shape, values };
}
const hosted = ({ shape, values }) => tf.tensor(values, { shape });
const constant = (shape, seed, map) => tf.constant(noise(shape, seed, map).values, { shape });
const input = (name = "x") => tf.placeholder("float32", { name });
/** Of known rank, so that a convolution needs no assertion. */
const images = () => tf.placeholder("float32", { name: "x", shape: [null, null, null, null] });
const bytesOf = (def) => encode("GraphDef", def);
const opsOf = (nodes) => nodes.map(({ op }) => op).filter((op) => !/Const|Placeholder|Identity/.test(op));

/** A graph whose output is "y". */
function graphOf(build) {
  using graph = new tf.Graph();
  graph.build(() => ops.Identity(build(), { name: "y" }));
  return decode("GraphDef", graph.toBytes());
}

/** A graph that calls `build` as a library function. */
function callerOf(build) {
  using inner = tf.Graph.from(bytesOf(graphOf(build)));
  using body = inner.toFunction("body", { inputs: ["x"], outputs: ["y"] });
  return graphOf(() => body.call([input()])[0]);
}

function run(def, x, fetch = "y") {
  using graph = tf.Graph.from(bytesOf(def));
  using session = new tf.Session(graph);
  return tf.tidy(() => [...session.run(fetch, x ? { x: hosted(x) } : {}).data()]);
}

function gap(a, b) {
  expect(a.length).toBe(b.length);
  return Math.max(...a.map((value, i) => Math.abs(value - b[i])));
}

function withFile(def, use) {
  const folder = mkdtempSync(join(tmpdir(), "transforms-"));
  try {
    writeFileSync(join(folder, "graph.pb"), bytesOf(def));
    return use(join(folder, "graph.pb"));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

describe("foldBatchNorms", () => {
  const image = noise([2, 4, 4, 4], 9);
  const conv = (attrs = {}) => ops.Conv2D(images(), constant([3, 3, 4, 4]), { ...SAME, ...attrs });
  const norm = (x, { channels = 4, op = "FusedBatchNormV3", ...attrs } = {}) => {
    const [gamma, beta, mean] = [2, 3, 4].map((seed) => constant([channels], seed));
    const variance = constant([channels], 5, (value) => value + 1.5);
    return ops[op](x, gamma, beta, mean, variance, { is_training: false, epsilon: 0.01, ...attrs });
  };
  const dense = (attrs, shape) => ops.MatMul(input(), ops.Identity(constant(shape)), attrs);
  const chain = (x) =>
    ops.Sub(constant([3], 4), ops.Mul(constant([1, 3], 3), x.sub(constant([3], 2))).div(3));

  const FOLDED = {
    "each version of FusedBatchNorm": [
      () => norm(norm(norm(conv())[0], { op: "FusedBatchNorm" })[0], { op: "FusedBatchNormV2" })[0],
      image,
    ],
    "a bias and a batch norm": [() => norm(ops.BiasAdd(conv(), constant([4], 7)))[0], image],
    "a depthwise convolution with a multiplier": [
      () => norm(ops.DepthwiseConv2dNative(images(), constant([3, 3, 4, 2]), SAME), { channels: 8 })[0],
      image,
    ],
    "arithmetic after a MatMul": [() => chain(dense({}, [5, 3])), noise([2, 5])],
    "arithmetic after a transposed MatMul": [
      () => chain(dense({ transpose_b: true }, [3, 5])),
      noise([2, 5]),
    ],
  };
  for (const [name, [build, x]] of Object.entries(FOLDED)) {
    test(`folds ${name}`, () => {
      const def = graphOf(build);
      const before = bytesOf(def);
      const folded = foldBatchNorms(def);
      expect(opsOf(folded.node).slice(1)).toEqual(["BiasAdd"]);
      expect(folded.node.filter(({ op }) => op === "Const").length).toBe(2);
      expect(gap(run(folded, x), run(def, x))).toBeLessThan(1e-4);
      expect(bytesOf(def)).toEqual(before);
    });
  }

  test("folds NCHW as it does NHWC", () => {
    const data_format = "NCHW";
    const first = foldBatchNorms(
      graphOf(() => norm(conv({ data_format }), { data_format })[0].mul(constant([4, 1, 1], 6))),
    );
    const last = foldBatchNorms(graphOf(() => norm(conv())[0].mul(constant([4], 6))));
    // Most CPU builds cannot run an NCHW convolution.
    const values = (def) => def.node.flatMap(({ attr }) => attr.value ?? []);
    expect(values(first)).toEqual(values(last));
    expect(new TextDecoder().decode(first.node.find(({ op }) => op === "BiasAdd").attr.data_format.s)).toBe(
      "NCHW",
    );
  });

  test("folds inside library functions", () => {
    const def = callerOf(() => norm(conv())[0]);
    const folded = foldBatchNorms(def);
    expect(opsOf(folded.library.function[0].node_def)).toEqual(["Conv2D", "BiasAdd"]);
    expect(gap(run(folded, image), run(def, image))).toBeLessThan(1e-4);
  });

  const UNSAFE = {
    "training mode": () => norm(conv(), { is_training: true })[0],
    "a batch norm whose statistics are used": () => ops.AddV2(...norm(conv()).slice(0, 2)),
    "a batch norm along another axis": () => norm(conv(), { data_format: "NCHW" })[0],
    "a factor that varies over pixels": () => conv().mul(constant([4, 1])),
    "a factor that raises the rank": () => conv().mul(constant([1, 1, 1, 1, 4])),
    "a division by zero": () => conv().div(0),
    "a layer with another consumer": () => {
      const y = conv();
      return norm(y)[0].add(y);
    },
    "shared weights": () => {
      const w = constant([3, 3, 4, 4]);
      return ops.Conv2D(norm(ops.Conv2D(images(), w, SAME))[0], w, SAME);
    },
    "control edges": () => {
      const y = conv();
      return tf.controlDependencies([input("first")], () => norm(y)[0]);
    },
  };
  for (const [name, build] of Object.entries(UNSAFE)) {
    test(`leaves ${name} alone`, () => {
      const def = graphOf(build);
      expect(foldBatchNorms(def)).toEqual(def);
    });
  }

  test("keeps the value of an inner node that is fetched", () => {
    const def = graphOf(() => norm(conv({ name: "features" }))[0]);
    expect(foldBatchNorms(def, { keep: ["features:0"] })).toEqual(def);
  });
});

describe("quantizeWeights", () => {
  const layer = () => ops.MatMul(input(), constant([64, 32]));

  test("stores weights in about a quarter of the bytes", () => {
    const def = graphOf(layer);
    const small = quantizeWeights(def);
    expect(opsOf(small.node)).toEqual(["Cast", "Mul", "MatMul"]);
    expect(bytesOf(small).length).toBeLessThan(bytesOf(def).length * 0.3);
    expect(quantizeWeights(small)).toEqual(small);
  });

  const CHANNELS = {
    last: [[64, 8], (i) => i % 8],
    first: [[8, 64], (i) => i >> 6],
    "last two": [[5, 5, 4, 2], (i) => i % 8],
  };
  for (const [name, [shape, channelOf]] of Object.entries(CHANNELS)) {
    test(`keeps small channels precise along the ${name} axes`, () => {
      const size = (i) => 10 ** -channelOf(i);
      const def = graphOf(() => constant(shape, 1, (value, i) => value * size(i)));
      const relative = (def) => run(def).map((value, i) => value / size(i));
      const error = gap(relative(quantizeWeights(def)), relative(def));
      expect(error).toBeGreaterThan(0);
      expect(error).toBeLessThan(0.51 / 127);
    });
  }

  const EXACT = {
    zeros: () => 0,
    "one value": () => 0.3,
    "a NaN": (value, i) => (i === 7 ? Number.NaN : value),
    "an infinity": (value, i) => (i === 7 ? -Infinity : value),
    "an outlier": (value, i) => (i === 7 ? 1e9 : value),
    "values far from zero": (value) => 1000 + value,
    subnormals: (value) => value * 1e-40,
  };
  for (const [name, map] of Object.entries(EXACT)) {
    test(`does not damage a tensor with ${name}`, () => {
      const def = graphOf(() => constant([1024], 1, map));
      expect(run(quantizeWeights(def))).toEqual(run(def));
    });
  }

  test("keeps the zeros of a mask", () => {
    const values = run(quantizeWeights(graphOf(() => constant([32, 32], 1, (_, i) => (i % 3 ? 0 : -1e9)))));
    expect(values.every((value, i) => (i % 3 ? value === 0 : value < -0.99e9))).toBe(true);
  });

  test("leaves variances and small tensors as they are", () => {
    const variance = graphOf(() => ops.Rsqrt(constant([1024], 1, Math.abs).add(1e-5)));
    expect(opsOf(quantizeWeights(variance).node)).not.toContain("Cast");
    expect(opsOf(quantizeWeights(graphOf(layer), { minElements: 2049 }).node)).toEqual(["MatMul"]);
    expect(
      run(
        quantizeWeights(
          graphOf(() => constant([0])),
          { minElements: 0 },
        ),
      ),
    ).toEqual([]);
  });

  test("shortens only the long names of inner nodes", () => {
    const long = (name) => `${"scope/".repeat(8)}${name}`;
    const build = () => {
      const weights = tf.constant(noise([64, 32]).values, { shape: [64, 32], name: long("w") });
      const y = ops.MatMul(input(), weights, { name: long("kept") });
      return ops.Neg(ops.Neg(y, { name: `a/${long("neg")}` }), { name: `b/${long("neg")}` });
    };
    const unread = () => ops.Neg(input(long("in")), { name: long("out") }) && build();
    const small = quantizeWeights(graphOf(unread), { keep: [`${long("kept")}:0`] });
    const longNames = small.node.map(({ name }) => name).filter((name) => name.length > 32);
    expect(longNames).toEqual(["in", "out", "kept"].map(long));
    const x = noise([2, 64], 3);
    for (const def of [small, quantizeWeights(callerOf(build))])
      expect(gap(run(def, x), run(graphOf(build), x))).toBeLessThan(0.06);
  });

  test("reaches constants in library functions", () => {
    const [def, x] = [callerOf(layer), noise([2, 64], 3)];
    const small = quantizeWeights(def);
    expect(opsOf(small.library.function[0].node_def)).toContain("Cast");
    expect(gap(run(small, x), run(def, x))).toBeLessThan(0.06);
  });

  test.skipIf(!hasPython)(
    "gives a graph that Python runs",
    () => {
      const small = quantizeWeights(callerOf(layer));
      const source = `
import sys, numpy, tensorflow.compat.v1 as tf
with tf.Graph().as_default(), tf.Session() as session:
    tf.import_graph_def(tf.GraphDef.FromString(open(sys.argv[1], "rb").read()), name="")
    print(session.run("y:0", {"x:0": numpy.ones((1, 64))})[0].tolist())`;
      const values = JSON.parse(withFile(small, (path) => runPython(source, [path])));
      expect(
        gap(
          values,
          run(
            small,
            noise([1, 64], 1, () => 1),
          ),
        ),
      ).toBeLessThan(1e-4);
    },
    60_000,
  );

  test("refuses wrong options", () => {
    expectError(
      () => quantizeWeights(graphOf(layer), { minElements: -1 }),
      "INVALID_ARGUMENT",
      /minElements/,
    );
  });
});

describe("prepareQuantizedTraining", () => {
  const image = noise([2, 4, 4, 2], 9);
  const SHAPES = { conv: [3, 3, 2, 4], depthwise: [3, 3, 4, 1], dense: [64, 3] };
  const names = Object.keys(SHAPES);
  const initial = (name) => noise(SHAPES[name], name.length, (value) => value / 3);
  const network = (weight) => {
    const features = ops.Relu(ops.Conv2D(images(), weight("conv"), SAME));
    const flat = ops.Reshape(ops.DepthwiseConv2dNative(features, weight("depthwise"), SAME), [2, 64]);
    return ops.Mean(ops.Square(ops.MatMul(flat, weight("dense")).sub(constant([2, 3], 5))), [0, 1]);
  };
  const frozen = () =>
    graphOf(() => network((name) => tf.constant(initial(name).values, { shape: SHAPES[name], name })));

  for (const bits of [4, 8]) {
    test(`puts every input of a layer on a grid of ${bits} bits`, () => {
      const def = prepareQuantizedTraining(frozen(), bits === 8 ? {} : { bits });
      const inputs = def.node.filter(({ op }) => /Conv|MatMul/.test(op)).flatMap((node) => node.input);
      expect(inputs.length).toBe(6);
      for (const name of inputs) {
        const values = run(def, image, name);
        const top = values.some((value) => value < 0) ? 2 ** (bits - 1) - 1 : 2 ** bits - 1;
        const peak = Math.max(...values.map(Math.abs));
        const levels = values.map((value) => (value / peak) * top);
        expect(gap(levels, levels.map(Math.round))).toBeLessThan(1e-3);
      }
      expect(prepareQuantizedTraining(def)).toEqual(def);
    });
  }

  test("a session trains its variables with graph.gradients", () => {
    const def = graphOf(() =>
      network((name) => {
        const handle = ops.VarHandleOp({ dtype: "float32", shape: SHAPES[name], shared_name: name, name });
        ops.AssignVariableOp(handle, hosted(initial(name)), { name: `${name}/init` });
        return ops.ReadVariableOp(handle, { dtype: "float32", name: `${name}/read` });
      }),
    );
    using graph = tf.Graph.from(bytesOf(prepareQuantizedTraining(def)));
    const gradients = graph.gradients(
      "y",
      names.map((name) => `${name}/read`),
    );
    graph.build(() => {
      for (const [i, name] of names.entries())
        ops.AssignSubVariableOp(graph.operation(name).outputs[0], gradients[i].mul(0.02), {
          name: `${name}/step`,
        });
    });
    using session = new tf.Session(graph);
    using x = hosted(image);
    session.run([], {}, { targets: names.map((name) => `${name}/init`) });
    const step = () =>
      tf.tidy(() => session.run("y", { x }, { targets: names.map((name) => `${name}/step`) }).toArray());
    const losses = Array.from({ length: 60 }, step);
    expect(losses.at(-1)).toBeLessThan(losses[0] / 10);
  });

  test("a tape trains its constants through loadGraphModel", () => {
    const def = prepareQuantizedTraining(frozen());
    using model = withFile(def, (path) =>
      tf.loadGraphModel(path, { inputs: ["x", ...names], outputs: ["y"] }),
    );
    const losses = tf.tidy(() => {
      let weights = names.map((name) => hosted(initial(name)));
      return Array.from({ length: 60 }, () => {
        using tape = new tf.GradientTape();
        for (const weight of weights) tape.watch(weight);
        const feeds = Object.fromEntries(names.map((name, i) => [name, weights[i]]));
        const loss = tape.record(() => model.run({ x: hosted(image), ...feeds }).y);
        weights = tape.gradient(loss, weights).map((gradient, i) => weights[i].sub(gradient.mul(0.02)));
        return loss.toArray();
      });
    });
    expect(losses.at(-1)).toBeLessThan(losses[0] / 10);
  });

  test("reaches layers in library functions, and takes inputs that are all zero", () => {
    const def = prepareQuantizedTraining(callerOf(() => ops.MatMul(input(), constant([4, 2]))));
    expect(opsOf(def.library.function[0].node_def).length).toBe(3);
    expect(
      gap(
        run(
          def,
          noise([1, 4], 1, () => 0),
        ),
        [0, 0],
      ),
    ).toBe(0);
  });

  test("refuses a width that it cannot use", () => {
    expectError(() => prepareQuantizedTraining(frozen(), { bits: 1 }), "INVALID_ARGUMENT", /from 2 to 16/);
  });
});

describe("foldPads", () => {
  // The image's height and width, the stride, the padding of each, its value, and whether that is `SAME`.
  for (const [size, stride, padding, fill, isSame] of [
    [6, 2, [0, 1], 0, true],
    [7, 2, [1, 1], 0, true],
    [null, 1, [1, 1], 0, true],
    [6, 2, [1, 1], 0, false],
    [7, 2, [0, 1], 0, false],
    [null, 2, [0, 1], 0, false],
    [6, 2, [0, 1], 1, false],
  ]) {
    test(`${isSame ? "folds" : "keeps"} ${fill}s by [${padding}] on size ${size} at stride ${stride}`, () => {
      const def = graphOf(() => {
        const x = tf.placeholder("float32", { name: "x", shape: [1, size, size, 2] });
        const padded = ops.PadV2(x, [[0, 0], padding, padding, [0, 0]], fill);
        return ops.Conv2D(padded, constant([3, 3, 2, 2], 2), {
          strides: [1, stride, stride, 1],
          padding: "VALID",
        });
      });
      const node = foldPads(def.node, inferShapes(def));
      expect(node.find(({ op }) => op === "Conv2D").input[0] === "x").toBe(isSame);
      const x = noise([1, size ?? 5, size ?? 5, 2]);
      expect(gap(run({ ...def, node }, x), run(def, x))).toBeLessThan(1e-5);
    });
  }
});
