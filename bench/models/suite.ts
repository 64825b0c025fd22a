/** Published TensorFlow.js graph models: one run, with its outputs read into JS. Both sides use one libtensorflow. */
import { Field } from "../harness/compare.ts";
import { bun, deno, node } from "../harness/launch.ts";
import { tfjs } from "../harness/tfjs.ts";

using field = new Field({
  Bun: bun("models/ours.ts"),
  Deno: deno("models/ours.ts"),
  "tfjs-node on Node": tfjs(node, "models/tfjs.cjs"),
});

for (const [title, work, most] of [
  ["BlazeFace", "blazeface", 0.6],
  ["MoveNet Lightning", "movenet-lightning", 0.6],
  ["FaceMesh", "facemesh", undefined],
] as const) {
  await field.compare(title, { work, count: 10 }, [
    ["Bun", "tfjs-node on Node", most],
    ["Deno", "tfjs-node on Node", most],
  ]);
}
