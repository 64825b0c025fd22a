import { expect, test } from "bun:test";
import { create } from "../../meta/protos/mod.ts";
import { inlineCalls } from "../../src/graphdef/inline.ts";
import { libraryOf } from "../../src/graphdef/nodes.ts";
import { expectError } from "../support/shared.ts";

const call = (name, f, ...input) => ({
  name,
  op: "PartitionedCall",
  input,
  attr: { f: { func: { name: f } } },
});
const fn = (name, node_def, result, more) => ({
  signature: { name, input_arg: [{ name: "arg" }], output_arg: [{ name: "out", type: 1 }], ...more },
  node_def,
  ret: { out: result },
});
function inlined(node, ...functions) {
  const graph = create("GraphDef", { node, library: { function: functions } });
  const nodes = inlineCalls(graph.node, libraryOf(graph.library.function), "test it");
  return nodes.map(({ name, op, input }) => `${name} = ${op}(${input.join(", ")})`);
}

test("nested calls are inlined under free names, and their first nodes wait as the call did", () => {
  const top = { name: "top", op: "TopKV2", input: ["arg", "arg"] };
  const inner = fn("inner", [top], "top:indices:0");
  const outer = fn("outer", [{ name: "by_name", op: "inner", input: ["arg"] }], "by_name:out:0");
  expect(
    inlined([{ name: "c/by_name/top", op: "NoOp" }, call("c", "outer", "x:1", "^init")], inner, outer),
  ).toEqual([
    "c/by_name/top = NoOp()",
    "c/by_name/top_1 = TopKV2(x:1, x:1, ^init)",
    "c/by_name = IdentityN(c/by_name/top_1:1, ^init)",
    "c = IdentityN(c/by_name:0, ^init)",
  ]);
});

test("a template stays a call", () => {
  const template = fn("f", [], "arg", { attr: [{ name: "T", type: "type" }] });
  expect(inlined([call("c", "f", "x")], template)).toEqual(["c = PartitionedCall(x)"]);
});

test("a function that is missing, calls itself or nests too deep is refused", () => {
  const calling = (name, callee) => fn(name, [call("next", callee, "arg")], "next:output:0");
  const chain = Array.from({ length: 200 }, (_, i) => calling(`f${i}`, `f${i + 1}`));
  expectError(() => inlined([call("c", "f", "x")]), "DATA_LOSS", /Cannot test it: it has no function "f"/);
  expectError(() => inlined([call("c", "f", "x")], calling("f", "f")), "UNIMPLEMENTED", /"f" calls itself/);
  expectError(() => inlined([call("c", "f0", "x")], ...chain), "RESOURCE_EXHAUSTED", /nested over 100/);
});
