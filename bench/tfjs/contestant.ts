/** The same work on each backend. The arguments are "ours", "wasm" or "tfjs-node", and a file of pixels. */
import { createRequire } from "node:module";
import process from "node:process";
import { faces, labels, photoIn, trainer } from "../../test/slow/tfjs/libraries.ts";
import { serve } from "../harness/serve.ts";

const require = createRequire(import.meta.url);
const [backend, pixels] = process.argv.slice(2);
const photo = () => photoIn(pixels!);

// Libraries and tfjs-node write to standard output, which carries the answers.
console.info = () => {};
if (backend === "ours") await import("../../src/tfjs/mod.ts");
if (backend === "tfjs-node") require("../harness/load_tfjs.cjs");
const tf = require("@tensorflow/tfjs");
if (backend === "wasm") require("@tensorflow/tfjs-backend-wasm");
if (!(await tf.setBackend(backend === "wasm" ? "wasm" : "tensorflow")))
  throw new Error(`${backend} did not start`);

/** The first rounds only warm up, so they pay for the setting up. */
const repeated = (prepare: () => Promise<() => unknown>) => () => {
  const prepared = prepare();
  return async (count: number) => {
    const step = await prepared;
    for (let i = 0; i < count; i++) await step();
  };
};

await serve({
  tinyFaces: repeated(() => faces("tiny", photo())),
  ssdFaces: repeated(() => faces("ssd", photo())),
  nsfwLayers: repeated(() => labels("MobileNetV2", photo())),
  nsfwGraph: repeated(() => labels("MobileNetV2Mid", photo())),
  fit: repeated(async () => trainer()),
  add: repeated(async () => {
    const x = tf.tensor([1, 2, 3]);
    return () => tf.tidy(() => void tf.add(x, x));
  }),
  inflate: repeated(
    async () => () => tf.tidy(() => void tf.ones([256, 256]).mul(2).reshape([-1]).sum().dataSync()),
  ),
});
