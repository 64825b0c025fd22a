import { cannot } from "../../ffi/error.ts";
import { raw } from "../ops/raw.ts";
import { eagerly } from "../ops/state.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { Variable } from "./variable.ts";

/**
 * Refuses eager indices that are not rows of a variable. A CPU kernel would find a bad one only after changing
 * the rows before it, and a GPU kernel passes over it in silence.
 */
export function checkRows(variable: Variable, indices: Tensor, attempt: string): void {
  if (indices.dtype !== "int32" && indices.dtype !== "int64") return;
  const declared = variable.rank === null ? -1 : variable.shape[0];
  const rows = declared === -1 ? eagerly(() => tidy(() => raw.VariableShape(variable).data()[0])) : declared;
  if (rows === undefined) return;
  const values = indices.data() as Int32Array | BigInt64Array;
  const at = values.findIndex((index) => index < 0 || index >= Number(rows));
  if (at >= 0) throw cannot(attempt, `indices[${at}] = ${values[at]} is not in [0, ${rows})`);
}
