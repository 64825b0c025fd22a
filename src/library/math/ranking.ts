import type { Resolve } from "../../ops/arg_types.ts";
import { castTo } from "../../ops/cast.ts";
import type { TopK } from "../../ops/method_types.ts";
import { raw } from "../../ops/raw.ts";
import { define, defineDirect, oneOp } from "../define.ts";
import { integersOf } from "../operands.ts";
import type { Data, IndexDType, Indices, Like, RealDType, Size, Tensor } from "../types.ts";

type ArgExtreme = <D extends "int16" | "uint16" | IndexDType = "int64">(
  input: Data<RealDType | "bool">,
  options?: { axis?: Size | null; outputType?: D },
) => Tensor<D>;

const argExtreme = (name: string, op: (x: unknown, axis: unknown, attrs?: object) => Tensor): ArgExtreme =>
  defineDirect<ArgExtreme>(name, ["axis", "outputType"], (x, { axis, outputType } = {}) =>
    op(x, axis ?? 0, outputType && { output_type: outputType }),
  );

/** The index of the greatest element along `axis`, by default 0. Of equals, it is the first. */
export const argmax: ArgExtreme = argExtreme("math.argmax", raw.ArgMax);
/** The index of the least element along `axis`, by default 0. Of equals, it is the first. */
export const argmin: ArgExtreme = argExtreme("math.argmin", raw.ArgMin);

/** The `k` greatest along the last axis, by default one, as `[values, indices]` and by those names. */
export const topK: <X extends Data<RealDType>, I extends "int16" | IndexDType = "int32">(
  input: X,
  options?: { k?: Size; sorted?: boolean; indexType?: I },
) => TopK<Like<X>["dtype"], I> = defineDirect<typeof topK>(
  "math.topK",
  ["k", "sorted", "indexType"],
  (x, { k = 1, sorted, indexType } = {}) => raw.TopKV2(x, k, { sorted, index_type: indexType }),
);

/** Whether each row of `predictions` has its target among its `k` greatest, ties included. */
export const inTopK: (targets: Indices, predictions: Data<"float32">, k: Size) => Tensor<"bool"> = define<
  typeof inTopK
>("math.inTopK", (targets, predictions, k) => {
  const classes = integersOf(targets);
  return raw.InTopKV2(predictions, classes, castTo(integersOf(k), classes.dtype));
});

/** The permutation that undoes this one. */
export const invertPermutation: <X extends Data<IndexDType>>(x: X) => Tensor<Resolve<[X], IndexDType>> =
  oneOp("math.invertPermutation", raw.InvertPermutation);
