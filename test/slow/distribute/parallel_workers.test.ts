import { describe, expect, test } from "bun:test";
import { readdirSync, writeFileSync } from "node:fs";
import { expectClose, PROBLEM, said } from "../../distribute/parallel_problem.ts";
import { hasNamespace, runIsolated } from "../../support/namespace.ts";
import { commandFor, MOD_URL, runScript, scratch } from "../../support/process.ts";

const CLUSTER = { worker: ["127.0.0.1:2222", "127.0.0.1:2223"] };
const SLOW = 120_000;

/** Runs `source` in two processes, with `strategy` and `rank` in scope. Gives how each ended. */
function runWorkers(source, { timeout = 30, before = "" } = {}) {
  using dir = scratch();
  writeFileSync(
    dir.file("worker.ts"),
    `import * as tf from ${JSON.stringify(MOD_URL)};
    import process from "node:process";
    ${PROBLEM}${before}
    const strategy = new tf.MultiWorker({ timeout: ${timeout}, allowUnauthenticatedNetworkAccess: true });
    const { rank } = strategy;
    ${source}`,
  );
  return said(
    runIsolated(`
      import { execFile } from "node:child_process";
      import process from "node:process";
      const [command, ...args] = ${JSON.stringify(commandFor(dir.file("worker.ts")))};
      const run = (index) => new Promise((resolve) => {
        const TF_CONFIG = JSON.stringify({ cluster: ${JSON.stringify(CLUSTER)}, task: { type: "worker", index } });
        const options = { env: { ...process.env, TF_CONFIG }, timeout: 50_000, killSignal: "SIGKILL" };
        execFile(command, args, options, (error, stdout, stderr) =>
          resolve({ status: error ? (error.signal ?? error.code) : 0, stdout, stderr }));
      });
      console.log(JSON.stringify(await Promise.all([0, 1].map(run))));`),
  );
}

/** One process, on the batches of both workers joined. */
function alone(batches) {
  return said(
    runScript(`${PROBLEM}
      const { model, examples, options, outcome } = problem();
      const data = ${JSON.stringify(batches)}
        .map((rows) => examples(rows).batch(rows.length))
        .reduce((all, next) => all.concatenate(next));
      say(outcome(await tf.fit(model, data, { ...options, validation: examples(range(5)).batch(2) })));`),
  );
}

const EVEN = [
  [0, 1, 2, 3],
  [4, 5, 6, 7],
  [8, 9, 10, 11],
];

