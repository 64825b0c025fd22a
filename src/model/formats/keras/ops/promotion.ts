/** `keras.ops` mixes dtypes as JAX does, and TensorFlow's ops do not mix them. */
import { DTYPES, type DType } from "../../../../../meta/dtypes.ts";
import { raw } from "../../../../ops/raw.ts";
import { asTensor } from "../../../../tensor/convert.ts";
import { Tensor } from "../../../../tensor/tensor.ts";
import { leaves } from "../config/values.ts";

const KINDS = ["bool", "int", "float"];
const level = (dtype: DType) => 16 * KINDS.indexOf(DTYPES[dtype].kind) + DTYPES[dtype].size;

/** All in the widest of their dtypes. A constant widens only the kind, and `least` is such as "float32". */
export function promoted(values: readonly unknown[], least?: DType): Tensor[] {
  const dtypes: DType[] = values.flatMap((value) => (value instanceof Tensor ? value.dtype : []));
  const numbers = leaves<unknown>(values as unknown[]).filter((value) => typeof value === "number");
  let dtype = dtypes.reduce((a, b) => (level(b) > level(a) ? b : a), dtypes[0] ?? "bool");
  const needed = least ?? (numbers.every(Number.isInteger) ? numbers.length > 0 && "int32" : "float32");
  if (needed && KINDS.indexOf(DTYPES[needed].kind) > KINDS.indexOf(DTYPES[dtype].kind)) dtype = needed;
  return values.map((value) => {
    const x = asTensor(value, "convert a constant", dtype);
    return x.dtype === dtype ? x : raw.Cast(x, { DstT: dtype });
  });
}

export const floats = (x: unknown): Tensor => promoted([x], "float32")[0]!;

export const booleans = (x: unknown): Tensor => raw.Cast(asTensor(x, "convert a constant"), { DstT: "bool" });
