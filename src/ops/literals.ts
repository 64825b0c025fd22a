/** Plain JS operands as eager tensors. Scalars, axes and shapes recur, so their tensors are kept. */
import type { DType } from "../../meta/dtypes.ts";
import { tensorFromData, toData } from "../tensor/create.ts";
import { CACHED_TENSOR } from "../tensor/eager_value.ts";
import { retain, type Tensor } from "../tensor/tensor.ts";

const MOST_PER_DTYPE = 512;
const LONGEST_VECTOR = 8;

const caches = new Map<DType, Map<unknown, Tensor>>();

/** A Map does not tell -0 from 0, and neither does `join`. */
const isKeyable = (value: unknown): boolean => typeof value === "number" && !Object.is(value, -0);

/** What a small literal is remembered by. */
export function literalKey(value: unknown): unknown {
  if (isKeyable(value) || typeof value === "boolean" || typeof value === "bigint") return value;
  if (!Array.isArray(value) || value.length > LONGEST_VECTOR) return undefined;
  for (let i = 0; i < value.length; i++) if (!isKeyable(value[i])) return undefined;
  return value.join();
}

export function eagerLiteral(value: unknown, dtype: DType): Tensor {
  const key = literalKey(value);
  if (key === undefined) return tensorFromData(toData(value, { dtype }));
  let cache = caches.get(dtype);
  if (!cache) {
    cache = new Map();
    caches.set(dtype, cache);
  }
  let tensor = cache.get(key);
  if (!tensor) {
    tensor = tensorFromData(toData(value, { dtype }), CACHED_TENSOR);
    if (cache.size === MOST_PER_DTYPE) {
      for (const old of cache.values()) old.dispose();
      cache.clear();
    }
    cache.set(key, tensor);
  }
  return retain(tensor);
}
