/** A TF1 loop as a `While`. Each variable goes Enter, Merge, Switch, and then NextIteration or Exit. */
import type { NodeDef } from "../../../../meta/protos/mod.ts";
import { makeNode } from "../../../graphdef/edit.ts";
import { controlInputs, dataInputs } from "../../../graphdef/nodes.ts";
import { producerOf } from "../../../graphdef/tensor_names.ts";
import { relay, type Scope, typesAttr } from "./region.ts";

const frameOf = ({ attr }: NodeDef) => new TextDecoder().decode(attr.frame_name?.s);

/** The `While` of the loop that `exit` leaves, and a node in place of each of its exits. */
export function loopAround(exit: NodeDef, scope: Scope): NodeDef[] {
  const { producer, dtypeOf } = scope;
  const all = [...scope.nodes.values()];
  const takes = (node: NodeDef, at: number, from: NodeDef) => producerOf(node.input[at] ?? "") === from.name;
  const inputOf = (node: NodeDef, op: string): NodeDef => {
    const found = dataInputs(node).find((input) => scope.nodes.get(producerOf(input))?.op === op);
    return producer(found);
  };
  const condition = inputOf(inputOf(exit, "Switch"), "LoopCond");
  const frame = frameOf(inputOf(inputOf(inputOf(exit, "Switch"), "Merge"), "Enter"));
  const enters = all.filter((node) => node.op === "Enter" && frameOf(node) === frame);
  const variables = all
    .filter(
      (node) => node.op === "Merge" && enters.some((enter) => takes(node, 0, enter) || takes(node, 1, enter)),
    )
    .map((merge) => ({
      merge,
      enter: inputOf(merge, "Enter"),
      next: inputOf(merge, "NextIteration"),
      gate: all.find((node) => node.op === "Switch" && takes(node, 0, merge) && takes(node, 1, condition)),
    }));
  const invariants = enters.filter(({ attr }) => attr.is_constant?.b);
  const waits = variables.flatMap(({ next }) => controlInputs(next));

  const inputs = [...variables.map(({ enter }) => enter), ...invariants];
  const types = inputs.map(({ name }) => dtypeOf(name));
  const aliases = [
    ...variables.map(({ merge, gate }) => [merge.name, ...(gate ? [`${gate.name}:1`] : [])]),
    ...invariants.map(({ name }) => [name]),
  ];
  const params = aliases.map((tensors, i) => ({ dtype: types[i]!, tensors }));
  const boundary = new Set([
    condition.name,
    ...enters.map(({ name }) => name),
    ...aliases.flat().map(producerOf),
  ]);
  const isOutside = ({ name }: NodeDef) => boundary.has(name);
  const results = [...variables.map(({ next }) => next.input[0]!), ...invariants.map(({ name }) => name)];
  const loop = makeNode(scope.claim(`${condition.name}/While`), {
    op: "While",
    input: [...inputs.map(({ input }) => input[0]!), ...new Set(inputs.flatMap(controlInputs))],
    attr: {
      T: typesAttr(types),
      cond: scope.extract("while_cond", {
        params,
        isOutside,
        results: [condition.input[0]!],
        types: ["bool"],
      }),
      body: scope.extract("while_body", { params, isOutside, results, types, waits }),
    },
  });
  const exits = variables.flatMap(({ gate }, i) =>
    all
      .filter((node) => gate && node.op === "Exit" && takes(node, 0, gate))
      .map(({ name }) => relay(name, `${loop.name}:${i}`, types[i]!)),
  );
  return [loop, ...exits];
}
