// A small problem with dense, sparse and missing gradients, for the scripts that the tests of strategies run.
import { expect } from "bun:test";

export const PROBLEM = `
function problem(seed = 0) {
  const values = (count, phase) => Array.from({ length: count }, (_, i) => Math.sin(i * 1.7 + phase));
  const table = new tf.Variable(tf.tensor(values(14, seed)).reshape([7, 2]), { name: "table" });
  const kernel = new tf.Variable(tf.tensor(values(2, seed + 1), { dtype: "float64" }), { name: "kernel" });
  const unused = new tf.Variable([seed + 0.5], { name: "unused" });
  const variables = [table, kernel, unused];
  const model = (ids) => tf.ops.Cast(table.sparseRead(ids), { DstT: "float64" }).mul(kernel).sum(1);
  const optimizer = new tf.optimizers.SGD({ learningRate: 0.1, momentum: 0.9 });
  const examples = (rows) =>
    tf.Dataset.fromTensorSlices([
      tf.tensor(rows.map((row) => (row * 3) % 7), { dtype: "int32" }),
      tf.tensor(rows.map(Math.cos), { dtype: "float64" }),
    ]);
  const options = {
    optimizer,
    variables,
    loss: (y, p) => y.sub(p).square(),
    metrics: { error: (y, p) => y.sub(p).abs() },
    epochs: 3,
    verbose: false,
  };
  const outcome = (history) => ({
    weights: variables.flatMap((variable) => [...variable.read().data()]),
    scores: history.flatMap(({ loss, error, validation }) => [loss, error, validation?.loss ?? 0]),
    epochs: history.map(({ epoch }) => epoch),
  });
  return { model, examples, options, outcome, state: { table, kernel, unused, optimizer } };
}
const range = (count) => Array.from({ length: count }, (_, i) => i);
const say = (value) => console.log(JSON.stringify(value));
const failure = async (attempt) => {
  try {
    await attempt();
  } catch ({ code, message }) {
    return { code, message };
  }
};
`;

/** What a script that ended well gave to `say`. */
export function said({ status, stdout, stderr }) {
  if (status !== 0) throw new Error(`The script ended with ${status}: ${stderr}`);
  return JSON.parse(stdout);
}

export function expectClose(actual, expected) {
  expect(actual.length).toBe(expected.length);
  for (const [i, value] of expected.entries()) expect(actual[i]).toBeCloseTo(value, 5);
}
