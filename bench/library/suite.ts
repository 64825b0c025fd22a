/** What a library function that is one op costs over that op. */
import { Field } from "../harness/compare.ts";
import { bun, deno } from "../harness/launch.ts";

using field = new Field({ Bun: bun("library/ours.ts"), Deno: deno("library/ours.ts") });

for (const [name, op] of [
  ["exp", "Exp"],
  ["add", "AddV2"],
  ["method", "AddV2"],
  ["reduceSum", "Sum"],
  ["matmul", "MatMul"],
  ["reshape", "Reshape"],
  ["conv2d", "Conv2D"],
  ["maxPool2d", "MaxPool"],
  ["resize", "ResizeBilinear"],
] as const) {
  await field.compare(`${name} against ${op}`, { work: op, count: 10_000 }, [
    [`Bun:${name}`, "Bun", 1.15],
    [`Deno:${name}`, "Deno", 1.15],
  ]);
}
