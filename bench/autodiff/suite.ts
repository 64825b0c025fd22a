/** The cost of a compiled call and of a gradient, and memory over many steps. */
import { Field } from "../harness/compare.ts";
import { bun, deno, python } from "../harness/launch.ts";

using field = new Field({
  Bun: bun("autodiff/ours.ts"),
  Deno: deno("autodiff/ours.ts"),
  Python: python("autodiff/peer.py"),
});

for (const [title, work, count, most] of [
  ["A call of a trivial compiled function", "call", 1000, 1 / 5],
  ["Eager forward and backward of a small MLP", "mlp", 100, 1 / 2],
] as const) {
  await field.compare(title, { work, count }, [
    ["Bun", "Python", most],
    ["Deno", "Python", most],
  ]);
}
await field.flat("10,000 eager steps", { work: "step", count: 10_000 });
await field.flat("10,000 compiled steps", { work: "compiledStep", count: 10_000 });
await field.flat("200 cycles of compile and dispose", { work: "cycle", count: 200 });
