import { expect, test } from "bun:test";
import { join } from "node:path";
import { ROOT, runFile, scratch } from "../support/process.ts";

const EXEMPT = {
  "users cannot construct them": [
    "Dataset",
    "GraphFunction",
    "Model",
    "Operation",
    "RaggedTensor",
    "Tensor",
    "optimizers.Optimizer",
    "Session.adopt",
  ],
  "they have no parameters": ["Graph", "nn.Module"],
  "they take the object for one more operand, and refuse it as that": [
    "Dataset.range",
    "Dataset.zip",
    "einsum",
    "Tensor#slice",
    "Variable#slice",
  ],
  "they refuse the name of no op, or no address, first": ["call", "Session.reset"],
  "they are protected": ["MutableTable#asMethod", "MutableTable#find", "MutableTable#keysOf"],
  "it only describes an op": ["opDef"],
  "its options are an Error's": ["TensorFlowError"],
};

test("every public function refuses an option that it does not know", () => {
  using dir = scratch();
  const { stdout, stderr } = runFile(join(ROOT, "test/api/walk_options.ts"), [], { cwd: dir.path });
  const { walked, lax } = JSON.parse(stdout.trim().split("\n").at(-1) || JSON.stringify({ lax: [stderr] }));
  const exempt = Object.values(EXEMPT).flat();
  expect(lax.filter((name) => !exempt.includes(name))).toEqual([]);
  expect(walked).toBeGreaterThan(800);
});
