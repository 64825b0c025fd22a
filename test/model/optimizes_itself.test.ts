import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as tf from "../../mod.ts";
import { partsOf } from "../../src/model/model.ts";
import { settledMemory } from "../support/memory.ts";
import { runScript, scratch } from "../support/process.ts";
import { expectError } from "../support/shared.ts";
import { functional, layersModel } from "./keras_models.ts";
import { constant, FLOAT, filesOf, floats, ints, node, text } from "./tfjs_models.ts";

const { ops } = tf;
const SIGNATURE = "serving_default";
const folder = scratch();
afterAll(() => folder[Symbol.dispose]());
const saved = join(folder.path, "net");
const frozen = join(folder.path, "net.pb");

const noise = (shape, seed) =>
  tf.tidy(() =>
    tf
      .range(shape.reduce((a, b) => a * b))
      .cast("float32")
      .square()
      .add(seed)
      .sin()
      .reshape(shape),
  );
const image = tf.keep(noise([2, 8, 8, 3], 1));
const images = { x: { dtype: "float32", shape: [null, 8, 8, 3] } };
const copiesOf = (model) => partsOf(model).optimizer.copies;
const optimizeNow = (model, signature = SIGNATURE) => partsOf(model).optimizer.optimizeNow(signature);
const firstOf = (outputs) => tf.tidy(() => [...Object.values(outputs)[0].data()]);
const result = (model, options) => {
  using outputs = model.run({ x: image }, options);
  return firstOf(outputs);
};
/** A tape has the model run on its real variables. */
const real = (model) => {
  using _ = new tf.GradientTape();
  return result(model);
};
const opsOf = (model) => JSON.stringify(tf.profile(() => result(model)));

function expectClose(got, wanted) {
  expect(got.length).toBe(wanted.length);
  const gaps = got.map((value, i) => Math.abs(value - wanted[i]) / (1 + Math.abs(wanted[i])));
  expect(Math.max(...gaps)).toBeLessThan(1e-4);
}

async function optimized(source, options) {
  const model = tf.loadModel(source, options);
  result(model);
  expect(await optimizeNow(model)).toBe(true);
  return model;
}

/** A pad, a depthwise convolution, a batch norm as Keras writes it, and a residual block. */
function saveNet() {
  const [depthwise, kernel, gamma, variance] = [[3, 3, 3, 1], [1, 1, 3, 3], [3], [3]].map(
    (shape, i) => new tf.Variable(noise(shape, i).add(i === 3 ? 2 : 0), { name: `w${i}` }),
  );
  const valid = (stride) => ({ strides: [1, stride, stride, 1], padding: "VALID" });
  const norm = (x) => tf.nn.batchNormalization(x, 0.5, variance, 0.25, gamma, 1e-3);
  const net = (x) => {
    const padded = tf.pad(x, [
      [0, 0],
      [0, 1],
      [0, 1],
      [0, 0],
    ]);
    const inner = norm(ops.DepthwiseConv2dNative(padded, depthwise, valid(2))).relu();
    return norm(ops.Conv2D(inner, kernel, valid(1))).add(inner);
  };
  const table = new tf.lookup.StaticTable(["a"], [2], { default: 0 });
  const signature = (fn) => ({ inputs: images, fn: ({ x }) => ({ y: fn(x) }) });
  const signatures = {
    [SIGNATURE]: signature(net),
    doubled: signature((x) => net(x).mul(2)),
    learn: signature((x) => gamma.assignAdd([1, 1, 1]) && net(x)),
    noisy: signature((x) => net(x).add(ops.RandomUniform([1], { dtype: "float32", seed: 1, seed2: 2 }))),
    looked_up: signature((x) => net(x).mul(table.lookup(["a"]))),
  };
  tf.saveModel(saved, { signatures, variables: { depthwise, kernel, gamma, variance } });
}

const layers = () =>
  layersModel(
    functional(images.x.shape, [
      ["Conv2D", "conv", { filters: 2, kernel_size: [3, 3], use_bias: false }, ["x"]],
      ["BatchNormalization", "norm", { axis: -1 }, ["conv"]],
    ]),
    {
      "conv/kernel": noise([3, 3, 3, 2], 1),
      ...Object.fromEntries(
        ["gamma", "beta", "moving_mean"].map((name, i) => [`norm/${name}`, noise([2], i + 1)]),
      ),
      "norm/moving_variance": tf.ones([2]),
    },
  );

