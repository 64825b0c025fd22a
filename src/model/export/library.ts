/** Fits traced functions for a life in another process. */
import { create, type FunctionDef, type GraphDef } from "../../../meta/protos/mod.ts";
import type { Contents } from "./contents.ts";

export function makePortable(graph: GraphDef, { resources }: Contents): void {
  const functions = new Map(graph.library?.function.map((fn) => [fn.signature!.name, fn]));
  for (const fn of functions.values()) for (const node of fn.node_def) node.device = "";
  resources.forEach(({ create }, i) => {
    nameResources(functions.get(create.program.function().name)!, `resource_${i}`);
  });
}

/** A resource with no name dies with its kernel, and two from different models may have the same name. */
function nameResources(creator: FunctionDef, prefix: string): void {
  for (const { name, op, attr } of creator.node_def) {
    if (attr.shared_name || /HashTable/.test(op))
      attr.shared_name = create("AttrValue", { s: `${prefix}_${name}` });
  }
}