describe.skipIf(!hasNamespace)("MultiWorker", () => {
  test(
    "two workers reach the weights and scores of one process with the doubled batch",
    () => {
      using dir = scratch();
      const workers = runWorkers(`
      const { model, examples, options, outcome } = problem(rank);
      const data = examples(range(12)).shard(strategy.size, rank).batch(2);
      const validation = examples(range(5)).shard(2, rank).batch(2);
      const logDir = ${JSON.stringify(dir.path)} + "/" + rank;
      say(outcome(await tf.fit(model, data, { ...options, validation, logDir, strategy })));`).map(said);
      const expected = alone(EVEN);
      expectClose(workers[0].weights, expected.weights);
      expectClose(workers[0].scores, expected.scores);
      expect(workers[1]).toEqual(workers[0]);
      expect(readdirSync(dir.path)).toEqual(["0"]);
    },
    SLOW,
  );

  test(
    "metrics are over all workers, and each resumes its own dropout and their shuffle",
    () => {
      using dir = scratch();
      const workers = runWorkers(`
      const train = async (name, epochs, seed) => {
        tf.setRandomSeed(seed + rank);
        const model = new tf.nn.Sequential([new tf.nn.Dense(4), new tf.nn.Dropout(0.5), new tf.nn.Dense(1)]);
        const optimizer = new tf.optimizers.SGD({ learningRate: 0.1 });
        const checkpoint = new tf.Checkpoint({ model, optimizer }, { directory: ${JSON.stringify(dir.path)} + "/" + name });
        const rows = range(4 + 4 * rank);
        const history = await tf.fit(model, [rows.map((row) => [Math.sin(row)]), rows.map(() => 1)], {
          ...{ optimizer, checkpoint, epochs, strategy, batchSize: 2, validationSplit: 0.25, verbose: false },
          loss: tf.losses.meanSquaredError,
          metrics: { found: new tf.metrics.TruePositives(), missed: new tf.metrics.FalseNegatives() },
          earlyStopping: { patience: 5, restoreBestWeights: true },
        });
        const { seconds, ...last } = history.at(-1);
        const { loss } = await tf.evaluate((x) => x, [rows, rows.map(() => 0)], { loss: tf.losses.meanAbsoluteError, strategy });
        return { last, loss, weights: model.weights.map((weight) => weight.toArray()) };
      };
      await train("parts", 1, 1);
      say([await train("parts", 3, 7), await train("whole", 3, 1)]);`).map(said);
      const [[resumed, whole]] = workers;
      expect(resumed).toEqual(whole);
      expect(workers[1]).toEqual(workers[0]);
      expect(whole.loss).toBeCloseTo((6 + 28) / 12, 5);
      expect([whole.last, whole.last.validation].map(({ found, missed }) => found + missed)).toEqual([9, 3]);
    },
    SLOW,
  );

  test(
    "workers with unequal batches finish together, under XLA too, and one can stop both",
    () => {
      const workers = runWorkers(`
      const { model, examples, options, outcome } = problem(rank);
      const data = examples(rank === 0 ? [0, 1, 2] : [3, 4, 5, 6, 7, 8, 9]).batch(2);
      const onEpoch = ({ epoch }) => rank === 1 && epoch === 3 && "stop";
      say(outcome(await tf.fit(model, data, { ...options, epochs: 9, onEpoch, strategy, xla: rank === 1 })));`).map(
        said,
      );
      const { weights } = alone([[0, 1, 3, 4], [2, 5, 6], [7, 8], [9]]);
      for (const worker of workers) {
        expectClose(worker.weights, weights);
        expect(worker.epochs).toEqual([1, 2, 3]);
      }
    },
    SLOW,
  );

  test(
    "when either is killed the other gets an error within the timeout, and training resumes",
    () => {
      using dir = scratch();
      const timeout = 8;
      const train = (victim, lastEpoch) =>
        runWorkers(
          `const { model, examples, options, outcome, state } = problem(rank);
        const data = examples(range(12)).shard(2, rank).batch(2);
        const checkpoint = new tf.Checkpoint(state, { directory: ${JSON.stringify(dir.path)} });
        let since;
        const onBatch = () => void (since = performance.now());
        const onEpoch = ({ epoch }) => {
          if (rank === ${victim} && epoch === ${lastEpoch}) process.kill(process.pid, "SIGKILL");
        };
        const error = await failure(async () =>
          say(outcome(await tf.fit(model, data, { ...options, checkpoint, onBatch, onEpoch, strategy }))));
        if (error) say({ ...error, seconds: (performance.now() - since) / 1000 });`,
          { timeout },
        );
      for (const victim of [1, 0]) {
        const ended = train(victim, 2 - victim);
        expect(ended[victim].status).toBe("SIGKILL");
        const { message, seconds } = said(ended[1 - victim]);
        expect(message).toContain("Cannot keep in step with the other workers");
        expect(seconds).toBeLessThan(timeout + 4);
      }
      const expected = alone(EVEN);
      for (const { epochs, weights } of train(-1, -1).map(said)) {
        expect(epochs).toEqual([3]);
        expectClose(weights, expected.weights);
      }
    },
    SLOW,
  );

  test(
    "allReduce and broadcast work eagerly and compiled, when the first worker starts late",
    () => {
      const workers = runWorkers(
        `const x = tf.tensor([rank + 1, 10 * rank]);
      const count = tf.tensor(rank + 1, { dtype: "int32" });
      const named = strategy.allReduce(rank ? { a: x, b: x.neg(), count } : { count, b: x.neg(), a: x });
      const thrice = tf.compile((x) => [x, x.mul(2), x.mul(3)].map((part) => strategy.allReduce(part)));
      const slices = new tf.IndexedSlices(
        tf.tensor(rank ? [[2], [4]] : [[6]]),
        tf.tensor(rank ? [0, 2] : [2], { dtype: "int32" }),
        tf.tensor([4, 1], { dtype: "int32" }),
      );
      const [sparse, missing] = strategy.allReduce([slices, null], { op: "mean" });
      const variables = [new tf.Variable([rank + 0.5]), new tf.Variable(rank === 1)];
      strategy.broadcast(variables, { from: 1 });
      say({
        named: [named.a, named.b, named.count].map((t) => t.toArray()),
        ops: ["mean", "min", "max"].map((op) => strategy.allReduce(x, { op }).toArray()),
        compiled: range(20).map(() => thrice(x).map((t) => t.toArray()).join(";")).filter((s, i, all) => all.indexOf(s) === i),
        sparse: [sparse.values.toArray(), sparse.indices.toArray().map(Number), missing],
        empty: strategy.allReduce(tf.tensor([])).shape,
        variables: variables.map((variable) => variable.toArray()),
        text: (await failure(() => strategy.allReduce(tf.tensor("a")))).code,
        second: (await failure(() => new tf.MultiWorker({ allowUnauthenticatedNetworkAccess: true }))).code,
      });`,
        {
          before: `if (process.env.TF_CONFIG.includes('"index":0')) await new Promise((go) => setTimeout(go, 2000));`,
        },
      ).map(said);
      for (const worker of workers) {
        expect(worker).toEqual({
          named: [[3, 10], [-3, -10], 3],
          ops: [
            [1.5, 5],
            [1, 0],
            [2, 10],
          ],
          compiled: ["3,10;6,20;9,30"],
          sparse: [[[1], [5]], [0, 2], null],
          empty: [0],
          variables: [[1.5], true],
          text: "INVALID_ARGUMENT",
          second: "FAILED_PRECONDITION",
        });
      }
    },
    SLOW,
  );

  test(
    "it needs the opt-in, and gives up on a peer that never comes",
    () => {
      for (const task of [0, 1]) {
        const [refused, waited] = said(
          runIsolated(
            `${PROBLEM}
          const options = { cluster: ${JSON.stringify(CLUSTER)}, task: ${task}, timeout: 1 };
          const join = () => new tf.MultiWorker({ ...options, allowUnauthenticatedNetworkAccess: true });
          say([await failure(() => new tf.MultiWorker(options)), await failure(() => join().allReduce(tf.tensor(1)))]);`,
            { timeout: 30_000 },
          ),
        );
        expect(refused.message).toContain("allowUnauthenticatedNetworkAccess");
        expect(waited.message).toContain("took over 1 s");
      }
    },
    SLOW,
  );

  test(
    "it is refused once a Variable exists, which stays usable",
    () => {
      const [refused, value] = said(
        runIsolated(`${PROBLEM}
        const variable = new tf.Variable(3);
        const options = { cluster: ${JSON.stringify(CLUSTER)}, task: 0, allowUnauthenticatedNetworkAccess: true };
        say([await failure(() => new tf.MultiWorker(options)), variable.item()]);`),
      );
      expect(refused.message).toContain("Create it before them");
      expect(value).toBe(3);
    },
    SLOW,
  );
});
