import { DTYPES, type DType } from "../../meta/dtypes.ts";

/** The least and the greatest value of an integer dtype. */
export function integerRange(dtype: DType): [least: bigint, greatest: bigint] {
  const count = 1n << BigInt(8 * DTYPES[dtype].size);
  return dtype.includes("uint") ? [0n, count - 1n] : [-count / 2n, count / 2n - 1n];
}
