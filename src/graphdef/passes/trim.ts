/** Removes what TensorFlow does not need to run a graph. In a small model, that outweighs 8-bit weights. */

import { decodeAttr } from "../../../meta/attr_value.ts";
import { encode, type NodeDef } from "../../../meta/protos/mod.ts";
import { findOpDef } from "../../../meta/registry.ts";
import { isControl } from "../tensor_names.ts";
import type { Body } from "./body.ts";

const LONG_NAME = 32;

/** Drops debug info, attrs that have their default, and recorded shapes that are inferred again anyway. */
export function trim(node: NodeDef): void {
  delete node.experimental_debug_info;
  const def = findOpDef(node.op);
  if (!def) return;
  const isOpaque = def.attrs.some(({ type }) => type.includes("func")) || node.input.length === 0;
  if (node.op === "Const" || !isOpaque) delete node.attr._output_shapes;
  for (const { name, type, default: fallback } of def.attrs) {
    const given = node.attr[name];
    // Readers of GraphDefs look for dtypes and shapes without consulting the OpDef.
    if (!given || fallback === undefined || /type|shape|tensor|func/.test(type)) continue;
    if (isSame(decodeAttr(encode("AttrValue", given)), fallback)) delete node.attr[name];
  }
}

/**
 * Cuts long names to their last two parts. Inputs, outputs and names to keep stay, and so do stateful nodes,
 * whose resources are named after them.
 */
export function shortenInnerNames(body: Body): void {
  for (const node of body.nodes) {
    const parts = node.name.split("/");
    if (node.name.length <= LONG_NAME || parts.length <= 2) continue;
    const uses = body.uses(node);
    const isInner = uses.every(({ by }) => by) && uses.some(({ input }) => !isControl(input));
    const def = findOpDef(node.op);
    const short = parts.slice(-2).join("/");
    if (!isInner || !def || def.isStateful || node.op.startsWith("Placeholder") || !/^[a-z\d]/i.test(short))
      continue;
    body.rename(node, short);
  }
}

function isSame(a: unknown, b: unknown): boolean {
  if (!Array.isArray(a) || !Array.isArray(b)) return Object.is(a, b);
  return a.length === b.length && a.every((item, i) => Object.is(item, b[i]));
}
