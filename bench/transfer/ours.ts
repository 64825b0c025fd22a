import * as tf from "../../mod.ts";
import { serve, type Work } from "../harness/serve.ts";

const source = new Float32Array(16 * 2 ** 20).fill(1);
const held = tf.tensor(source);
const layout = { dtype: "float32", shape: [source.length] } as const;

function repeated(action: () => unknown): Work {
  return () => (count) => {
    for (let i = 0; i < count; i++) action();
  };
}

/** Reading the result keeps the engine from leaving the copy out. */
function read(data: ArrayLike<number>): void {
  if (data[data.length - 1] !== 1) throw new Error("The copy is wrong");
}

await serve({
  in: repeated(() => tf.tensor(source).dispose()),
  allocate: repeated(() => tf.allocate(layout, (data) => data.set(source)).dispose()),
  allocateOnly: repeated(() => tf.allocate(layout, () => {}).dispose()),
  out: repeated(() => read(held.data())),
  slice: repeated(() => read(source.slice())),
  view: repeated(() => read(held.view())),
});
