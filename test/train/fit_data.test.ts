import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";
import { line, near, range, squares } from "./fit_tasks.ts";

const { nn, losses, metrics } = tf;
const same = (x) => x;

describe("fit on tensors and arrays", () => {
  /** The labels that it trains on, one at a time, in each epoch. */
  async function orders(options) {
    using task = line(0);
    const seen = [];
    const history = await tf.fit(task.model, [range(8), range(8)], {
      ...task.options,
      batchSize: 1,
      epochs: 2,
      metrics: { label: same },
      onBatch: ({ epoch, batch, label }) => {
        seen[epoch - 1] ??= [];
        seen[epoch - 1][batch - 1] = label;
      },
      ...options,
    });
    return { seen, history };
  }

  test("shuffles each epoch anew, by its seed, and validates on the last examples", async () => {
    const { seen, history } = await orders({ seed: 1, validationSplit: 0.25 });
    for (const order of seen) expect(order.toSorted()).toEqual(range(6));
    expect(seen[0]).not.toEqual(seen[1]);
    expect(history[1].validation).toEqual({ loss: 42.5, label: 6.5 });
    expect((await orders({ seed: 1, validationSplit: 0.25 })).seen).toEqual(seen);
    expect((await orders({ shuffle: false })).seen).toEqual([range(8), range(8)]);
  });

  test("trains a model whose sizes are inferred, on plain ids and class numbers", async () => {
    for (const loss of [
      nn.losses.sparseSoftmaxCrossEntropy,
      losses.sparseCategoricalCrossentropy.with({ fromLogits: true }),
    ]) {
      using model = new nn.Sequential([
        new nn.Embedding(3, 4, { seed: 1 }),
        new nn.Flatten(),
        new nn.Dense(3, { seed: 2 }),
      ]);
      using optimizer = new tf.optimizers.Adam({ learningRate: 0.1 });
      const data = [range(3).map((id) => [id]), [2, 0, 1]];
      const options = { optimizer, loss, metrics: { accuracy: nn.accuracy }, epochs: 20, verbose: false };
      expect((await tf.fit(model, data, options)).at(-1).accuracy).toBe(1);
    }
  });

  test("takes strings, ragged and sparse tensors, in an object", async () => {
    using task = line(0);
    using counts = tf.ragged.constant([[1, 2], [], [4]]);
    using flags = new tf.SparseTensor([[1, 1]], [10], [3, 2]);
    const sum = ({ text, counts, flags }) =>
      tf.strings.length(text).cast("float32").add(counts.toTensor().sum(1)).add(flags.toTensor().sum(1));
    const x = { text: ["a", "bb", ""], counts, flags };
    const options = { ...task.options, batchSize: 2, seed: 3, epochs: 2, validation: [x, [4, 12, 5]] };
    const history = await tf.fit((x) => sum(x).add(task.w), [x, [4, 12, 4]], options);
    expect(history[1]).toMatchObject(near({ loss: 0, validation: { loss: 1 / 3 } }));
    expect(counts.disposed).toBe(false);
  });

  test("ragged ids train as padded ones do under a mask", async () => {
    using ragged = tf.ragged.constant([[1, 2], [3], [2, 3, 1]], { dtype: "int32" });
    const train = async (ids, maskZero) => {
      using model = new nn.Sequential([
        new nn.Embedding(4, 1, { maskZero, seed: 1 }),
        new nn.GlobalAveragePooling1D(),
      ]);
      using optimizer = new tf.optimizers.SGD({ learningRate: 0.1 });
      await tf.fit(model, [ids, [1, 2, 3]], {
        optimizer,
        loss: losses.huber,
        batchSize: 2,
        seed: 1,
        verbose: false,
      });
      return model.weights[0].toArray();
    };
    expect(await train(ragged, false)).toEqual(near(await train(ragged.toTensor(), true)));
  });

  test("says what is wrong with the data", async () => {
    using task = line();
    const data = [range(4), range(4)];
    using dataset = tf.Dataset.fromTensorSlices(data.map((part) => Float32Array.from(part))).batch(2);
    for (const [given, options, message] of [
      [[range(4), range(3)], {}, "one row for each example, and their shapes are [4], [3]"],
      [[range(4), undefined], {}, "holds undefined"],
      [[[], []], {}, "the data is empty"],
      [data, { batchSize: 0 }, "batchSize must be"],
      [data, { validationSplit: 0.9 }, "none of the 4 examples to train on"],
      [data, { validationSplit: 0.5, validation: data }, "Choose one"],
      [data, { sampleWeight: range(4) }, "Have it give a value for each example"],
      [data, { classWeight: { cat: 2 } }, "a class in classWeight must be an integer"],
      [data, { metrics: { auc: metrics.AUC } }, "with new"],
      [data, { loss: { a: squares } }, 'for the output "a", and the labels are one tensor'],
      [data, { lossWeights: { a: 1 } }, "loss has no entry for it"],
      [dataset, { batchSize: 2 }, "Use its batch method"],
      [dataset, { validationSplit: 0.5 }, "take and skip"],
    ])
      await expect(tf.fit(task.model, given, { ...task.options, ...options })).rejects.toThrow(message);
    await expect(tf.fit(task.model, ...data, task.options)).rejects.toThrow("Give [x, y]");
    expect(task.w.item()).toBe(0);
  });

  test("frees all that it makes", async () => {
    using model = new nn.Dense(1, { activation: "sigmoid", kernelRegularizer: nn.regularizers.l2() });
    using optimizer = new tf.optimizers.Adam();
    using auc = new metrics.AUC();
    using x = tf.ones([6, 2]);
    const round = async () => {
      await tf.fit(model, [x, [0, 1, 0, 1, 0, 1], range(6)], {
        ...{ optimizer, loss: losses.binaryCrossentropy, metrics: { auc }, classWeight: [1, 2] },
        ...{ validationSplit: 0.3, batchSize: 3, epochs: 2, verbose: false, onBatch() {} },
        ...{ earlyStopping: { restoreBestWeights: true }, reduceLROnPlateau: {} },
      });
      (await tf.predict(model, x, { batchSize: 4 })).dispose();
    };
    await round();
    const before = settledMemory();
    await round();
    expect(tf.memory()).toEqual(before);
  });
});

