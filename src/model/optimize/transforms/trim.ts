/** Removes from a node what TensorFlow does not need to run it. */
import { decodeAttr } from "../../../../meta/attr_value.ts";
import { encode, type NodeDef } from "../../../../meta/protos/mod.ts";
import { findOpDef } from "../../../../meta/registry.ts";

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

function isSame(a: unknown, b: unknown): boolean {
  if (!Array.isArray(a) || !Array.isArray(b)) return Object.is(a, b);
  return a.length === b.length && a.every((item, i) => Object.is(item, b[i]));
}
