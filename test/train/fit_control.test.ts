import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { scratch } from "../support/process.ts";
import { line, near, range } from "./fit_tasks.ts";

const { nn, losses, metrics } = tf;

/** Fits for one step in each epoch, with a validation score that follows a script. */
async function scripted(scores, options) {
  using task = line();
  const weights = [];
  const score = () => tf.tensor([0, ...scores]).gather(task.optimizer.step.read());
  const history = await tf.fit(task.model, [[1], [2]], {
    ...{ ...task.options, validation: [[1], [2]], metrics: { score }, epochs: scores.length },
    onEpoch: () => weights.push(task.w.item()),
    ...options,
  });
  return { history, kept: weights.indexOf(task.w.item()) + 1 };
}

describe("earlyStopping", () => {
  for (const [options, last, kept] of [
    [{}, 3, 3],
    [{ patience: 2 }, 6, 6],
    [{ patience: 2, restoreBestWeights: true }, 6, 4],
    [{ patience: 2, minDelta: 0.5, restoreBestWeights: true }, 4, 2],
    [{ patience: 9, restoreBestWeights: true }, 7, 4],
    [{ patience: 2, baseline: 1 }, 3, 3],
    [{ startFromEpoch: 4 }, 6, 6],
    [{ patience: 2, mode: "max", restoreBestWeights: true }, 3, 1],
  ]) {
    test(`with ${JSON.stringify(options)} ends at epoch ${last}, with the weights of ${kept}`, async () => {
      const earlyStopping = { monitor: "val_score", mode: "min", ...options };
      const run = await scripted([5, 3, 4, 2.8, 3, 3, 3], { earlyStopping });
      expect([run.history.length, run.kept]).toEqual([last, kept]);
    });
  }

  test("and reduceLROnPlateau refuse what they cannot follow, before any step", async () => {
    using scheduled = new tf.optimizers.SGD({ learningRate: (step) => step.mul(0) });
    for (const [options, message] of [
      [{ earlyStopping: { monitor: "val_lose" } }, 'must be one of "loss", "score", "val_loss"'],
      [{ earlyStopping: { monitor: "val_loss" }, validation: undefined }, "nothing is validated"],
      [{ earlyStopping: { monitor: "score" } }, "Give mode"],
      [{ earlyStopping: { patients: 1 } }, 'Did you mean "patience"'],
      [{ reduceLROnPlateau: { factor: 1 } }, "factor must be"],
      [{ reduceLROnPlateau: {}, optimizer: scheduled }, "follows a schedule"],
    ])
      await expect(scripted([1], options)).rejects.toThrow(message);
  });
});

test("reduceLROnPlateau waits, cools down, and stops at its least rate", async () => {
  const reduceLROnPlateau = {
    monitor: "val_score",
    mode: "min",
    factor: 0.5,
    patience: 2,
    cooldown: 2,
    minLr: 0.03,
  };
  const { history } = await scripted([2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1], { reduceLROnPlateau });
  expect(history.map(({ learningRate }) => learningRate)).toEqual([
    0.1, 0.1, 0.1, 0.1, 0.05, 0.05, 0.05, 0.03, 0.03, 0.03, 0.03,
  ]);
});

test("onBatch is awaited with each batch's scores, and an epoch that it cuts short is not saved", async () => {
  using dir = scratch();
  using task = line(0);
  const checkpoint = new tf.Checkpoint({ w: task.w }, { directory: dir.path });
  const seen = [];
  const onBatch = async (scores) => (seen.push(await scores) === 3 ? "stop" : undefined);
  const options = { ...task.options, batchSize: 1, shuffle: false, epochs: 5, checkpoint, onBatch };
  const history = await tf.fit(task.model, [range(2), [1, 3]], options);
  expect(seen).toEqual([
    { epoch: 1, batch: 1, loss: 1 },
    { epoch: 1, batch: 2, loss: 9 },
    { epoch: 2, batch: 1, loss: 1 },
  ]);
  expect(history.map(({ loss }) => loss)).toEqual([5, 1]);
  expect(checkpoint.latest).toMatch(/ckpt-1$/);
});

