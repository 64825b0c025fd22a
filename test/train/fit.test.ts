import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";
import { runScript, scratch } from "../support/process.ts";
import { line } from "./fit_tasks.ts";

const loss = (labels, predictions) => predictions.sub(labels).square().mean();
const pairs = (xs, ys) => tf.tidy(() => tf.Dataset.fromTensorSlices([tf.tensor(xs), tf.tensor(ys)]));

describe("fit", () => {
  for (const xla of [false, true]) {
    test(`takes the steps of gradient descent, with xla ${xla}`, async () => {
      using task = line();
      using data = pairs([1], [2]).batch(1);
      const history = await tf.fit(task.model, data, { ...task.options, epochs: 2, xla });
      expect(history.map(({ epoch }) => epoch)).toEqual([1, 2]);
      expect(history[0].loss).toBeCloseTo(4, 5);
      expect(history[1].loss).toBeCloseTo(2.56, 5);
      expect(task.w.item()).toBeCloseTo(0.72, 5);
    });

    for (const [bad, word] of [
      [NaN, "NaN"],
      [Infinity, "infinite"],
    ]) {
      test(`stops at a loss that is ${word} before its update, with xla ${xla}`, async () => {
        using task = line();
        using data = pairs([1, 1, 1], [2, bad, 2]).batch(1);
        await expect(tf.fit(task.model, data, { ...task.options, xla })).rejects.toThrow(
          `${word} at step 2 of epoch 1`,
        );
        expect(task.w.item()).toBeCloseTo(0.4, 5);
        expect(task.optimizer.step.item()).toBe(1n);
      });
    }
  }

  test("trains a Module in training mode, and validates it out of it", async () => {
    const modes = [];
    class Scale extends tf.nn.Module {
      w = new tf.Variable(0);
      frozen = new tf.Variable(1, { trainable: false });
      forward(x, { training }) {
        modes.push(training);
        return x.mul(this.w).mul(this.frozen);
      }
    }
    using model = new Scale();
    using optimizer = new tf.optimizers.SGD({ learningRate: 0.1 });
    using data = pairs([1], [2]).batch(1);
    const [first] = await tf.fit(model, data, {
      optimizer,
      loss,
      validation: data,
      epochs: 3,
      verbose: false,
    });
    expect(modes).toEqual([true, false]);
    expect(first.validation.loss).toBeCloseTo(2.56, 5);
    expect(model.frozen.item()).toBe(1);
  });

  test("trains an embedding with Adam to the same weights with and without XLA", async () => {
    const train = async (xla) => {
      using model = new tf.nn.Embedding(4, 1, { seed: 1 });
      using optimizer = new tf.optimizers.Adam({ learningRate: 0.1 });
      using data = pairs(Int32Array.of(0, 0, 2), [[1], [2], [3]]).batch(2);
      await tf.fit(model, data, { optimizer, loss, epochs: 2, xla, verbose: false });
      return [...model.variables[0].data()];
    };
    expect(await train(true)).toEqual((await train(false)).map((weight) => expect.closeTo(weight, 4)));
  });

  test("traces a few times only, however many shapes there are", async () => {
    using task = line(0);
    let traces = 0;
    const model = (x) => {
      traces++;
      return task.model(x);
    };
    using data = tf.Dataset.fromIterable(
      async function* () {
        for (let n = 1; n <= 20; n++) yield [new Float32Array(n), new Float32Array(n).fill(n === 20 ? 1 : 0)];
      },
      {
        spec: [
          { dtype: "float32", shape: [null] },
          { dtype: "float32", shape: [null] },
        ],
      },
    );
    const history = await tf.fit(model, data, { ...task.options, epochs: 2 });
    expect(traces).toBe(3);
    expect(history[1].loss).toBeCloseTo(20 / 210, 6);
  });

  test("runs on through the dataset with stepsPerEpoch", async () => {
    using task = line(0);
    using data = pairs([0, 0, 0], [1, 2, 3]).batch(1);
    const history = await tf.fit(task.model, data, { ...task.options, epochs: 3, stepsPerEpoch: 2 });
    expect(history.map(({ loss }) => loss)).toEqual([2.5, 5, 6.5]);
  });

  test("stops when onEpoch says so", async () => {
    using task = line();
    using data = pairs([1], [2]).batch(1);
    const onEpoch = async ({ epoch }) => (epoch === 2 ? "stop" : undefined);
    expect(await tf.fit(task.model, data, { ...task.options, epochs: 9, onEpoch })).toHaveLength(2);
  });

  test("lets a timer abort it in the middle of an epoch, and frees what it made", async () => {
    using task = line();
    using data = pairs([1, 2, 3], [2, 4, 6]).batch(2);
    await tf.fit(task.model, data, task.options);
    const before = settledMemory().tensors;
    await tf.fit(task.model, data, {
      ...task.options,
      epochs: 20,
      validation: data,
      metrics: { again: loss },
    });
    const controller = new AbortController();
    setTimeout(() => controller.abort(new Error("enough")), 50);
    const options = { ...task.options, stepsPerEpoch: 1e9, signal: controller.signal };
    await expect(tf.fit(task.model, data, options)).rejects.toThrow("enough");
    expect(tf.memory().tensors).toBe(before);
  });

  test("logs each epoch for TensorBoard", async () => {
    using dir = scratch();
    using task = line(0);
    using data = pairs([1], [2]).batch(1);
    using validation = pairs([1], [3]).batch(1);
    await tf.fit(task.model, data, { ...task.options, epochs: 2, validation, logDir: dir.path });
    const read = (run) =>
      [...tf.readEvents(dir.file(run))].map(({ tag, step, value }) => `${tag} ${step} ${value}`);
    expect(read("train")).toEqual(["loss 1 4", "loss 2 4"]);
    expect(read("validation")).toEqual(["loss 1 9", "loss 2 9"]);
  });

  for (const stepsPerEpoch of [undefined, 2]) {
    test(`resumes to the same weights as not stopping, with stepsPerEpoch ${stepsPerEpoch}`, async () => {
      using dir = scratch();
      const train = async (name, epochs) => {
        using model = new tf.nn.Dense(1, 1, { seed: 1 });
        using optimizer = new tf.optimizers.Adam({ learningRate: 0.1 });
        using data = pairs([[1], [2], [3], [4], [5]], [[3], [1], [4], [1], [5]])
          .shuffle(5, { seed: 3 })
          .batch(2);
        const checkpoint = new tf.Checkpoint({ model, optimizer }, { directory: dir.file(name) });
        const history = await tf.fit(model, data, {
          optimizer,
          loss,
          epochs,
          stepsPerEpoch,
          checkpoint,
          verbose: false,
        });
        return {
          epochs: history.map(({ epoch }) => epoch),
          weights: model.variables.map((v) => v.toArray()),
        };
      };
      const { weights } = await train("whole", 4);
      await train("parts", 2);
      expect(await train("parts", 4)).toEqual({ epochs: [3, 4], weights });
      expect(await train("parts", 4)).toEqual({ epochs: [], weights });
    });
  }

  test("prints plain lines to a pipe, and a bar on a terminal", () => {
    const { stdout, stderr } = runScript(
      `
      import process from "node:process";
      const w = new tf.Variable(0);
      const data = tf.Dataset.fromTensorSlices([tf.tensor([1, 1, 1]), tf.tensor([2, 2, 2])]).batch(2);
      const optimizer = new tf.optimizers.SGD({ learningRate: 0 });
      const fit = () => tf.fit((x) => x.mul(w), data, { optimizer, loss: ${loss}, variables: [w] });
      await fit();
      Object.defineProperty(process.stdout, "isTTY", { value: true });
      await fit();`,
      { env: { TERM: "xterm" } },
    );
    const [plain, drawn] = stdout.split("\n");
    expect(stderr).toBe("");
    expect(plain).toMatch(/^Epoch 1\/1 {2}[\d.]+ s {2}loss 4.000$/);
    expect(drawn).toContain("\r\x1b[KEpoch 1/1  [==========          ]  step 1/2  loss 4.000\r\x1b[K");
  });

  test("says what is wrong with its arguments", async () => {
    using task = line();
    using data = pairs([1], [2]).batch(1);
    for (const [dataset, options, message] of [
      [data, { epoch: 2 }, 'Did you mean "epochs"'],
      [data, { variables: undefined }, "Give them as variables"],
      [data, { variables: [] }, "depends on no trainable variable"],
      [data, { optimizer: "adam" }, "optimizer must be"],
      [data, { loss: "mse" }, '"loss" must be a function'],
      [data, { metrics: [loss] }, "metrics must be an object"],
      [data, { metrics: { epoch: loss } }, "another name"],
      [data, { checkpoint: "dir" }, "checkpoint must be"],
      [data, { validation: data.repeat() }, "validation dataset is endless"],
      [data.repeat(), {}, "Give stepsPerEpoch"],
      [data.filter(([x]) => x.sum().less(0)), { stepsPerEpoch: 1 }, "is empty"],
      [tf.Dataset.range(3), {}, "elements [x, y]"],
      [[[1, 2]], {}, "must be a Dataset"],
    ]) {
      await expect(tf.fit(task.model, dataset, { ...task.options, ...options })).rejects.toThrow(message);
    }
    expect(task.w.item()).toBe(0);
  });
});

describe("evaluate", () => {
  test("counts each example the same, in a smaller last batch too", async () => {
    using data = tf.Dataset.fromTensorSlices([{ a: [0, 0, 0] }, [0, 0, 3]]).batch(2);
    const metrics = { right: (labels, predictions) => labels.equal(predictions) };
    expect(await tf.evaluate(({ a }) => a, data, { loss, metrics })).toEqual({ loss: 3, right: 2 / 3 });
  });
});
