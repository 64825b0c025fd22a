import * as tf from "../../mod.ts";
import { serve } from "../harness/serve.ts";

const x = tf.tensor([1, 2, 3, 4]);

await serve({
  add: () => (count) => {
    for (let i = 0; i < count; i++) tf.ops.AddV2(x, x).dispose();
  },
  call: () => (count) => {
    for (let i = 0; i < count; i++) tf.call("AddV2", [x, x])[0].dispose();
  },
  scalar: () => (count) => {
    for (let i = 0; i < count; i++) tf.ops.AddV2(x, 2).dispose();
  },
  list: () => (count) => {
    for (let i = 0; i < count; i++) tf.ops.AddN([x, x, x]).dispose();
  },
  conv() {
    const image = tf.tensor(new Float32Array(16), { shape: [1, 4, 4, 1] });
    const filter = tf.tensor(new Float32Array(4), { shape: [2, 2, 1, 1] });
    return (count) => {
      for (let i = 0; i < count; i++)
        tf.ops.Conv2D(image, filter, { strides: [1, 1, 1, 1], padding: "SAME" }).dispose();
    };
  },
});
