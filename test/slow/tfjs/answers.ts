/** `answers.ts BACKEND PIXELS` prints what published libraries make of a photo. */
import { createRequire } from "node:module";
import process from "node:process";
import { faces, labels, people, photoIn } from "./libraries.ts";

const require = createRequire(import.meta.url);
const [backend, pixels] = process.argv.slice(2);
const tf = require("@tensorflow/tfjs");
const { nodeAdditions } = await import("../../../src/tfjs/mod.ts");
// Human loads its models from file:// URLs.
nodeAdditions(tf);
require("@tensorflow/tfjs-backend-wasm");
if (!(await tf.setBackend(backend))) throw new Error(`${backend} did not start`);
const photo = photoIn(pixels);

const cornersOf = ({ x, y, width, height }) => [x, y, width, height];
const describe = ({ detection, landmarks, descriptor, expressions, age }) => ({
  pixels: [...cornersOf(detection.box), ...landmarks.positions.flatMap(({ x, y }) => [x, y]), age],
  scores: [detection.score, ...descriptor, ...Object.values(expressions)],
});

const answers = {};
for (const detector of ["tiny", "ssd"])
  answers[detector] = (await (await faces(detector, photo))()).map(describe);
for (const name of ["MobileNetV2", "MobileNetV2Mid"]) {
  const found = await (await labels(name, photo))();
  answers[name] = found.map(({ className, probability }) => ({ label: className, scores: [probability] }));
}
const { face, body, object } = await (await people(photo))();
answers.human = [...face, ...body, ...object].map(({ label, box, score, embedding = [] }) => ({
  label,
  pixels: box,
  scores: [score, ...embedding],
}));
console.log(`\n${JSON.stringify({ backend: tf.getBackend(), answers })}`);
