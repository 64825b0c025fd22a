/** Clears away what inlining and freezing leave: chains of `Identity`, and waits for reads of constants. */

import type { NodeDef } from "../../../meta/protos/mod.ts";
import { findOpDef } from "../../../meta/registry.ts";
import { mapInputs } from "../edit.ts";
import { byName } from "../nodes.ts";
import { needed } from "../order.ts";
import { canonical, controlOn, isControl, outputIndex, producerOf } from "../tensor_names.ts";

/** In TF1 control flow, an edge from one of these says whether a node runs at all, and in which frame. */
const STEERING = /^(Switch|_SwitchN|Merge|Enter|Exit|NextIteration|LoopCond|ControlTrigger)$/;
/** A wait for one node is not traded for a wait for more than this many. */
const MOST_WAITS = 8;

/** The nodes that `roots` need. The roots keep their names. */
export function simplify(nodes: readonly NodeDef[], roots: readonly string[]): NodeDef[] {
  const original = byName(nodes);
  const done = new Map<string, NodeDef>();
  /** What a wait for each node comes down to. */
  const effects = new Map<string, string[]>();
  const effectsOf = (input: string) => effects.get(producerOf(input)) ?? [controlOn(input)];
  const isSteered = (node: NodeDef) =>
    node.input.some((input) => STEERING.test(original.get(producerOf(input))?.op ?? ""));
  const source = (input: string) => {
    const node = done.get(producerOf(input));
    const isRelay = node && /^IdentityN?$/.test(node.op) && !node.input.some(isControl) && !isSteered(node);
    return isRelay ? node.input[outputIndex(input)]! : canonical(input);
  };
  for (const node of needed(nodes, roots)) {
    const simple = mapInputs(node, (input) => (isControl(input) ? effectsOf(input) : source(input)));
    done.set(node.name, simple);
    if (!isPure(node) || isSteered(node)) continue;
    const waits = new Set(
      simple.input.filter((input) => original.has(producerOf(input))).flatMap((input) => effectsOf(input)),
    );
    if (waits.size <= MOST_WAITS) effects.set(node.name, [...waits]);
  }
  return needed([...done.values()], roots);
}

function isPure({ op }: NodeDef): boolean {
  return findOpDef(op)?.isStateful === false && !STEERING.test(op);
}
