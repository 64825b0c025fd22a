/** From starting a process to its first result, loading the source included. */
import { report } from "../harness/compare.ts";
import { bun, deno, node } from "../harness/launch.ts";
import { timeStarts } from "../harness/one_shot.ts";
import { tfjs } from "../harness/tfjs.ts";

const times = await timeStarts({
  Bun: bun("startup/ours.ts"),
  "bare Bun": bun("startup/bare.js"),
  "tfjs-node on Bun": tfjs(bun, "startup/tfjs.cjs"),
  Deno: deno("startup/ours.ts"),
  "bare Deno": deno("startup/bare.js"),
  "tfjs-node on Deno": tfjs(deno, "startup/tfjs.cjs"),
  "tfjs-node on Node": tfjs(node, "startup/tfjs.cjs"),
});

report("Import to first result", times, [
  ["Bun", "bare Bun", 1.25],
  ["Deno", "bare Deno", 1.25],
  ["Bun", "tfjs-node on Bun", 0.5],
  ["Deno", "tfjs-node on Deno", 0.5],
  ["Bun", "tfjs-node on Node"],
  ["Deno", "tfjs-node on Node"],
]);
