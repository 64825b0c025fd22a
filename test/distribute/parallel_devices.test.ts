import { describe, expect, test } from "bun:test";
import { runScript } from "../support/process.ts";
import { expectClose, PROBLEM, said } from "./parallel_problem.ts";

const run = (source) => said(runScript(`tf.configure({ cpuDevices: 3 });${PROBLEM}${source}`));

describe("MultiDevice", () => {
  test("fit reaches the weights of one device, with uneven batches and one too small to split", () => {
    const [one, ...several] = run(`
      const outcomes = [];
      for (const devices of [undefined, ["CPU:0", "CPU:1"], ["CPU:2", "CPU:1", "CPU:0"]]) {
        const { model, examples, options, outcome } = problem();
        const strategy = devices && new tf.MultiDevice({ devices, timeout: 20 });
        const data = [[11, 5], [4, 4], [2, 2], [7, 7]]
          .map(([count, size]) => examples(range(count)).batch(size))
          .reduce((all, next) => all.concatenate(next));
        outcomes.push(outcome(await tf.fit(model, data, { ...options, strategy })));
      }
      say(outcomes);`);
    expect(several.length).toBe(2);
    for (const { weights, scores } of several) {
      expectClose(weights, one.weights);
      expectClose(scores, one.scores);
    }
  }, 60_000);

  test("a module trains with its parts on different devices, and nothing is left behind", () => {
    const { placed, losses, leaked } = run(`
      const strategy = new tf.MultiDevice({ timeout: 20 });
      const model = new tf.nn.Sequential([new tf.nn.Dense(1, 4), new tf.nn.BatchNorm(4), new tf.nn.Dense(4, 1)]);
      const x = tf.tensor(range(12).map((i) => [Math.sin(i)]));
      const data = tf.Dataset.fromTensorSlices([x, x.mul(2)]).batch(12);
      const placed = new Set();
      const loss = (y, p) => (placed.add(y.sub(p).device.slice(-5)), y.sub(p).square());
      const options = { optimizer: new tf.optimizers.Adam({ learningRate: 0.05 }), loss, strategy, verbose: false };
      const history = await tf.fit(model, data, { ...options, epochs: 20 });
      const before = tf.memory().tensors;
      await tf.fit(model, data, { ...options, epochs: 20 });
      say({ placed: [...placed], losses: history.map(({ loss }) => loss), leaked: tf.memory().tensors - before });`);
    expect(placed).toEqual(["CPU:0", "CPU:1", "CPU:2"]);
    expect(losses.at(-1)).toBeLessThan(losses[0]);
    expect(leaked).toBeLessThanOrEqual(0);
  }, 60_000);

  test("mistakes are refused, and a loss that is not finite changes no weight", () => {
    const { errors, before, after } = run(`
      const { model, examples, options, outcome } = problem();
      const strategy = new tf.MultiDevice({ timeout: 20 });
      const fit = (more) => tf.fit(model, examples(range(4)).batch(4), { ...options, strategy, ...more });
      const before = outcome([]).weights;
      const errors = [];
      for (const attempt of [
        () => new tf.MultiDevice({ devices: ["CPU:0", "CPU:3"] }),
        () => new tf.MultiDevice({ devices: ["CPU:0", "cpu:0"] }),
        () => new tf.MultiDevice({ timeout: 0 }),
        () => fit({ strategy: "mirrored" }),
        () => fit({ xla: true }),
        () => fit({ loss: (y, p) => p.mul(NaN) }),
      ]) errors.push((await failure(attempt)).message);
      say({ errors, before, after: outcome([]).weights });`);
    const expected = [
      "not among CPU:0, CPU:1, CPU:2",
      "twice",
      "timeout must",
      "strategy must",
      "XLA",
      "NaN",
    ];
    for (const [i, text] of expected.entries()) expect(errors[i]).toContain(text);
    expect(after).toEqual(before);
  }, 60_000);
});
