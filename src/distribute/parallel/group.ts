/** One member's side of an all-reduce. */

import { invalid } from "../../../ffi/error.ts";
import type { DType } from "../../../meta/dtypes.ts";
import { show } from "../../../meta/show.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { partialShapeOf, type Tensor } from "../../tensor/tensor.ts";

/** The devices that take part in a collective. */
export interface Group {
  readonly key: number;
  readonly size: number;
  /** In seconds. */
  readonly timeout: number;
}

const MERGES = ["Add", "Min", "Max"] as const;
export type Merge = (typeof MERGES)[number];

/** The dtypes that travel, each with those that are widened to it. */
const CARRIERS: readonly (readonly DType[])[] = [
  ["float32", "float16", "bfloat16"],
  ["float64"],
  ["int64", "int32", "int16", "int8", "uint32", "uint16", "uint8", "bool"],
];

const DEFAULT_TIMEOUT = 60;
const LONGEST_TIMEOUT = 7 * 24 * 3600;
const KEY_RANGE = 2n ** 31n - 1n;

/** To TensorFlow 0 means for ever, which is never what a caller is given. */
export function checkTimeout(attempt: string, timeout: unknown = DEFAULT_TIMEOUT): number {
  if (typeof timeout === "number" && timeout >= 0.001 && timeout <= LONGEST_TIMEOUT) return timeout;
  throw invalid(
    `Cannot ${attempt}: timeout must be a number of seconds from 0.001 to ${LONGEST_TIMEOUT}, not ${show(timeout)}`,
  );
}

export function canReduce({ dtype }: { dtype: DType }): boolean {
  return CARRIERS.some((dtypes) => dtypes.includes(dtype));
}

/**
 * Merges tensors with those of the other members, on the current device. They travel as one vector for each
 * carrier, and the results are left in that wider dtype. The caller frees the temporaries.
 */
export function reduceIn(group: Group, tensors: readonly Tensor[], merge: Merge = "Add"): Tensor[] {
  const results = new Array<Tensor>(tensors.length);
  for (const [carrier, dtypes] of CARRIERS.entries()) {
    const members = [...tensors.entries()].filter(([, { dtype }]) => dtypes.includes(dtype));
    if (members.length === 0) continue;
    const flat = members.map(([, tensor]) => raw.Reshape(castTo(tensor, dtypes[0]!), [-1]));
    const packed = flat.length === 1 ? flat[0]! : raw.ConcatV2(flat, 0);
    const key = instanceKey(packed, carrier * MERGES.length + MERGES.indexOf(merge));
    const attrs = { merge_op: merge, final_op: "Id", timeout_seconds: group.timeout } as const;
    // With nothing to send, the leader would not wait, and might exit before the others have asked it for the key.
    const isEmpty = partialShapeOf(packed)?.[0] === 0;
    const merged = isEmpty ? packed : raw.CollectiveReduceV2(packed, group.size, group.key, key, [], attrs);
    const sizes = raw.Pack(flat.map(sizeOf));
    const parts = raw.SplitV(merged, sizes, 0, { num_split: flat.length }) as unknown as Tensor[];
    for (const [i, [at, tensor]] of members.entries())
      results[at] = raw.Reshape(parts[i]!, raw.Shape(tensor));
  }
  return results;
}

function sizeOf(tensor: Tensor): Tensor {
  return raw.Size(tensor, { out_type: "int64" });
}

/**
 * Members meet under a key, which TensorFlow ties to one shape for good. It comes from what is sent, and not
 * from a counter, because workers trace their functions at different times.
 */
function instanceKey(packed: Tensor, kind: number): Tensor {
  const kinds = BigInt(CARRIERS.length * MERGES.length);
  return castTo(raw.FloorMod(raw.AddV2(raw.Mul(sizeOf(packed), kinds), BigInt(kind)), KEY_RANGE), "int32");
}