for (const more of [{}, { stepsPerEpoch: 4, dtype: "mixed_float16" }]) {
  test(`a run that is stopped after every epoch ends as an unbroken one, with ${JSON.stringify(more)}`, async () => {
    using dir = scratch();
    const { dtype, ...cut } = more;
    const x = range(20).map((i) => [Math.sin(i), Math.cos(3 * i)]);
    const y = range(20).map((i) => Number(i % 3 === 0));
    const train = async (name, epochs, seed) => {
      tf.setRandomSeed(seed);
      using model = new nn.Sequential([
        new nn.Dense(4, {
          dtype,
          kernelRegularizer: nn.regularizers.l2(),
          kernelConstraint: nn.constraints.maxNorm(),
        }),
        new nn.Dropout(0.2),
        new nn.Dense(1, { activation: "sigmoid" }),
      ]);
      using optimizer = new tf.optimizers.Adam({ learningRate: 0.3 });
      using auc = new metrics.AUC();
      const checkpoint = new tf.Checkpoint({ model, optimizer }, { directory: dir.file(name), keep: 1 });
      const history = await tf.fit(model, [x, y], {
        ...{ optimizer, checkpoint, epochs, loss: losses.binaryCrossentropy, metrics: { auc }, ...cut },
        ...{ batchSize: 5, validationSplit: 0.25, classWeight: { 1: 2 }, verbose: false },
        earlyStopping: { patience: 3, minDelta: 1, restoreBestWeights: true },
        reduceLROnPlateau: { patience: 2, minDelta: 1 },
      });
      const weights = model.weights.map((weight) => weight.toArray());
      expect(checkpoint.restore().unused).toEqual([]);
      return { history: history.map(({ seconds: _, ...scores }) => scores), weights };
    };
    try {
      const whole = await train("whole", 9, 1);
      expect(whole.history.map(({ learningRate }) => learningRate)).toEqual(near([0.3, 0.3, 0.3, 0.03]));
      const parts = [];
      for (const epochs of [1, 2, 3, 9, 9]) parts.push(await train("parts", epochs, epochs));
      expect(parts.flatMap(({ history }) => history)).toEqual(whole.history);
      for (const { weights } of parts) expect(weights).toEqual(whole.weights);
    } finally {
      tf.setRandomSeed(null);
    }
  }, 30_000);
}

describe("loss scaling", () => {
  for (const options of [undefined, {}, { xla: true }]) {
    test(`skips an overflow, halves, doubles and is checkpointed, compiled with ${JSON.stringify(options)}`, () => {
      using dir = scratch();
      using w = new tf.Variable(0);
      const make = () =>
        new tf.optimizers.SGD({
          learningRate: 1,
          lossScale: { initialScale: 2 ** 16, dynamicGrowthSteps: 2 },
        });
      using optimizer = make();
      const minimize = () => optimizer.minimize(() => w.cast("float16").cast("float32"));
      using compiled = options && tf.compile(minimize, options);
      const states = range(4).map(() => {
        (compiled ?? minimize)().dispose();
        return [w.item(), optimizer.lossScale / 2 ** 15];
      });
      expect(states).toEqual([
        [0, 1],
        [-1, 1],
        [-2, 2],
        [-2, 1],
      ]);
      using other = make();
      new tf.Checkpoint({ optimizer: other }).restore(
        new tf.Checkpoint({ optimizer }, { directory: dir.path }).save(),
      );
      expect([other.lossScale, other.step.item()]).toEqual([2 ** 15, 2n]);
    });
  }

  test("is fit's default for float16 layers, whose small gradients would else vanish", async () => {
    const train = async (options) => {
      using model = new nn.Dense(1, { useBias: false, dtype: "mixed_float16" }).setWeights([[[0]]]);
      using optimizer = new tf.optimizers.SGD({ learningRate: 2 ** 30, ...options });
      const loss = (_, p) => p.cast("float32").mul(2 ** -30);
      await tf.fit(model, [[[1]], [0]], { optimizer, loss, verbose: false });
      return model.kernel.item();
    };
    expect([await train({}), await train({ lossScale: 2 ** 14 }), await train({ lossScale: 1 })]).toEqual([
      -1, -1, 0,
    ]);
  });
});
