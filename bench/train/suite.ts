/** A compiled training step with Adam, against Python's `tf.function`, and memory over a long `fit`. */
import { Field } from "../harness/compare.ts";
import { bun, deno, python } from "../harness/launch.ts";

using field = new Field({
  Bun: bun("train/ours.ts"),
  Deno: deno("train/ours.ts"),
  Python: python("train/peer.py"),
});

for (const [title, work, count, most] of [
  ["A training step of a 16-32-10 MLP, batch 32", "mlp", 200, 1 / 2],
  ["A training step of the MNIST CNN, batch 64", "cnn", 8, 1.05],
] as const) {
  await field.compare(title, { work, count }, [
    ["Bun", "Python", most],
    ["Deno", "Python", most],
  ]);
}
await field.compare(
  "A step of tf.fit on the MLP, from a dataset and from tensors",
  { work: "mlp", count: 1000 },
  [
    ["Bun:dataset", "Bun", 1.2],
    ["Bun:tensors", "Bun", 1.2],
    ["Deno:dataset", "Deno", 1.2],
    ["Deno:tensors", "Deno", 1.2],
  ],
);
await field.compare(
  "The same in a tf.fit of only 1000 steps, which includes its trace",
  { work: "mlp", count: 1000 },
  [
    ["Bun:fit", "Bun"],
    ["Deno:fit", "Deno"],
  ],
);
await field.flat("40,000 steps of tf.fit", { work: "fit", count: 40_000 });
