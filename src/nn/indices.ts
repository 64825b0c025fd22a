import { invalid } from "../../ffi/error.ts";
import { DTYPES } from "../../meta/dtypes.ts";
import { raw } from "../ops/raw.ts";
import type { Input } from "../ops/types.ts";
import { asTensor } from "../tensor/convert.ts";
import type { Tensor } from "../tensor/tensor.ts";

/** Ids or class numbers of any integer dtype, in one that ops take. Call it inside a `tidy`. */
export function asIndices(attempt: string, name: string, given: Input): Tensor {
  const indices = asTensor(given, attempt, "int64");
  const { dtype } = indices;
  if (dtype === "int32" || dtype === "int64") return indices;
  if (DTYPES[dtype].kind === "int") return raw.Cast(indices, { DstT: "int64" });
  throw invalid(`Cannot ${attempt}: the ${name} are ${dtype}, not integers. Cast them`);
}
