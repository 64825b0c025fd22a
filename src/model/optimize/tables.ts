/** Lookup tables that fill themselves from constants. */

import type { TensorData } from "../../../meta/op_def.ts";
import type { NodeDef } from "../../../meta/protos/mod.ts";
import { constNode, makeNode, typeAttr } from "../../graphdef/edit.ts";
import { shapeFromProto } from "../../graphdef/shapes.ts";
import { controlOn, outputIndex, producerOf } from "../../graphdef/tensor_names.ts";
import type { UniqueNames } from "../../graphdef/unique_names.ts";
import { raw } from "../../ops/raw.ts";
import { eagerly } from "../../ops/state.ts";
import { tensorFromData } from "../../tensor/create.ts";
import { tidy } from "../../tensor/scope.ts";
import { dataOf, type Tensor } from "../../tensor/tensor.ts";

export const TABLE: RegExp = /^(Mutable(Dense)?)?HashTable(OfTensors)?(V2)?$/;

/** TF1's first tables are refs to strings, which cannot pass through an `Identity`. */
export function withResourceTables(node: NodeDef): NodeDef {
  const isOld =
    /^(LookupTable(Find|Size|Export|Import)|InitializeTable)$/.test(node.op) ||
    (TABLE.test(node.op) && !/V2$/.test(node.op));
  return isOld ? { ...node, op: `${node.op}V2` } : node;
}

/** The table that a node would change, if any. Filling one that cannot change, or that lasts one run, is no change. */
export function changedTable(
  node: NodeDef,
  known: ReadonlyMap<string, NodeDef>,
): { table?: NodeDef } | undefined {
  if (!/^LookupTable(Insert|Remove|Import)(V2)?$/.test(node.op)) return undefined;
  let input = node.input[0]!;
  let table = known.get(producerOf(input));
  while (table && /^IdentityN?$/.test(table.op)) {
    input = table.input[outputIndex(input)]!;
    table = known.get(producerOf(input));
  }
  return table && /^(HashTable(V2)?$|Anonymous)/.test(table.op) ? undefined : { table };
}

type Contents = readonly [keys: TensorData, values: TensorData];

/** A dense table exports every slot, as a flat row. `marks` are the keys of those that are empty or deleted. */
function entriesOf(table: NodeDef, [keys, values]: Contents, marks: readonly TensorData[]): Contents {
  let entries: Contents | undefined;
  eagerly(() =>
    tidy(() => {
      const slots = tensorFromData(keys);
      const [isLive, isKept] = marks.map((mark) =>
        raw.Any(raw.NotEqual(slots, raw.Reshape(tensorFromData(mark), [-1])), 1),
      );
      const rows = raw.Reshape(raw.Where(raw.LogicalAnd(isLive, isKept)), [-1]);
      const pick = (x: Tensor, shape: readonly number[]) =>
        dataOf(raw.Reshape(raw.GatherV2(x, rows, 0), [rows.size, ...shape]));
      const valueShape = shapeFromProto(table.attr.value_shape?.shape) ?? [];
      entries = [pick(slots, marks[0]!.shape), pick(tensorFromData(values), valueShape)];
    }),
  );
  return entries!;
}

/** The last node has the table's name, and gives it filled. A `HashTable` ignores every import but the first. */
export function filledTable(
  table: NodeDef,
  { contents, inputs }: { contents: Contents; inputs: readonly TensorData[] },
  names: UniqueNames,
): NodeDef[] {
  const name = (part: string) => names.claim(`${table.name}/${part}`);
  const isDense = table.op === "MutableDenseHashTableV2";
  const [keys, values] = isDense ? entriesOf(table, contents, inputs) : contents;
  // A HashTable cannot be initialised with nothing.
  const op = table.op === "HashTableV2" && keys.shape[0] === 0 ? "MutableHashTableV2" : table.op;
  const parts = [
    { ...table, op, name: name("handle") },
    constNode(name("keys"), keys),
    constNode(name("values"), values),
  ];
  const fill = makeNode(name("fill"), {
    // A graph takes no import of a dense table's slots, as their keys are a matrix.
    op: isDense ? "LookupTableInsertV2" : "LookupTableImportV2",
    input: parts.map((part) => part.name),
    attr: { Tin: typeAttr(keys.dtype), Tout: typeAttr(values.dtype) },
  });
  const input = [parts[0]!.name, controlOn(fill.name)];
  return [...parts, fill, makeNode(table.name, { op: "Identity", input, attr: { T: typeAttr("resource") } })];
}
