/** The nodes that make a model's tables, queues and other resources, in its graph and in its functions. */
import type { NodeDef } from "../../../../meta/protos/mod.ts";
import { findOpDef } from "../../../../meta/registry.ts";
import { byName } from "../../../graphdef/nodes.ts";
import type { Layout } from "./layout.ts";

/** A node that makes a resource, and the graph or function body that it is in. */
export interface Resource {
  readonly node: NodeDef;
  readonly body: ReadonlyMap<string, NodeDef>;
  readonly isInFunction: boolean;
}

/** The name by which other nodes reach a node's resource. It is empty where they cannot. */
export function sharedNameOf({ name, attr }: NodeDef): string {
  if (!attr.shared_name?.s?.length) return attr.use_node_name_sharing?.b ? name : "";
  return new TextDecoder().decode(attr.shared_name.s);
}

/** What tells one shared resource from another. It is empty for any other node. */
export function resourceKey(node: NodeDef): string {
  const shared = sharedNameOf(node);
  return shared && JSON.stringify([node.op, new TextDecoder().decode(node.attr.container?.s), shared]);
}

function makesResource({ op }: NodeDef): boolean {
  const def = findOpDef(op);
  return def?.outputs[0]?.dtype === "resource" && def.attrs.some(({ name }) => name === "shared_name");
}

/** Those of the graph come first. One that is shared may appear several times. */
export function resourcesOf({ graph, nodes }: Layout): Resource[] {
  const inFunctions = (graph.library?.function ?? []).flatMap(({ node_def }) => {
    const shared = node_def.filter((node) => sharedNameOf(node) && makesResource(node));
    const body = shared.length > 0 ? byName(node_def) : nodes;
    return shared.map((node) => ({ node, body, isInFunction: true }));
  });
  const inGraph = graph.node
    .filter(makesResource)
    .map((node) => ({ node, body: nodes, isInFunction: false }));
  return [...inGraph, ...inFunctions];
}
