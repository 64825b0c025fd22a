/** The tree of objects that Python follows to match a checkpoint's tensors with its variables. */
import { decode, encode } from "../../../meta/protos/mod.ts";
import type { CheckpointReader } from "../../io/checkpoint/reader.ts";
import { tensor } from "../../tensor/create.ts";
import type { Operand } from "../../tensor/operand.ts";
import type { Variable } from "../../variable/variable.ts";
import type { Contents } from "./contents.ts";
import { GRAPH_KEY, keyOf, labelOf, type Path, SAVE_COUNTER, slotKey, slotPrefix } from "./keys.ts";

interface Node {
  readonly id: number;
  readonly children: Map<string, Node>;
  readonly attributes: { name: string; full_name: string; checkpoint_key: string }[];
  readonly slot_variables: {
    original_variable_node_id: number;
    slot_name: string;
    slot_variable_node_id: number;
  }[];
}

class ObjectGraph {
  readonly #nodes: Node[] = [];
  readonly #root = this.add();

  add(): Node {
    const node = { id: this.#nodes.length, children: new Map(), attributes: [], slot_variables: [] };
    this.#nodes.push(node);
    return node;
  }

  /** The node at a path, made if need be. */
  at(path: Path): Node {
    return path.reduce((parent, name) => {
      if (!parent.children.has(name)) parent.children.set(name, this.add());
      return parent.children.get(name)!;
    }, this.#root);
  }

  toBytes(): Uint8Array {
    const nodes = this.#nodes.map(({ children, attributes, slot_variables }) => ({
      children: Array.from(children, ([local_name, { id }]) => ({ local_name, node_id: id })),
      attributes,
      slot_variables,
    }));
    return encode("TrackableObjectGraph", { nodes });
  }
}

/** What the keys of a table's two tensors start with. */
export const tableKey = (path: Path): string => `${labelOf(keyOf(path))}/.ATTRIBUTES/table`;

/** All that goes into checkpoint `number`, by key. Call it inside a `tidy`. */
export function tensorsToSave(
  { variables, optimizers, tables, unmade }: Contents,
  number: number,
): Map<string, Operand> {
  const graph = new ObjectGraph();
  const tensors = new Map<string, Operand>();
  const store = (node: Node, key: string, value: Operand & Partial<Pick<Variable, "name">>) => {
    node.attributes.push({ name: "VARIABLE_VALUE", full_name: value.name ?? "", checkpoint_key: key });
    tensors.set(key, value);
    return node;
  };
  store(graph.at([SAVE_COUNTER]), keyOf([SAVE_COUNTER]), tensor(BigInt(number)));
  for (const [variable, [path, ...aliases]] of variables) {
    const node = store(graph.at(path), keyOf(path), variable);
    for (const alias of aliases) graph.at(alias.slice(0, -1)).children.set(alias.at(-1)!, node);
    for (const [optimizer, owner] of optimizers) {
      for (const [name, slot] of optimizer.slotsOf(variable) ?? []) {
        const { id } = store(graph.add(), slotKey(slotPrefix(keyOf(path), owner), name), slot);
        const reference = { original_variable_node_id: node.id, slot_name: name, slot_variable_node_id: id };
        graph.at(owner).slot_variables.push(reference);
      }
    }
  }
  // An empty node tells a restore that the weight is not missing: its layer had never run.
  for (const path of unmade.values()) graph.at(path);
  for (const [table, path] of tables) {
    graph.at(path).attributes.push({ name: "table", full_name: "", checkpoint_key: tableKey(path) });
    const [keys, values] = table.export();
    tensors.set(`${tableKey(path)}-keys`, keys).set(`${tableKey(path)}-values`, values);
  }
  return tensors.set(GRAPH_KEY, tensor(graph.toBytes(), { dtype: "string" }));
}

/** Gives null for a path that was saved with nothing at it. */
export type KeyFinder = (path: Path) => string | null | undefined;

/** Finds the key stored for a path. A variable that had several paths is stored under only one of them. */
export function keyFinder(reader: CheckpointReader): KeyFinder {
  using stored = reader.has(GRAPH_KEY) ? reader.get(GRAPH_KEY) : undefined;
  const nodes = stored ? decode("TrackableObjectGraph", stored.byteStrings()[0]!).nodes : [];
  const edges = nodes.map(
    ({ children }) => new Map(children.map((child) => [child.local_name, child.node_id])),
  );
  return (path) => {
    const id = path.reduce((parent, name) => edges[parent]?.get(name) ?? -1, 0);
    const value = nodes[id]?.attributes.find(({ name }) => name === "VARIABLE_VALUE");
    const key = value?.checkpoint_key ?? keyOf(path);
    if (reader.has(key)) return key;
    return nodes[id]?.children.length === 0 && !value ? null : undefined;
  };
}
