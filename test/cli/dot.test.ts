import { describe, expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { create } from "../../meta/protos/mod.ts";
import { Diagram } from "../../src/cli/dot/diagram.ts";
import { toDot } from "../../src/cli/dot/mod.ts";
import { HOSTILE } from "./tiny_model.ts";

const hasGraphviz = spawnSync("dot", ["-V"]).status === 0;
const call = (name, f, ...input) => ({
  name,
  op: "PartitionedCall",
  input,
  attr: { f: { func: { name: f } } },
});
const def = (name, node_def, ret) => ({
  signature: { name, input_arg: [{ name: "arg" }], output_arg: Object.keys(ret).map((name) => ({ name })) },
  node_def,
  ret,
});
const graphOf = (node, ...functions) => create("GraphDef", { node, library: { function: functions } });
const arrowsOf = (flat) => flat.arrows.map(({ from, to }) => `${from.name}>${to.name}`).sort();
const x = { name: "x", op: "Placeholder" };

describe("drawing a graph", () => {
  test("replaces a call with its function's body, and leaves out what the outputs do not need", () => {
    const body = [
      { name: "sin", op: "Sin", input: ["arg"] },
      { name: "cos", op: "Cos", input: ["arg"] },
      { name: "same", op: "Identity", input: ["cos:y:0"] },
    ];
    const graph = graphOf(
      [
        x,
        call("call", "f", "x"),
        { name: "y", op: "Neg", input: ["call:1"] },
        { name: "unused", op: "NoOp" },
      ],
      def("f", body, { first: "sin:y:0", second: "same:output:0" }),
    );
    const flat = new Diagram(graph, ["y:0"]);
    expect(flat.boxes.map((box) => box.name).sort()).toEqual(["cos", "sin", "x", "y"]);
    expect(arrowsOf(flat)).toEqual(["cos>y", "x>cos", "x>sin"]);
  });

  test("ends on a function that calls itself, and on calls that multiply", () => {
    const loop = graphOf([x, call("outer", "f", "x")], def("f", [call("inner", "f", "arg")], {}));
    expect(arrowsOf(new Diagram(loop))).toContain("x>inner");
    const doubling = Array.from({ length: 40 }, (_, i) =>
      def(`f${i}`, [call("a", `f${i + 1}`, "arg"), call("b", `f${i + 1}`, "arg")], {}),
    );
    expect(new Diagram(graphOf([x, call("top", "f0", "x")], ...doubling)).boxes.length).toBeLessThan(200_000);
  }, 30_000);

  test.skipIf(!hasGraphviz)("shows any name as text", () => {
    const input = toDot(graphOf([{ name: HOSTILE, op: "Placeholder" }]));
    const { stdout, stderr } = spawnSync("dot", ["-Tjson"], { input, encoding: "utf8" });
    expect(stderr).toBe("");
    const lines = JSON.parse(stdout).objects.flatMap((box) => box._ldraw_.flatMap((op) => op.text ?? []));
    expect(lines).toEqual(["Placeholder", HOSTILE.replace("\n", "\\u000a").replace("\u001b", "\\u001b")]);
  });
});
