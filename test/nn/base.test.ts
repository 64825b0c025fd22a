import { expect, test } from "bun:test";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";
import { expectError } from "../support/shared.ts";
import { expectClose } from "./cases.ts";

const { nn } = tf;
const make = () => new nn.Sequential([new nn.Dense(3, { activation: "tanh" }), new nn.Dense(1)]);
const shapesOf = (model) => model.variables.map(({ shape }) => shape);
const BUILT = [[2, 3], [3], [3, 1], [1]];

function scratch() {
  const path = mkdtempSync(join(tmpdir(), "tfi-layers-"));
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true }) };
}

test("a size that is left out gives the paths and numbers of one that is stated", () => {
  using stated = new nn.Dense(2, 3, { seed: 5 });
  using inferred = new nn.Dense(3, { seed: 5 });
  expect(inferred.variables).toEqual([]);
  inferred.forward([[1, 2]]).dispose();
  expect([...inferred.namedVariables().keys()]).toEqual(["kernel", "bias"]);
  expect(inferred.kernel.toArray()).toEqual(stated.kernel.toArray());
});

test("the first call may be under a tape, in a later trace, in a branch or in an export", () => {
  using folder = scratch();
  const firstCalls = [
    (model, x) => {
      using tape = new tf.GradientTape();
      const y = tape.record(() => model.forward(x).sum());
      expectClose(tape.gradient(y, model.trainableVariables)[3], [1]);
    },
    (model, x) => {
      using f = tf.compile((x, isUsed) => (isUsed ? model.forward(x) : x));
      f(x, false);
      expectClose(f(x, true), model.forward(x));
    },
    (model, x) => {
      using f = tf.compile((x) =>
        tf.cond(
          x.sum().greater(0),
          () => model.forward(x).sum(),
          () => x.sum(),
        ),
      );
      expectClose(f(x), model.forward(x).sum());
    },
    (model, x) => {
      const inputs = { x: { dtype: "float32", shape: [null, 2] } };
      const fn = ({ x }) => ({ y: model.forward(x) });
      tf.saveModel(join(folder.path, "model"), {
        variables: model,
        signatures: { serving_default: { fn, inputs } },
      });
      using loaded = tf.loadSavedModel(join(folder.path, "model"));
      expectClose(loaded.run({ x }).y, model.forward(x));
    },
    (model) => model.build([null, 2]),
  ];
  for (const call of firstCalls) {
    using model = make();
    tf.tidy(() => void call(model, tf.tensor([[1, 2]])));
    expect(shapesOf(model)).toEqual(BUILT);
  }
});

test("fit resumes into a model that has never run, with its optimizer's slots and an unused layer", async () => {
  using folder = scratch();
  using data = tf.tidy(() =>
    tf.Dataset.fromTensorSlices([
      tf.tensor([
        [0, 1],
        [1, 2],
      ]),
      tf.tensor([[1], [3]]),
    ]).batch(2),
  );
  const train = async (name, epochs) => {
    tf.setRandomSeed(epochs === 4 && name === "split" ? 2 : 1);
    using model = make();
    using unused = new nn.Dense(2);
    using optimizer = new tf.optimizers.Adam({ learningRate: 0.1 });
    const checkpoint = new tf.Checkpoint(
      { model, unused, optimizer },
      { directory: join(folder.path, name) },
    );
    await tf.fit(model, data, {
      optimizer,
      checkpoint,
      epochs,
      loss: nn.losses.meanSquaredError,
      verbose: false,
    });
    return model.variables.map((variable) => variable.toArray());
  };
  try {
    await train("split", 2);
    expect(await train("split", 4)).toEqual(await train("whole", 4));
  } finally {
    tf.setRandomSeed(null);
  }
});

test("a checkpoint that does not fit leaves a model unbuilt, and one that does fixes its input's size", () => {
  using folder = scratch();
  using saved = make().build([null, 2]);
  const path = new tf.Checkpoint({ model: saved }, { directory: folder.path }).save();
  using wider = new nn.Sequential([new nn.Dense(3), new nn.Dense(2), new nn.Dense(2)]);
  const restore = (model) => new tf.Checkpoint({ model }).restore(path);
  expectError(
    () => restore(wider),
    "INVALID_ARGUMENT",
    /layers\/1\/kernel" is float32.*layers\/2\/bias" is missing/s,
  );
  expect(wider.variables).toEqual([]);
  using model = make();
  restore(model);
  expect(shapesOf(model)).toEqual(BUILT);
  expectError(() => model.forward([[1, 2, 3]]), "INVALID_ARGUMENT", /layers\/0.*\[1, 3\].*2\]/);
});

test("setWeights runs no initializer, and changes nothing unless all values fit", () => {
  const initializer = () => {
    throw new Error("drawn");
  };
  using dense = new nn.Dense(1, { initializer });
  expectError(
    () =>
      dense.setWeights([
        [[1], [2]],
        [1, 2],
      ]),
    "INVALID_ARGUMENT",
    /bias is float32 \[1\]/,
  );
  expectError(() => dense.setWeights([]), "INVALID_ARGUMENT", /it has 2/);
  expect(dense.weights).toEqual([]);
  using y = dense.setWeights([[[1], [2]], [10]]).forward([[3, 4]]);
  expect(y.toArray()).toEqual([[21]]);
});

