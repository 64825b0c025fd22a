/** Lookup tables that fill themselves from constants. */

import type { TensorData } from "../../../meta/op_def.ts";
import type { NodeDef } from "../../../meta/protos/mod.ts";
import { constNode, makeNode, typeAttr } from "../../graphdef/edit.ts";
import type { UniqueNames } from "../../graphdef/unique_names.ts";

export const TABLE: RegExp = /^(Mutable(Dense)?)?HashTable(OfTensors)?(V2)?$/;

/** TF1's first tables are refs to strings, which cannot pass through an `Identity`. */
export function withResourceTables(node: NodeDef): NodeDef {
  const isOld =
    /^LookupTable(Find|Size|Export)$/.test(node.op) || (TABLE.test(node.op) && !/V2$/.test(node.op));
  return isOld ? { ...node, op: `${node.op}V2` } : node;
}

/** The last node has the table's name, and gives it filled. A `HashTable` ignores every import but the first. */
export function filledTable(
  table: NodeDef,
  [keys, values]: readonly [TensorData, TensorData],
  taken: UniqueNames,
): NodeDef[] {
  const name = (part: string) => taken.claim(`${table.name}/${part}`);
  // A HashTable cannot be initialised with nothing.
  const op = table.op === "HashTableV2" && keys.shape[0] === 0 ? "MutableHashTableV2" : table.op;
  const parts = [
    { ...table, op, name: name("handle") },
    constNode(name("keys"), keys),
    constNode(name("values"), values),
  ];
  const fill = makeNode(name("fill"), {
    op: "LookupTableImportV2",
    input: parts.map((part) => part.name),
    attr: { Tin: typeAttr(keys.dtype), Tout: typeAttr(values.dtype) },
  });
  const input = [parts[0]!.name, `^${fill.name}`];
  return [...parts, fill, makeNode(table.name, { op: "Identity", input, attr: { T: typeAttr("resource") } })];
}
