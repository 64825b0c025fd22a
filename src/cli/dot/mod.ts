/** A graph in Graphviz's DOT language. */

import type { GraphDef } from "../../../meta/protos/mod.ts";
import { escapeLine } from "../../base/escape.ts";
import { type Arrow, type Box, Diagram } from "./diagram.ts";

/** A signature's input or output. */
export interface LabelledTensor {
  /** The tensor's name in the graph. */
  readonly tensor: string;
  /** The lines to show. */
  readonly label: readonly string[];
}

/** Scoped names grow long, and their ends say the most. */
const MAX_LINE = 48;
const PORT = 'shape=ellipse, style=filled, fillcolor="#ffe2b8"';
const STATE = /^(VarHandleOp|Variable(V2)?|(Mutable)?HashTable(V2)?)$/;
const ARROWS: Record<Arrow["kind"], string> = {
  data: "",
  control: " [style=dashed]",
  function: " [style=dotted, arrowhead=empty]",
};

/** Draws the whole graph; or, given outputs, what they depend on. Names appear only in labels. */
export function toDot(
  graph: GraphDef,
  {
    inputs = [],
    outputs = [],
  }: { inputs?: readonly LabelledTensor[]; outputs?: readonly LabelledTensor[] } = {},
): string {
  const roots = outputs.length > 0 ? [...inputs, ...outputs].map((port) => port.tensor) : undefined;
  const diagram = new Diagram(graph, roots);
  const fed = new Map(inputs.map((port) => [diagram.find(port.tensor), port]));
  const draw = (box: Box) => {
    const port = fed.get(box);
    return `  n${box.id} [${port ? `label=${quote(port.label)}, ${PORT}` : looksOf(box)}];`;
  };
  const frames = [...Map.groupBy(diagram.boxes, (box) => box.frame)].flatMap(([frame, boxes], i) =>
    frame === undefined
      ? boxes.map(draw)
      : [`  subgraph cluster_${i} {`, `  label=${quote([frame])};`, ...boxes.map(draw), "  }"],
  );
  const results = outputs.flatMap(({ tensor, label }, i) => {
    const from = diagram.find(tensor);
    return [`  out${i} [label=${quote(label)}, ${PORT}];`, ...(from ? [`  n${from.id} -> out${i};`] : [])];
  });
  return [
    "digraph model {",
    '  graph [fontname="Helvetica", color=gray];',
    '  node [fontname="Helvetica", fontsize=10, shape=box, style="rounded,filled", fillcolor=white];',
    ...frames,
    ...diagram.arrows.map(({ from, to, kind }) => `  n${from.id} -> n${to.id}${ARROWS[kind]};`),
    ...results,
    "}",
  ].join("\n");
}

function looksOf({ name, node }: Box): string {
  if (!node) return `label=${quote([name])}, shape=ellipse`;
  const label = `label=${quote([node.op, name])}`;
  if (node.op.startsWith("Placeholder")) return `${label}, ${PORT}`;
  if (node.op === "Const") return `${label}, color=gray, fontcolor=gray40`;
  return STATE.test(node.op) ? `${label}, fillcolor="#d6e8ff"` : label;
}

/** In a label, Graphviz acts on backslashes and on HTML entities. */
function quote(lines: readonly string[]): string {
  const shorten = (line: string) =>
    line.length > MAX_LINE ? `...${line.slice(-MAX_LINE).toWellFormed()}` : line;
  const literal = (line: string) => escapeLine(line).replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;");
  return `"${lines.map(shorten).map(literal).join("\\n")}"`;
}
