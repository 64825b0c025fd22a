/** A `modelInitializer` is a second graph, which fills the model's tables. Here the two become one. */
import type { GraphDef, NodeDef } from "../../../../meta/protos/mod.ts";
import { mapInputs, withNodes } from "../../../graphdef/edit.ts";
import { byName, uniqueNamesFor } from "../../../graphdef/nodes.ts";
import { needed } from "../../../graphdef/order.ts";
import { producerOf, renamed } from "../../../graphdef/tensor_names.ts";

const IS_A_TABLE = /HashTable/;
const HAS_AN_EFFECT = /^(InitializeTable|LookupTable(Import|Insert)|Assign|StatefulPartitionedCall)/;

/** `captures` gives the initializer's output that each of the graph's resource placeholders stands for. */
export function withInitializer(
  graph: GraphDef,
  initializer: GraphDef,
  captures: ReadonlyMap<string, string>,
): { graph: GraphDef; initializers: string[] } {
  const [main, own, names] = [byName(graph.node), byName(initializer.node), uniqueNamesFor(graph.node)];
  // A TF1 model has each table in both graphs, under one name.
  const isShared = ({ name, op }: NodeDef) => IS_A_TABLE.test(op) && main.get(name)?.op === op;
  const newNames = new Map(
    initializer.node.map((node) => [node.name, isShared(node) ? node.name : names.claim(node.name)]),
  );
  const rename = (input: string) => renamed(input, (name) => newNames.get(name) ?? name);
  const added = initializer.node
    .filter((node) => !isShared(node))
    .map((node) => ({ ...mapInputs(node, rename), name: rename(node.name) }));

  // An output waits for its table to be filled, which must happen only once.
  const source = (output: string) => {
    let node = own.get(producerOf(output));
    for (let steps = own.size; node?.op === "Identity" && steps > 0; steps--)
      node = own.get(producerOf(node.input[0] ?? ""));
    return rename(node?.name ?? producerOf(output));
  };
  const tables = new Map([...captures].map(([placeholder, output]) => [placeholder, source(output)]));
  const kept = graph.node
    .filter(({ name }) => !tables.has(name))
    .map((node) => mapInputs(node, (input) => renamed(input, (name) => tables.get(name) ?? name)));

  // The converter keeps the initializer of a table that the graph no longer reads.
  const read = new Set(kept.flatMap(({ input }) => input.map(producerOf)));
  const all = [...kept, ...added];
  const fillsRead = ({ name }: NodeDef) => needed(all, [name]).some((node) => read.has(node.name));
  const initializers = added
    .filter((node) => HAS_AN_EFFECT.test(node.op) && fillsRead(node))
    .map(({ name }) => name);
  const used = new Set(needed(all, [...initializers, ...tables.values()]));
  const functions = [...(initializer.library?.function ?? []), ...(graph.library?.function ?? [])];
  return {
    graph: withNodes(graph, [...kept, ...added.filter((node) => used.has(node))], functions),
    initializers,
  };
}
