const { join } = require("node:path");
const { createInterface } = require("node:readline");
const { InferenceSession, Tensor } = require(process.env.ONNXRUNTIME_NODE);
const { check, image } = require("./sample.cjs");

async function main() {
  const [folder, threads] = process.argv.slice(2);
  const options = { intraOpNumThreads: Number(threads) };
  const session = await InferenceSession.create(join(folder, "mobilenet.onnx"), options);
  const inputs = { image: new Tensor("float32", image, [1, 224, 224, 3]) };
  for await (const line of createInterface(process.stdin)) {
    const start = performance.now();
    let outputs;
    for (let count = Number(line.split(" ")[1]); count > 0; count--) outputs = await session.run(inputs);
    const seconds = (performance.now() - start) / 1000;
    check(Object.values(outputs)[0].data);
    // Its threads spin for a while after a run, which would slow the next contestant.
    await new Promise((resolve) => setTimeout(resolve, 100));
    console.log(`${seconds} 0`);
  }
}

main();
