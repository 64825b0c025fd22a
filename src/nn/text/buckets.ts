import { checkInteger } from "../../base/options.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";

/** The key of a SipHash. One integer stands for both halves. */
export type Salt = number | readonly [number, number];

export function saltOf(attempt: string, given: Salt | null | undefined): number[] | undefined {
  if (given === undefined || given === null) return undefined;
  const pair = Array.isArray(given) && given.length === 2 ? given : [given, given];
  return pair.map((half) => checkInteger(attempt, "salt", half, [Number.MIN_SAFE_INTEGER]));
}

/** Hashes with FarmHash, or given a salt with SipHash. A number is hashed as the digits of its whole part. */
export function bucketsOf(values: Tensor, count: number, salt: number[] | undefined): Tensor {
  const text = values.dtype === "string" ? values : raw.AsString(castTo(values, "int64"));
  return salt
    ? raw.StringToHashBucketStrong(text, { num_buckets: count, key: salt })
    : raw.StringToHashBucketFast(text, { num_buckets: count });
}
