/** From starting a process to its first result, loading the package included. */
import { relative } from "node:path";
import { report } from "../harness/compare.ts";
import { bun, deno, node, ROOT } from "../harness/launch.ts";
import { timeStarts } from "../harness/one_shot.ts";
import { tfjs } from "../harness/tfjs.ts";
import { installedWith } from "./installed.ts";

const installed = relative(`${ROOT}/bench`, installedWith("ours.js"));

const times = await timeStarts({
  Bun: bun(installed),
  "Bun, from a clone": bun("startup/ours.js"),
  "bare Bun": bun("startup/bare.js"),
  "tfjs-node on Bun": tfjs(bun, "startup/tfjs.cjs"),
  Deno: deno(installed),
  "Deno, from a clone": deno("startup/ours.js"),
  "bare Deno": deno("startup/bare.js"),
  "tfjs-node on Deno": tfjs(deno, "startup/tfjs.cjs"),
  Node: node(installed),
  "tfjs-node on Node": tfjs(node, "startup/tfjs.cjs"),
});

report("Import to first result", times, [
  ["Bun", "bare Bun", 1.3],
  ["Deno", "bare Deno", 1.3],
  ["Bun, from a clone", "bare Bun"],
  ["Deno, from a clone", "bare Deno"],
  ["Bun", "tfjs-node on Bun", 0.5],
  ["Deno", "tfjs-node on Deno", 0.5],
  ["Bun", "tfjs-node on Node"],
  ["Deno", "tfjs-node on Node"],
  ["Node", "tfjs-node on Node"],
]);
