import { join } from "node:path";
import process from "node:process";
import * as tf from "../../mod.ts";
import { serve } from "../harness/serve.ts";

const [TINY = "", CNN = ""] = ["cppflow_multi_io", "mnist_cnn"].map((name) => join(process.argv[2]!, name));
/** As many as peer.c has threads. */
const CLIENTS = 4;

const row = tf.tensor([[1, 1, 1, 1, 1]]);
const rows = { my_input_1: row, my_input_2: row };
const images = { image: tf.tensor(new Float32Array(8 * 28 * 28), { shape: [8, 28, 28, 1] }) };

function repeat(inputs: tf.ModelInputs): (count: number) => void {
  const model = tf.loadSavedModel(TINY);
  return (count) => {
    for (let i = 0; i < count; i++) model.run(inputs)[Symbol.dispose]();
  };
}

/** Shares `count` runs among clients that each await one at a time. */
function underLoad(model: tf.Model, inputs: tf.ModelInputs): (count: number) => Promise<void> {
  return async (count) => {
    const client = async () => {
      while (count-- > 0) (await model.runAsync(inputs))[Symbol.dispose]();
    };
    await Promise.all(Array.from({ length: CLIENTS }, client));
  };
}

/** The longest wait between two ticks of a 5 ms timer, in milliseconds, during half a second of work. */
async function longestGap(): Promise<number> {
  using model = tf.loadSavedModel(CNN);
  using image = tf.tensor(new Float32Array(1024 * 28 * 28), { shape: [1024, 28, 28, 1] });
  const start = performance.now();
  const ticks = [start];
  const timer = setInterval(() => ticks.push(performance.now()), 5);
  while (performance.now() - start < 500) (await model.runAsync({ image }))[Symbol.dispose]();
  clearInterval(timer);
  ticks.push(performance.now());
  return Math.max(...ticks.slice(1).map((time, i) => time - ticks[i]!));
}

if (process.argv[3] === "timer") console.log(await longestGap());
else {
  await serve({
    run: () => repeat(rows),
    values: () => repeat({ my_input_1: [[1, 1, 1, 1, 1]], my_input_2: [[1, 1, 1, 1, 1]] }),
    tinyLoad: () => underLoad(tf.loadSavedModel(TINY), rows),
    cnnLoad: () => underLoad(tf.loadSavedModel(CNN), images),
    optimized: () => underLoad(tf.loadModel(CNN), images),
    cycle: () => (count) => {
      for (let i = 0; i < count; i++) {
        using model = tf.loadSavedModel(TINY);
        model.run(rows)[Symbol.dispose]();
      }
    },
  });
}