test("an error names the layer's path, through plain modules too", () => {
  class Net extends nn.Module {
    blocks = [make(), make().build([null, 2])];
    forward(x) {
      return this.blocks[1].forward(x);
    }
  }
  using net = new Net();
  expectError(
    () => net.forward([[1]]),
    "INVALID_ARGUMENT",
    /^Cannot run Dense at blocks\/1\/layers\/0: its input/,
  );
  expectError(
    () => net.blocks[0].build([null, null]),
    "INVALID_ARGUMENT",
    /blocks\/0\/layers\/0.*axis -1.*unknown/,
  );
});

test("summary lists layers, shapes and parameters, and leaves nothing behind", () => {
  const round = () => {
    using model = make();
    model.layers[0].trainable = false;
    expect(model.summary({ print: false })).toContain("not built");
    return model.summary([null, 2], { print: false });
  };
  expect(
    round()
      .split("\n")
      .map((line) => line.split(/ {2,}/)),
  ).toEqual([
    ["Path", "Layer", "Output", "Parameters"],
    ["layers/0", "Dense", "[?, 3]", "9"],
    ["layers/1", "Dense", "[?, 1]", "4"],
    ["13 parameters, 4 trainable"],
  ]);
  const before = settledMemory();
  round();
  expect(tf.memory()).toEqual(before);
});

test("summary shows the shapes of the first call, and leaves out a layer's kept state", () => {
  using model = new nn.Sequential([new nn.GRU(2, { stateful: true })]);
  model.forward([[[1], [2]]]).dispose();
  expect(model.summary({ print: false })).toMatch(/\nlayers\/0 +GRU +\[1, 2\] +30\n30 parameters/);
});

test("an error in a function of a Sequential names its place", () => {
  using model = new nn.Sequential([new nn.Sequential([new nn.Dense(3), (x) => x.reshape([7])])]);
  expectError(() => model.forward([[1]]), "INVALID_ARGUMENT", /the function at layers\/0\/layers\/1: /);
});

test("minimize trains the weights that its loss makes, though they were listed before", () => {
  for (const variablesOf of [(model) => model, (model) => model.trainableVariables]) {
    const options = { initializer: "ones", useBias: false };
    using model = new nn.Sequential([new nn.Dense(1, 1, options), new nn.Dense(1, options)]);
    using optimizer = new tf.optimizers.SGD({ learningRate: 0.5 });
    using step = tf.compile(() => optimizer.minimize(() => model.forward([[1]]).sum(), variablesOf(model)));
    step().dispose();
    expect(model.weights.map((weight) => weight.item())).toEqual([0.5, 0.5]);
  }
});

test("a dtype sets the weights and the arithmetic, and a mixed one keeps float32 weights", () => {
  for (const [dtype, weights, output] of [
    ["float64", "float64", "float64"],
    ["float16", "float16", "float16"],
    ["bfloat16", "bfloat16", "bfloat16"],
    ["mixed_float16", "float32", "float16"],
    ["mixed_bfloat16", "float32", "bfloat16"],
  ]) {
    using dense = new nn.Dense(1, { dtype, initializer: "ones" });
    using tape = new tf.GradientTape();
    tf.tidy(() => {
      const y = tape.record(() => dense.forward(tf.tensor([[1, 2]])));
      const gradient = tape.gradient(y, dense.kernel);
      expect([y.dtype, y.item(), gradient.dtype, gradient.toArray()]).toEqual([
        output,
        3,
        weights,
        [[1], [2]],
      ]);
    });
  }
});

test("penalties and constraints apply to the weights that train", () => {
  const squares = (x) => x.square().sum();
  using dense = new nn.Dense(1, {
    initializer: () => [[-1], [2]],
    kernelRegularizer: squares,
    kernelConstraint: nn.relu,
    activityRegularizer: squares,
  });
  tf.tidy(() => {
    const { losses } = nn.collectLosses(() =>
      dense.forward([
        [1, 1],
        [1, 2],
      ]),
    );
    expect([...losses, ...nn.weightPenalties(dense)].map((loss) => loss.item())).toEqual([5, 5]);
    dense.trainable = false;
    expect([dense.trainableVariables, nn.weightPenalties(dense)]).toEqual([[], []]);
    dense.trainable = true;
    nn.applyConstraints(dense);
    expect(dense.kernel.toArray()).toEqual([[0], [2]]);
  });
});

test("a mask passes through nested Sequentials and functions, until a layer drops it", () => {
  using inner = new nn.Sequential([new nn.Dense(2), nn.relu]);
  using model = new nn.Sequential([inner, new nn.Dense(2)]);
  using pooled = new nn.Sequential([inner, (x) => x.sum(1)]);
  const [x, mask] = [[[[1], [2]]], [[1, 0]]];
  using kept = model.forwardMasked(x, { mask });
  using dropped = pooled.forwardMasked(x, { mask });
  expect([kept.mask.toArray(), dropped.mask]).toEqual([[[true, false]], undefined]);
});
