import { expect, test } from "bun:test";
import { runScript } from "../support/process.ts";

test("a plain session survives a Pad beside a fused convolution, with oneDNN on", () => {
  const source = `const { ops } = tf;
    const convolve = (x, sizes) =>
      ops.BiasAdd(ops.Conv2D(x, tf.ones([1, 1, ...sizes]), { strides: [1, 1, 1, 1], padding: "VALID" }), tf.ones([sizes[1]]));
    const widen = (x) => ops.Pad(x, [[0, 0], [0, 0], [0, 0], [0, 2]]);
    for (const sum of [
      (x) => ops.AddV2(convolve(ops.Square(x), [2, 4]), widen(ops.Abs(x))),
      (x) => ops.AddV2(convolve(ops.Pad(x, [[0, 0], [1, 1], [0, 0], [0, 0]]), [2, 2]), tf.ones([1, 6, 4, 2])),
    ]) {
      const graph = new tf.Graph();
      graph.build(() => {
        const x = ops.Placeholder({ dtype: "float32", shape: [1, 4, 4, 2], name: "x" });
        ops.Identity(ops.Relu(sum(x)), { name: "y" });
      });
      console.log(new tf.Session(graph).run("y", { x: tf.ones([1, 4, 4, 2]) }).sum().item());
    }`;
  expect(runScript(source, { env: { TF_ENABLE_ONEDNN_OPTS: "1" } }).stdout).toBe("224\n160\n");
});
