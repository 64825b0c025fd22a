import { expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { HOSTILE, writeTinyModel } from "../../cli/tiny_model.ts";
import { isDeno, MOD_URL, ROOT, runFile, scratch, tfi } from "../../support/process.ts";

const hostile = JSON.stringify(HOSTILE);
const use = (model) => `
import * as tf from ${JSON.stringify(isDeno ? MOD_URL : join(ROOT, "mod.ts"))};
import { load } from "./model.ts";

using model = load(${JSON.stringify(model)});
using outputs = model.run({ a: [6n], b: tf.tensor([2n]) });
const quotient: tf.Tensor<"int64"> = outputs.quotient;
const { inverse } = await model.runAsync({ x: Float32Array.of(4) }, { signature: "invert" });
const odd = model.run({ [${hostile}]: [2] }, { signature: ${hostile}, outputs: ["a/b"] });
console.log([quotient, inverse, odd["a/b"]].map((y) => y.item()).join());

export const plain = (a: tf.Tensor, b: tf.Variable) => model.run({ a, b });

export async function mistakes() {
  // @ts-expect-error: a missing input
  model.run({ a: [1] });
  // @ts-expect-error: an unknown input
  model.run({ a: [1], b: [1], c: [1] });
  // @ts-expect-error: text for numbers
  model.run({ a: ["1"], b: [1] });
  // @ts-expect-error: a tensor of another dtype
  model.run({ a: tf.tensor([1.5]), b: [1] });
  // @ts-expect-error: an unknown signature
  model.run({ x: [1] }, { signature: "inverse" });
  // @ts-expect-error: another signature's inputs
  await model.runAsync({ a: [1], b: [1] }, { signature: "invert" });
  // @ts-expect-error: an unknown output
  model.run({ a: [1], b: [1] }, { outputs: ["inverse"] });
  // @ts-expect-error: an output that was not asked for
  odd.a_b;
  // @ts-expect-error: an output's dtype
  outputs.quotient satisfies tf.Tensor<"float32">;
}
`;

/** Deno checks by itself, and Bun's users run tsc. */
function typeCheck(dir) {
  const config = {
    extends: join(ROOT, "tsconfig.json"),
    compilerOptions: { typeRoots: [join(ROOT, "node_modules/@types")] },
    include: ["use.ts"],
  };
  if (!isDeno) writeFileSync(dir.file("tsconfig.json"), JSON.stringify(config));
  const args = isDeno
    ? ["check", "--quiet", "--config", join(ROOT, "deno.json"), dir.file("use.ts")]
    : [join(ROOT, "node_modules/typescript/bin/tsc"), "-p", dir.path];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
  return { status, output: stdout + stderr };
}

test("tfi types --model has the compiler check a model's calls", () => {
  using dir = scratch();
  const model = writeTinyModel(dir.file("model"));
  expect(tfi(["types", "--model", model, "--out", dir.file("model.ts")]).status).toBe(0);
  writeFileSync(dir.file("use.ts"), use(model));
  expect(runFile(dir.file("use.ts"))).toMatchObject({ stdout: "3,0.25,0.5\n", stderr: "" });
  expect(typeCheck(dir)).toEqual({ status: 0, output: "" });
}, 120_000);
