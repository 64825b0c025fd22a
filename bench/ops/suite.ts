/** The cost of one small eager op. Both sides make and free each result. */
import { Field } from "../harness/compare.ts";
import { bun, c, deno, node, nodeOnSource, python } from "../harness/launch.ts";
import { tfjs } from "../harness/tfjs.ts";

using field = new Field({
  C: c("ops/peer.c"),
  Bun: bun("ops/ours.ts"),
  Deno: deno("ops/ours.ts"),
  Node: nodeOnSource("ops/ours.ts"),
  "bare Deno FFI": deno("ops/bare.js"),
  "tfjs-node on Bun": tfjs(bun, "ops/tfjs.cjs"),
  "tfjs-node on Deno": tfjs(deno, "ops/tfjs.cjs"),
  "tfjs-node on Node": tfjs(node, "ops/tfjs.cjs"),
  Python: python("ops/peer.py"),
});

await field.compare("AddV2 on four floats", { work: "add", count: 20_000 }, [
  ["Bun", "C", 1.15],
  ["Deno", "bare Deno FFI", 1.2],
  ["Deno", "C"],
  ["Node", "C", 1.4],
  ["Bun", "tfjs-node on Bun", 0.5],
  ["Deno", "tfjs-node on Deno", 0.5],
  ["Bun", "tfjs-node on Node"],
  ["Deno", "tfjs-node on Node"],
  ["Node", "tfjs-node on Node"],
  ["Bun", "Python", 1 / 3],
  ["Deno", "Python", 1 / 3],
]);
for (const [title, work] of [
  ["Conv2D, with attrs", "conv"],
  ["AddV2 with a JS scalar", "scalar"],
  ["AddN on a list of three", "list"],
] as const) {
  await field.compare(title, { work, count: 10_000 }, [
    ["Bun", "C", 1.3],
    ["Deno", "C"],
    ["Node", "C"],
  ]);
}
await field.compare("tf.call by name", { work: "add", count: 20_000 }, [
  ["Bun:call", "Bun", 1.1],
  ["Deno:call", "Deno", 1.1],
]);
await field.flat("A million ops", { work: "add", count: 1_000_000 });
