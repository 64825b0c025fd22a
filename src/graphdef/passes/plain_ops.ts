/** After Grappler, a session swaps ops for oneDNN's. They suit only this machine, so they are swapped back. */

import type { NodeDef } from "../../../meta/protos/mod.ts";
import { findOpDef, opDef } from "../../../meta/registry.ts";
import { controlInputs, dataInputs, uniqueNamesFor } from "../nodes.ts";

export function withPlainOps(nodes: readonly NodeDef[]): NodeDef[] {
  const taken = uniqueNamesFor(nodes);
  return nodes.flatMap((node) => {
    const op = /^_Mkl(?:Native)?(.+)/.exec(node.op)?.[1];
    if (op === undefined) return node;
    const [x, filter, ...rest] = dataInputs(node) as [string, string, ...string[]];
    const waits = controlInputs(node);
    const first = (op: string, input: string[]) =>
      asOp({ ...node, name: taken.claim(`${node.name}/${op}`), input: [...input, ...waits] }, op);
    if (op === "Conv2DWithBias") {
      const conv = first("Conv2D", [x, filter]);
      return [conv, asOp({ ...node, input: [conv.name, ...rest] }, "BiasAdd")];
    }
    if (op === "PadWithConv2D" || op === "PadWithFusedConv2D") {
      const pad = first("Pad", [x, rest.pop()!]);
      return [
        pad,
        asOp(
          { ...node, input: [pad.name, filter, ...rest] },
          op.includes("Fused") ? "_FusedConv2D" : "Conv2D",
        ),
      ];
    }
    const plain = [op, `_${op}`].find((name) => findOpDef(name));
    return plain ? asOp(node, plain) : node;
  });
}

function asOp(node: NodeDef, op: string): NodeDef {
  const attrs = opDef(op).attrs.flatMap(({ name }) => (node.attr[name] ? [[name, node.attr[name]]] : []));
  return { ...node, op, attr: Object.fromEntries(attrs) };
}
