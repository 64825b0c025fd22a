import { expect, test } from "bun:test";
import { said } from "../distribute/parallel_problem.ts";
import { runScript } from "../support/process.ts";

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
