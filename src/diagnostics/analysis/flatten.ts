/** The graph with no function calls, as TensorFlow infers no shapes through one. */

import { cannot } from "../../../ffi/error.ts";
import { encode, type FunctionDef, type NodeDef } from "../../../meta/protos/mod.ts";
import { mapInputs, placeholderNode, withoutAttrs } from "../../graphdef/edit.ts";
import { Inliner, TOO_LARGE } from "../../graphdef/inline.ts";
import { byName, dataInputs, libraryOf } from "../../graphdef/nodes.ts";
import { inOrder, needed } from "../../graphdef/order.ts";
import { controlOn, isControl, producerOf, withIndex } from "../../graphdef/tensor_names.ts";
import { ATTEMPT, type Subject } from "./subject.ts";

/** A GraphDef of only the nodes that are needed, with no control edges. */
export interface Flat {
  readonly bytes: Uint8Array;
  readonly outputs: readonly string[];
  /** The loops and conditionals whose functions were copied in beside them, once each. */
  readonly opened: ReadonlySet<string>;
}

/** The functions that a loop or a conditional may run. */
function bodiesOf({ op, attr }: NodeDef): string[] {
  if (!/^(Stateless)?(While|If|Case)$/.test(op)) return [];
  const refs =
    attr.branches?.list?.func ??
    ["cond", "body", "then_branch", "else_branch"].flatMap((name) => attr[name]?.func ?? []);
  return refs.map(({ name }) => name);
}

function pruned(fn: FunctionDef): FunctionDef {
  const results = fn.signature!.output_arg.flatMap(({ name }) => fn.ret[name] ?? []);
  return { ...fn, node_def: needed(fn.node_def, [...Object.values(fn.control_ret), ...results]) };
}

export function flatten(
  { graph, inputs, outputs, targets }: Subject,
  { openBodies }: { openBodies: boolean },
): Flat {
  const isFed = new Set(inputs.map(({ tensor }) => withIndex(tensor)));
  const roots = [...targets.map(controlOn), ...outputs.map(({ tensor }) => tensor)];
  const top = inOrder(byName(graph.node), roots, (input) =>
    isFed.has(withIndex(isControl(input) ? producerOf(input) : input)),
  );
  const inliner = new Inliner(top, libraryOf(graph.library?.function.map(pruned)), {
    onObstacle(obstacle) {
      if (obstacle !== "missing")
        throw cannot(ATTEMPT, `${TOO_LARGE}. Ask for fewer outputs`, { code: "RESOURCE_EXHAUSTED" });
    },
  });
  const node = inputs.map((input) => placeholderNode(inliner.names.claim(producerOf(input.tensor)), input));
  const feeds = new Map(inputs.map(({ tensor }, i) => [withIndex(tensor), node[i]!.name]));
  const fed = (tensor: string) => feeds.get(withIndex(tensor)) ?? tensor;
  const source = (tensor: string) => withIndex(inliner.source(tensor));

  const opened = new Set<string>();
  const add = (next: NodeDef): void => {
    if (inliner.relays.has(next.name)) return;
    const input = dataInputs(next).map(source);
    const args = next.op.endsWith("While") ? input : input.slice(1);
    for (const name of openBodies ? bodiesOf(next) : []) {
      const body = inliner.instantiate(name, next, { args, scope: `${next.name}/${name}` });
      if (body) opened.add(next.name);
      body?.nodes.forEach(add);
    }
    node.push({ name: next.name, op: next.op, device: "", input, attr: withoutAttrs(next, /^_class$/).attr });
  };
  inliner.expand(top.map((next) => mapInputs(next, fed))).forEach(add);
  return {
    bytes: encode("GraphDef", { node, library: graph.library, versions: graph.versions }),
    outputs: outputs.map(({ tensor }) => source(fed(tensor))),
    opened,
  };
}
