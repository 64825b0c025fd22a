import { show, showShape } from "../../../meta/show.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { Operand } from "../../tensor/operand.ts";
import { refuse } from "../define.ts";
import { checkRank, integersOf, isInteger, tensorOf } from "../operands.ts";
import type { DType, Input } from "../types.ts";
import { fallbackOf, knownNow, Table, type TableParts } from "./table.ts";

/**
 * A table whose entries never change. Keys are strings or integers.
 *
 * @example
 * ```ts
 * using ids = new tf.lookup.StaticTable(["a", "b"], [0n, 1n], { default: -1 });
 * ids.lookup(["b", "z"]).toArray(); // [1n, -1n]
 * ```
 */
export class StaticTable<V extends DType = DType> extends Table<"string" | "int64", V> {
  /** A missing key gives `default`: unless it is set, -1, "" or false. `valueDtype` is for plain values. */
  constructor(keys: Input, values: Input<V>, options: { default?: Input<V>; valueDtype?: V } = {}) {
    const create = () => staticParts(keys, values, options.default, options.valueDtype);
    super("StaticTable", create, options, ["default", "valueDtype"]);
  }
}

export function staticParts(
  givenKeys: unknown,
  givenValues: unknown,
  missing: unknown,
  dtype?: DType,
): TableParts {
  const first = Array.isArray(givenKeys) ? (givenKeys[0] ?? "") : undefined;
  const areText = typeof first === "string" || first instanceof Uint8Array;
  const own = knownNow(areText ? tensorOf(givenKeys, "string") : integersOf(givenKeys, "int64"), "the keys");
  if (own.dtype !== "string" && !isInteger(own.dtype))
    refuse(`the keys must be strings or integers, not ${own.dtype}`);
  // The kernels take more kinds of value with int64 keys than with int32 ones.
  const keys = own.dtype === "string" ? own : castTo(own, "int64");
  const beside =
    missing instanceof Operand ? missing.dtype : typeof missing === "bigint" ? "int64" : undefined;
  const values = knownNow(tensorOf(givenValues, dtype ?? beside), "the values");
  if ((dtype ?? values.dtype) !== values.dtype) refuse(`the values are ${values.dtype}, not ${dtype}`);
  checkRank(keys, "the keys", 1);
  if (String(values.shape) !== String(keys.shape))
    refuse(`there are ${keys.size} keys, but the values have shape ${showShape(values.shape)}`);
  const fallback = fallbackOf(missing, values.dtype);
  if (fallback.rank !== 0) refuse(`the default must be one value, not ${show(missing)}`);
  const handle = raw.AnonymousHashTable({ key_dtype: keys.dtype, value_dtype: values.dtype });
  raw.LookupTableImportV2(handle, keys, values);
  return { keyDtype: keys.dtype, handle, fallback };
}
