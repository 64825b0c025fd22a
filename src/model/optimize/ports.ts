/** Gives a graph a signature's inputs and outputs, as the nodes that `loadGraphModel` takes for them. */

import type { NodeDef } from "../../../meta/protos/mod.ts";
import { decodeTensorProto } from "../../../meta/tensor_proto.ts";
import { attrValue, constNode, makeNode, mapInputs, placeholderNode, typeAttr } from "../../graphdef/edit.ts";
import { byName } from "../../graphdef/nodes.ts";
import { needed } from "../../graphdef/order.ts";
import { shapeProto } from "../../graphdef/shapes.ts";
import { canonical, controlOn, producerOf, renamed } from "../../graphdef/tensor_names.ts";
import { UniqueNames } from "../../graphdef/unique_names.ts";
import type { ModelSignature, NamedTensor } from "../signature.ts";

/** The node that stands for each of a signature's inputs and outputs, in order. */
export interface PortNames {
  readonly inputs: string[];
  readonly outputs: string[];
}

/** A node's name allows fewer characters than a signature's, and an input and an output cannot share one. */
export function portNames(inputs: readonly string[], outputs: readonly string[]): PortNames {
  const taken = new UniqueNames();
  const legal = (name: string) =>
    taken.claim(name.replace(/[^\w./-]/g, "_").replace(/^(?![A-Za-z\d.])/, "x"));
  return { inputs: inputs.map(legal), outputs: outputs.map(legal) };
}

/** The nodes that the signature needs, and what the old ones are called now. */
export function withPorts(
  nodes: readonly NodeDef[],
  { inputs, outputs, targets }: ModelSignature,
): { nodes: NodeDef[]; names: PortNames; originalName(name: string): string } {
  const namesOf = (ports: readonly NamedTensor[]) => ports.map(({ name }) => name);
  const names = portNames(namesOf(inputs), namesOf(outputs));
  const old = byName(nodes);
  const reserved = [...names.inputs, ...names.outputs];
  const taken = new UniqueNames([...old.keys(), ...reserved]);
  const moved = new Map(reserved.map((name) => [name, taken.claim(name)]));
  const rename = (name: string) => moved.get(name) ?? name;
  const fed = new Map<string, string>();
  for (const [i, { tensor }] of inputs.entries()) {
    fed.set(canonical(tensor), names.inputs[i]!);
    if (old.get(producerOf(tensor))?.op === "Placeholder") fed.set(controlOn(tensor), `^${names.inputs[i]}`);
  }
  const rewire = (input: string) => fed.get(canonical(input)) ?? renamed(input, rename);

  const inputNodes = inputs.flatMap((port, i) => {
    const node = placeholderNode(names.inputs[i]!, port);
    if (!port.optional) return [node];
    const fallback =
      port.fallback && constNode(taken.claim(`${node.name}/default`), decodeTensorProto(port.fallback));
    const input = [fallback?.name ?? rewire(old.get(producerOf(port.tensor))!.input[0]!)];
    return [...(fallback ? [fallback] : []), { ...node, op: "PlaceholderWithDefault", input }];
  });
  const outputNodes = outputs.map(({ tensor, dtype }, i) =>
    makeNode(names.outputs[i]!, {
      op: "Identity",
      input: [tensor, ...targets.map((target) => `^${target}`)].map(rewire),
      attr: { T: typeAttr(dtype) },
    }),
  );
  const inner = nodes.map((node) => ({ ...mapInputs(node, rewire), name: rename(node.name) }));
  const originals = new Map([...moved].map(([from, to]) => [to, from]));
  return {
    nodes: needed([...inputNodes, ...inner, ...outputNodes], reserved),
    names,
    originalName: (name) => originals.get(name) ?? name,
  };
}

/** Notes what the signature knows of the outputs' shapes, which inference may not find again. */
export function withOutputShapes(
  nodes: readonly NodeDef[],
  shapes: ReadonlyMap<string, NamedTensor["shape"]>,
): NodeDef[] {
  return nodes.map((node) => {
    const shape = shapes.get(node.name);
    // In old graphs, the shape of a scalar also stands for an unknown one.
    if (!shape?.length) return node;
    return {
      ...node,
      attr: { ...node.attr, _output_shapes: attrValue({ list: { shape: [shapeProto(shape)] } }) },
    };
  });
}

/** An input that no output uses would not be found again, so the first output waits for it. */
export function keepingInputs(nodes: readonly NodeDef[], { inputs, outputs }: PortNames): NodeDef[] {
  const used = byName(needed(nodes, outputs));
  const waits = inputs.filter((name) => !used.has(name)).map((name) => `^${name}`);
  return nodes.map((node) =>
    node.name === outputs[0] ? { ...node, input: [...node.input, ...waits] } : node,
  );
}
