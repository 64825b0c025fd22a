import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as tf from "../../mod.ts";
import { serve } from "../harness/serve.ts";

const CALLERS = 64;

function smallMlp(): tf.Model {
  const folder = mkdtempSync(join(tmpdir(), "tfi-bench-"));
  using net = new tf.nn.Sequential([
    new tf.nn.Dense(32, 64),
    tf.nn.relu,
    new tf.nn.Dense(64, 64),
    tf.nn.relu,
    new tf.nn.Dense(64, 10),
  ]);
  const inputs = { x: { dtype: "float32", shape: [null, 32] } } as const;
  tf.saveModel(folder, {
    signatures: { serving_default: { inputs, fn: ({ x }) => ({ y: net.forward(x!) }) } },
  });
  const model = tf.loadModel(folder);
  rmSync(folder, { recursive: true });
  return model;
}

const model = smallMlp();
const row = { x: Float32Array.from({ length: 32 }, Math.random) };

/** Shares `count` calls among callers that each await one at a time. */
const callers = (number: number, call: () => Promise<unknown>) => async (count: number) => {
  const caller = async () => {
    while (count-- > 0) await call();
  };
  await Promise.all(Array.from({ length: number }, caller));
};

const running = (runner: tf.Model | tf.BatchedModel) => async () =>
  (await runner.runAsync(row))[Symbol.dispose]();

await serve({
  plain: () => callers(CALLERS, running(model)),
  batched: () => callers(CALLERS, running(tf.batched(model))),
  plainAlone: () => callers(1, running(model)),
  batchedAlone: () => callers(1, running(tf.batched(model))),
});