describe("weights", () => {
  test("weigh the loss and weightedMetrics, and not metrics", async () => {
    using plain = new metrics.MeanAbsoluteError();
    using weighted = new metrics.MeanAbsoluteError();
    const [x, y, weight] = [[1, 2, 3], Float32Array.of(0, 0, 0), Float32Array.of(3, 0, 1)];
    const distance = (y, p) => p.sub(y).abs();
    const options = { metrics: { plain, distance }, weightedMetrics: { weighted, far: distance } };
    const wanted = near({ loss: 4, plain: 2, distance: 2, weighted: 1.5, far: 1.5 });
    using dataset = tf.Dataset.fromTensorSlices([x, y, weight]).batch(2);
    for (const loss of [losses.meanSquaredError, squares]) {
      expect(await tf.evaluate(same, dataset, { ...options, loss })).toEqual(wanted);
      expect(await tf.evaluate(same, [x, y], { ...options, loss, sampleWeight: weight })).toEqual(wanted);
    }
  });

  test("of classes are those of their examples, in training only", async () => {
    const x = [[1], [2], [3]];
    for (const [y, loss] of [
      [[0, 2, 1], losses.sparseCategoricalCrossentropy],
      [tf.oneHot(Int32Array.of(0, 2, 1), 3), losses.categoricalCrossentropy],
    ]) {
      const train = async (options) => {
        using model = new nn.Dense(3, { activation: "softmax", seed: 1 });
        using optimizer = new tf.optimizers.SGD({ learningRate: 0.5 });
        const all = { optimizer, loss, validation: [x, y], verbose: false, ...options };
        const [{ seconds: _, ...scores }] = await tf.fit(model, [x, y], all);
        return scores;
      };
      expect(await train({ classWeight: { 1: 5, 0: 0.5 } })).toEqual(
        near(await train({ sampleWeight: [0.5, 1, 5] })),
      );
    }
  });

  test("a layer's mask leaves padding out, in batches of any size", async () => {
    using model = new nn.Sequential([new nn.Embedding(3, 1, { maskZero: true })]).setWeights([
      [[9], [1], [2]],
    ]);
    using error = new metrics.MeanAbsoluteError();
    const ids = [
      [1, 0, 0],
      [2, 2, 1],
    ];
    for (const batchSize of [1, 2]) {
      const options = { loss: losses.meanSquaredError, metrics: { error, squares }, batchSize };
      expect(await tf.evaluate(model, [ids, tf.zeros([2, 3, 1])], options)).toEqual(
        near({ loss: 2.5, error: 1.5, squares: 2.5 }),
      );
    }
  });
});

