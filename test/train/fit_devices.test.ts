import { expect, test } from "bun:test";
import { said } from "../distribute/parallel_problem.ts";
import { runScript } from "../support/process.ts";
import { near } from "./fit_tasks.ts";

test("fit over two devices gives one device's losses when the loss reads sizes", () => {
  const losses = said(
    runScript(`
    tf.configure({ cpuDevices: 2 });
    const spec = { dtype: "float32", shape: [2, null] };
    const batch = (length) => [tf.ones([2, length]), tf.ones([2, length])];
    const data = tf.Dataset.fromIterable(() => [2, 3, 4, 5, 6].map(batch), { spec: [spec, spec] });
    const losses = [];
    for (const count of [(y) => y.size, (y) => tf.ops.Where(y).shape[0]]) {
      for (const strategy of [undefined, new tf.MultiDevice({ timeout: 20 })]) {
        const w = new tf.Variable(0);
        const loss = (y, p) => p.sub(y).square().sum().div(count(y));
        const optimizer = new tf.optimizers.SGD({ learningRate: 0.25 });
        const options = { loss, optimizer, strategy, variables: [w], verbose: false };
        losses.push((await tf.fit((x) => x.mul(w), data, options))[0].loss);
      }
    }
    console.log(JSON.stringify(losses));`),
  );
  // Each step halves the error.
  const wanted = (1 + 1 / 4 + 1 / 16 + 1 / 64 + 1 / 256) / 5;
  expect(losses).toEqual(new Array(4).fill(expect.closeTo(wanted, 5)));
}, 60_000);

test("fit over devices gives one device's numbers with masks, weights, penalties, sums and metrics", () => {
  const [masked, maskedOnTwo, summed, summedOnTwo] = said(
    runScript(`
    tf.configure({ cpuDevices: 2 });
    const { nn, losses, metrics } = tf;
    const ids = tf.ragged.constant([[1], [2, 3, 1], [3], [], [2, 2]], { dtype: "int32" });
    const labels = ids.toTensor().mod(2);
    const outcomes = [];
    for (const reduction of ["mean", "sum"]) {
      for (const strategy of [undefined, new tf.MultiDevice({ timeout: 20 })]) {
        tf.setRandomSeed(1);
        const model = new nn.Sequential([
          new nn.Embedding(4, 2, { maskZero: true, embeddingsRegularizer: nn.regularizers.l2(0.1) }),
          new nn.Dense(1, { activation: "sigmoid", activityRegularizer: nn.regularizers.l1(0.1), kernelConstraint: nn.constraints.unitNorm() }),
        ]);
        const history = await tf.fit(model, [ids.toTensor(), labels, [1, 2, 3, 4, 5]], {
          optimizer: new tf.optimizers.SGD({ learningRate: 0.2, lossScale: "dynamic" }),
          loss: losses.binaryCrossentropy.with({ reduction }),
          metrics: { auc: new metrics.AUC() },
          weightedMetrics: { error: (y, p) => p.squeeze(-1).sub(y.cast("float32")).abs() },
          ...{ epochs: 2, shuffle: false, strategy, verbose: false },
        });
        const scores = history.flatMap(({ loss, auc, error }) => [loss, auc, error]);
        outcomes.push([...scores, ...model.weights.flatMap((weight) => [...weight.data()])]);
      }
    }
    const total = (x) => x.toTensor().sum(1).cast("float32").mul(w);
    const w = new tf.Variable(1);
    const options = { optimizer: new tf.optimizers.SGD(), loss: losses.meanAbsoluteError, variables: [w], verbose: false };
    const [{ loss }] = await tf.fit(total, [ids, tf.zeros([5])], { ...options, strategy: new tf.MultiDevice() });
    if (Math.abs(loss - 2.8) > 1e-5) throw new Error("A ragged batch gave " + loss);
    console.log(JSON.stringify(outcomes));`),
  );
  expect(maskedOnTwo).toEqual(near(masked, 4));
  expect(summedOnTwo).toEqual(near(summed, 4));
}, 60_000);
