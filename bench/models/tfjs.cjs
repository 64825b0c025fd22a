// It speaks the protocol itself, since Node 20 cannot load serve.ts.
const { join } = require("node:path");
const { createInterface } = require("node:readline");
const tf = require("../harness/load_tfjs.cjs");

async function open(name) {
  const file = join(__dirname, `../../node_modules/@vladmandic/human/models/${name}.json`);
  const model = await tf.loadGraphModel(tf.io.fileSystem(file));
  const [{ shape, dtype }] = model.inputs;
  return { model, input: tf.ones(shape.map(Math.abs), dtype) };
}

async function main() {
  const opened = new Map();
  for await (const line of createInterface(process.stdin)) {
    const [name, count] = line.split(" ");
    if (!opened.has(name)) opened.set(name, await open(name));
    const { model, input } = opened.get(name);
    const start = performance.now();
    for (let i = 0; i < Number(count); i++) {
      for (const output of [model.execute(input)].flat()) {
        output.dataSync();
        output.dispose();
      }
    }
    console.log(`${(performance.now() - start) / 1000} 0`);
  }
}

main();