describe("scores", () => {
  test("of ragged labels and outputs are over their values, whatever the batches", async () => {
    using task = line(0.1);
    using error = new metrics.MeanAbsoluteError();
    using rows = tf.ragged.constant([[1], [], [2, 2, 3], [4, 0]]);
    const model = (x) => x.withFlatValues(x.flatValues.mul(task.w));
    const options = { loss: losses.meanSquaredError, metrics: { error } };
    for (const batchSize of [1, 3])
      expect(await tf.evaluate(model, [rows, rows], { ...options, batchSize })).toEqual(
        near({ loss: 34 / 6, error: 2 }),
      );
    using dataset = tf.Dataset.fromTensorSlices([rows, rows]).batch(4);
    await tf.fit(model, dataset, { ...task.options, ...options });
    expect(task.w.item()).toBeCloseTo(6.8 / 6, 5);
  });

  for (const xla of [false, true]) {
    test(`a stateful metric is right over an epoch, with xla ${xla}`, async () => {
      using task = line(0);
      using recall = new metrics.Recall();
      using precision = new metrics.Precision({ thresholds: [0.1, 0.5] });
      const data = [
        [0.2, 0.3, 0.9, 0.8, 0.7],
        [0, 0, 1, 1, 1],
      ];
      const options = { ...task.options, metrics: { recall, precision }, batchSize: 2, shuffle: false, xla };
      const history = await tf.fit((x) => x.add(task.w), data, { ...options, validation: data, epochs: 2 });
      const wanted = near({ recall: 1, precision: [0.6, 1] });
      expect(history[1]).toMatchObject({ ...wanted, validation: wanted });
      expect(recall.result().item()).toBe(1);
    });
  }

  test("penalties join the loss, and constraints hold after each step", async () => {
    const { regularizers, constraints } = nn;
    using model = new nn.Dense(2, {
      useBias: false,
      kernelRegularizer: regularizers.l2(0.5),
      activityRegularizer: regularizers.l1(1),
      kernelConstraint: constraints.nonNeg(),
    }).setWeights([[[4, 0.1]]]);
    using optimizer = new tf.optimizers.SGD({ learningRate: 0.1 });
    const [data, loss] = [[[[1]], [[4, 0.1]]], losses.meanSquaredError];
    expect(await tf.evaluate(model, data, { loss })).toEqual(near({ loss: 8.005 + 4.1 }));
    const [epoch] = await tf.fit(model, data, { optimizer, loss, verbose: false });
    expect(epoch.loss).toBeCloseTo(8.005 + 4.1, 5);
    expect(model.kernel.toArray()).toEqual(near([[3.5, 0]]));
  });

  test("each output has its own loss, weight and metrics", async () => {
    using task = line(0.01);
    using error = new metrics.MeanAbsoluteError();
    const model = ([a, b]) => ({ sum: a.add(b).add(task.w), first: a.add(task.w) });
    const data = [[Float32Array.of(1, 2), Float32Array.of(3, 4)], { sum: [0, 0], first: [0, 0] }];
    const loss = { sum: losses.meanSquaredError, first: losses.meanAbsoluteError };
    const options = {
      loss,
      lossWeights: { first: 10 },
      metrics: { error: { output: "sum", metric: error } },
    };
    const [epoch] = await tf.fit(model, data, { ...task.options, ...options });
    expect(epoch).toMatchObject({ loss: 41, sum_loss: 26, first_loss: 1.5, error: 5 });
    expect(task.w.item()).toBeCloseTo(-0.2, 5);
    await expect(tf.evaluate(model, data, { loss: loss.sum })).rejects.toThrow("the model gives sum, first");
  });
});

describe("predict", () => {
  test("joins the batches of each output, out of training mode", async () => {
    const model = (x, { training }) => ({ twice: x.mul(2), rest: [x.add(Number(training))] });
    using dataset = tf.Dataset.fromTensorSlices([Float32Array.from(range(5)), tf.zeros([5])]).batch(2);
    for (const [inputs, options] of [[range(5), { batchSize: 2 }], [dataset], [dataset.map(([x]) => x)]]) {
      using outputs = await tf.predict(model, inputs, options);
      expect([outputs.twice.toArray(), outputs.rest[0].toArray()]).toEqual([[0, 2, 4, 6, 8], range(5)]);
    }
    const readsValues = (x) => (tf.ops.Where(x).shape[0] >= 0 ? x : null);
    expect((await tf.predict(readsValues, range(3), { batchSize: 2 })).toArray()).toEqual(range(3));
    expect((await tf.predict(same, tf.zeros([0, 3]))).shape).toEqual([0, 3]);
  });

  test("gives a ragged tensor for ragged outputs, and for batches of different lengths", async () => {
    const rows = [[1], [2, 3], []];
    expect((await tf.predict(same, tf.ragged.constant(rows), { batchSize: 2 })).toArray()).toEqual(rows);
    expect((await tf.predict(same, tf.ragged.constant(rows))).toArray()).toEqual(rows);
    const padded = await tf.predict((x) => x.toTensor(), tf.ragged.constant(rows), { batchSize: 1 });
    expect(padded.toArray()).toEqual(rows);
    const sparse = tf.sparse.fromDense([[0], [2], [3]]);
    expect((await tf.predict(same, sparse, { batchSize: 2 })).toArray()).toEqual([[0], [2], [3]]);
  });
});

describe("a confidently wrong model has its true loss, and learns", () => {
  for (const [activation, units, loss, label] of [
    ["sigmoid", 1, losses.binaryCrossentropy, [0]],
    ["softmax", 2, losses.categoricalCrossentropy, [0, 1]],
    ["softmax", 2, losses.sparseCategoricalCrossentropy, 1],
  ]) {
    test(`through a ${activation}, with the label ${label}`, async () => {
      using model = new nn.Dense(1, units, { activation, useBias: false });
      model.setWeights([[[1, 0].slice(0, units)]]);
      using optimizer = new tf.optimizers.SGD({ learningRate: 0.001 });
      const [epoch] = await tf.fit(model, [[[40]], [label]], { optimizer, loss, verbose: false });
      expect(epoch.loss).toBeCloseTo(40, 4);
      expect(model.kernel.data()[0]).toBeCloseTo(1 - 0.001 * 40, 5);
    });
  }
});