const graphModel = () => {
  const shape = { shape: { dim: [-1, 8, 8, 3].map((size) => ({ size })) } };
  const conv = { T: FLOAT, strides: ints(1, 1, 1, 1), padding: text("SAME") };
  return filesOf(
    [
      node("x", "Placeholder", [], { dtype: FLOAT, shape }),
      ...["w", "scale", "shift"].map((name) => constant(name)),
      node("conv", "Conv2D", ["x", "w"], conv),
      node("scaled", "Mul", ["conv", "scale"]),
      node("y", "AddV2", ["scaled", "shift"]),
    ],
    [floats("w", [1, 2, 3], [1, 1, 3, 1]), floats("scale", [2]), floats("shift", [3])],
  );
};

beforeAll(() => {
  saveNet();
  using graph = tf.optimize.freeze(saved);
  tf.fs.write(frozen, graph.toBytes());
});

describe("a model that is run often", () => {
  const sources = {
    "a SavedModel": () => saved,
    "a frozen graph": () => frozen,
    "a graph model": graphModel,
    "a layers model": layers,
  };
  for (const [format, source] of Object.entries(sources)) {
    test(`loses its batch norms and pads, and keeps its results: ${format}`, async () => {
      using plain = tf.loadModel(source(), { optimize: false });
      using model = await optimized(source());
      expectClose(result(model), result(plain));
      using outputs = await model.runAsync({ x: image });
      expectClose(firstOf(outputs), result(plain));
      expect(opsOf(model)).toMatch(/Conv2D/);
      expect(opsOf(model)).not.toMatch(/"op":"(_Mkl\w*)?(Mul|Pad|Rsqrt|ReadVariableOp)/);
    });
  }

  test("is optimized in a loop that never yields, but not by its first run", () => {
    using model = tf.loadModel(saved);
    const first = result(model);
    expect(copiesOf(model)).toBe(0);
    for (let i = 0; i < 250; i++) result(model);
    expect(copiesOf(model)).toBe(1);
    expectClose(result(model), first);
  });

  test("is optimized between runs, even if they stop yielding half-way", async () => {
    for (const yields of [true, false]) {
      using model = tf.loadModel(saved);
      const first = result(model);
      for (let i = 0; i < 102; i++) (await model.runAsync({ x: image }))[Symbol.dispose]();
      while (copiesOf(model) === 0) await (yields ? sleep(5) : result(model));
      expectClose(result(model), first);
    }
  });

  test("stays as it is with optimize: false, and from the loaders of one format", () => {
    for (using model of [
      tf.loadModel(saved, { optimize: false }),
      tf.loadSavedModel(saved),
      tf.loadGraphModel(frozen),
    ])
      expect(partsOf(model).optimizer).toBeUndefined();
    expectError(() => tf.loadModel(saved, { optimize: "yes" }), "INVALID_ARGUMENT", /optimize must be/);
  });

  test("is optimized before it is served", async () => {
    using model = tf.loadModel(saved);
    using handler = tf.serveModel(model);
    await handler.ready;
    expect(copiesOf(model)).toBe(1);
  });

  test("refuses bad inputs, and runs past maxPending, as before", async () => {
    using model = await optimized(saved, { maxPending: 1 });
    expectError(() => model.run({ x: [1] }), "INVALID_ARGUMENT", /Cannot run serving_default/);
    const [first, second] = await Promise.allSettled([
      model.runAsync({ x: image }),
      model.runAsync({ x: image }),
    ]);
    first.value[Symbol.dispose]();
    expect(second.reason.code).toBe("RESOURCE_EXHAUSTED");
  });

  test("still runs in a session whose graph must not grow", async () => {
    using model = tf.loadModel(saved, { config: { experimental: { optimize_for_static_graph: true } } });
    const first = result(model);
    expect(await optimizeNow(model)).toBe(false);
    expect(result(model)).toEqual(first);
  });

  for (const signature of ["learn", "noisy", "looked_up"]) {
    test(`keeps the state of the signature ${signature}`, async () => {
      using plain = tf.loadModel(saved, { optimize: false });
      using model = tf.loadModel(saved);
      for (let i = 0; i < 3; i++) {
        expectClose(result(model, { signature }), result(plain, { signature }));
        expect(await optimizeNow(model, signature)).toBe(false);
      }
    });
  }

  test("frees all when it is disposed, at any point, and its runs in flight end", async () => {
    const before = settledMemory();
    for (const wait of [0, 4, 12, undefined]) {
      const model = tf.loadModel(saved);
      const wanted = result(model);
      const optimizing = optimizeNow(model);
      await (wait === undefined ? optimizing : sleep(wait));
      const run = model.runAsync({ x: image });
      model.dispose();
      using outputs = await run;
      expectClose(firstOf(outputs), wanted);
      await optimizing;
    }
    expect(settledMemory()).toEqual(before);
  });

  test("lets the process end while it is being optimized", () => {
    const { status, stderr } = runScript(`
      const model = tf.loadModel(${JSON.stringify(saved)});
      for (let i = 0; i < 102; i++) await model.runAsync({ x: new Float32Array(192) });
    `);
    expect([status, stderr]).toEqual([0, ""]);
  });
});

describe("an optimized model has one state", () => {
  const bump = (variable) => variable.assignAdd(tf.onesLike(variable));
  const routes = {
    assign:
      ([v]) =>
      () =>
        bump(v),
    "an op on a copy of the handle": ([v]) => {
      const handle = ops.Identity(v.handle);
      return () => ops.AssignAddVariableOp(handle, tf.onesLike(v));
    },
    "a compiled step": (_, model) => {
      const optimizer = new tf.optimizers.SGD({ learningRate: 0.5 });
      const loss = () =>
        Object.values(model.run({ x: image }))[0]
          .square()
          .mean();
      return tf.compile(() => optimizer.minimize(loss));
    },
    "a restore": ([v], model) => {
      const checkpoint = new tf.Checkpoint({ model }, { directory: join(folder.path, crypto.randomUUID()) });
      checkpoint.save();
      bump(v);
      return () => checkpoint.restore();
    },
  };
  for (const [format, source] of Object.entries({ SavedModel: () => saved, "layers model": layers })) {
    for (const [route, prepare] of Object.entries(routes)) {
      test(`the next run of a ${format} shows ${route}`, async () => {
        using model = tf.loadModel(source());
        const write = prepare(model.trainableVariables, model);
        const before = result(model);
        expect(await optimizeNow(model)).toBe(true);
        write();
        const after = result(model);
        expect(after).not.toEqual(before);
        expectClose(after, real(model));
        expect(copiesOf(model)).toBe(0);
        expect(await optimizeNow(model)).toBe(true);
        expectClose(result(model), after);
      });
    }
  }

  for (const place of ["in its session", "once its variables have been read"]) {
    test(`a signature that writes drops the copy, and one that reads does not, ${place}`, async () => {
      using plain = tf.loadModel(saved, { optimize: false });
      using model = tf.loadModel(saved);
      if (place !== "in its session") model.variables;
      result(model);
      await optimizeNow(model);
      result(model, { signature: "doubled" });
      result(model);
      expect(copiesOf(model)).toBe(1);
      for (const each of [model, plain]) result(each, { signature: "learn" });
      expectClose(result(model), result(plain));

      const writing = model.runAsync({ x: image }, { signature: "learn" });
      expect(await optimizeNow(model)).toBe(false);
      (await writing)[Symbol.dispose]();
      result(plain, { signature: "learn" });
      expect(await optimizeNow(model)).toBe(true);
      expectClose(result(model), result(plain));
    });
  }

  test("a write while the copy is being made is not lost", async () => {
    using model = tf.loadModel(layers());
    result(model);
    const optimizing = optimizeNow(model);
    await sleep(6);
    bump(model.variables[0]);
    await optimizing;
    expectClose(result(model), real(model));
  });

  test("a dataset that could write at any time keeps the model as it is", async () => {
    using model = await optimized(layers());
    using data = tf.Dataset.range(2).map((i) => bump(model.variables[0]) && i);
    for (using _ of data) expect(await optimizeNow(model)).toBe(false);
    expectClose(result(model), real(model));
  });

  test("saving sees the real weights, and reading them keeps the copy", async () => {
    using model = await optimized(layers());
    const path = join(folder.path, "again");
    tf.saveModel(path, {
      signatures: { [SIGNATURE]: { inputs: images, fn: (x) => model.run(x) } },
      variables: model,
    });
    using again = tf.loadModel(path);
    const values = ({ variables }) => variables.map((variable) => `${variable.data()}`).sort();
    expect(values(again)).toEqual(values(model));
    expectClose(result(again), result(model));
    expect(copiesOf(model)).toBe(1);
  });

  test("a model that is written to between runs is not optimized", async () => {
    using model = tf.loadModel(layers());
    for (let i = 0; i < 250; i++) {
      tf.tidy(() => void bump(model.variables[0]));
      result(model);
      expect(copiesOf(model)).toBe(0);
    }
  });
});
