// It speaks the protocol itself, since Node 20 cannot load serve.ts.
const { createInterface } = require("node:readline");
const tf = require("../harness/load_tfjs.cjs");

const x = tf.tensor([1, 2, 3, 4]);

createInterface(process.stdin).on("line", (line) => {
  const count = Number(line.split(" ")[1]);
  const start = performance.now();
  for (let i = 0; i < count; i++) tf.add(x, x).dispose();
  console.log(`${(performance.now() - start) / 1000} 0`);
});
