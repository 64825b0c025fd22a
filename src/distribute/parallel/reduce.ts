/** `allReduce` and `broadcast`, for the member of a group that this process is. */

import { invalid } from "../../../ffi/error.ts";
import { DTYPES } from "../../../meta/dtypes.ts";
import { show } from "../../../meta/show.ts";
import { IndexedSlices } from "../../autodiff/indexed_slices.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { isRecord, leavesOf, withLeaves } from "../../tensor/structure.ts";
import { Tensor } from "../../tensor/tensor.ts";
import { hasVariables } from "../../variable/stateful.ts";
import { Variable } from "../../variable/variable.ts";
import { canReduce, type Group, reduceIn } from "./group.ts";
import { spread, usedRows } from "./sparse.ts";

/** How `allReduce` merges. */
export type ReduceOp = "sum" | "mean" | "min" | "max";

const MERGE_OF = { sum: "Add", mean: "Add", min: "Min", max: "Max" } as const;

export function allReduce(group: Group, structure: unknown, op: ReduceOp): unknown {
  const leaves = leavesOf(structure);
  const sent = leaves.map((leaf) => partsOf(leaf, op));
  // Two workers may have built the same object in different orders.
  const flat = sortedLeaves(withLeaves(structure, [...leaves.keys()])).flatMap((i) => sent[i] ?? []);
  const merged = reduceIn(group, flat, MERGE_OF[op]);
  const mergedOf = new Map(flat.map((part, i) => [part, merged[i]!]));
  const results = sent.map(([values, uses], i) => {
    if (!values) return leaves[i];
    const total = mergedOf.get(values)!;
    const result = castTo(op === "mean" ? raw.RealDiv(total, group.size) : total, values.dtype);
    return uses ? usedRows(result, mergedOf.get(uses)!) : result;
  });
  return withLeaves(structure, results);
}

function sortedLeaves(node: unknown): number[] {
  if (Array.isArray(node)) return node.flatMap(sortedLeaves);
  if (!isRecord(node)) return [node as number];
  return Object.keys(node)
    .sort()
    .flatMap((key) => sortedLeaves(node[key]));
}

function partsOf(leaf: unknown, op: ReduceOp): Tensor[] {
  const refuse = (problem: string) => invalid(`Cannot all-reduce: ${problem}`);
  if (leaf === null) return [];
  if (leaf instanceof IndexedSlices) {
    if (MERGE_OF[op] !== "Add") throw refuse(`a sparse gradient has no "${op}". Use its toDense()`);
    return spread(leaf);
  }
  if (!(leaf instanceof Tensor))
    throw refuse(`expected tensors, in any nesting of arrays and objects, and found ${show(leaf)}`);
  if (!canReduce(leaf)) throw refuse(`TensorFlow's collectives do not take ${leaf.dtype}. Cast it first`);
  if (op === "mean" && DTYPES[(leaf as Tensor).dtype].kind !== "float")
    throw refuse(`"mean" needs floats, and a tensor is ${leaf.dtype}. Cast it first`);
  return [leaf];
}

/** A sum to which only the sender adds anything, so that it needs no collective of another kind. */
export function broadcast(group: Group, target: unknown, isSender: boolean): void {
  const variables = (Array.isArray(target) ? target : [target]).flatMap(variablesIn);
  const values = variables.map((variable) => (isSender ? variable.read() : raw.ZerosLike(variable.read())));
  const received = reduceIn(group, values);
  if (isSender) return;
  for (const [i, variable] of variables.entries()) variable.assign(castTo(received[i]!, variable.dtype));
}

function variablesIn(item: unknown): Variable[] {
  const found = item instanceof Variable ? [item] : hasVariables(item) && [...item.namedVariables().values()];
  if (!found) throw invalid(`Cannot broadcast: expected Variables or modules, and found ${show(item)}`);
  const odd = found.find((variable) => !canReduce(variable));
  if (odd)
    throw invalid(`Cannot broadcast ${show(odd.name)}: TensorFlow's collectives do not take ${odd.dtype}`);
  return found;
}
