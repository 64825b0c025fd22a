/** The order in which nodes run. */

import { TensorFlowError } from "../../ffi/error.ts";
import type { NodeDef } from "../../meta/protos/mod.ts";
import { byName } from "./nodes.ts";
import { producerOf } from "./tensor_names.ts";

/** The nodes that `roots` need, each after its inputs. The search ends at an input that `isGiven`. */
export function inOrder(
  nodes: ReadonlyMap<string, NodeDef>,
  roots: readonly string[],
  isGiven: (input: string) => boolean,
): NodeDef[] {
  const order: NodeDef[] = [];
  const seen = new Set<string>();
  const stack: (string | NodeDef)[] = roots.toReversed();
  for (let item = stack.pop(); item !== undefined; item = stack.pop()) {
    if (typeof item !== "string") order.push(item);
    else if (!isGiven(item) && !seen.has(producerOf(item))) {
      const node = nodes.get(producerOf(item));
      if (!node)
        throw new TensorFlowError(
          "DATA_LOSS",
          `Cannot trace the model: it has no node ${JSON.stringify(item)}`,
        );
      seen.add(node.name);
      stack.push(node);
      for (const input of node.input.toReversed()) stack.push(input);
    }
  }
  return order;
}

/** The nodes that `roots` need, each after its inputs except where a TF1 loop closes. */
export function needed(nodes: readonly NodeDef[], roots: readonly string[]): NodeDef[] {
  const known = byName(nodes);
  // What is not a node is a function's argument.
  return inOrder(known, roots, (input) => !known.has(producerOf(input)));
}
