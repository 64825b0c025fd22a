/** Published libraries and tfjs-layers on this backend, on tfjs-node and on TensorFlow.js's wasm backend. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { photoPixels } from "../../test/slow/tfjs/pixels.ts";
import { Field } from "../harness/compare.ts";
import { bun, deno, nodeOnSource, OUT } from "../harness/launch.ts";
import { tfjs } from "../harness/tfjs.ts";

const FILE = "tfjs/contestant.ts";
const PIXELS = join(OUT, "photo.rgb");
mkdirSync(OUT, { recursive: true });
writeFileSync(PIXELS, photoPixels());

using field = new Field({
  Bun: bun(FILE, "ours", PIXELS),
  Deno: deno(FILE, "ours", PIXELS),
  Node: nodeOnSource(FILE, "ours", PIXELS),
  "tfjs-node": tfjs((file) => nodeOnSource(file, "tfjs-node", PIXELS), FILE),
  wasm: nodeOnSource(FILE, "wasm", PIXELS),
});

const OURS = ["Bun", "Deno", "Node"];
const against = (peer: string, most?: number) => OURS.map((name) => [name, peer, most] as const);

for (const [title, work, count] of [
  ["face-api, with the tiny detector", "tinyFaces", 1],
  ["face-api, with SSD", "ssdFaces", 1],
  ["nsfwjs, as a layers model", "nsfwLayers", 3],
  ["nsfwjs, as a graph model", "nsfwGraph", 3],
] as const) {
  await field.compare(title, { work, count }, [...against("tfjs-node", 1), ...against("wasm", 0.5)]);
}
// The wasm backend has no gradient for a convolution's filter.
await field.compare("An epoch of tfjs-layers", { work: "fit", count: 1 }, against("tfjs-node", 1));
await field.compare("A small tf.add", { work: "add", count: 5000 }, against("tfjs-node"));
await field.flat("Memory under TensorFlow.js's tidy", { work: "inflate", count: 8000 }, OURS);
