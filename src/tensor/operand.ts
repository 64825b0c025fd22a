import type { DType } from "../../meta/dtypes.ts";
import type { Methods } from "../ops/method_types.ts";
import type { Tensor } from "./tensor.ts";

/** Key of the method by which an operand becomes an op's input. */
export const AS_TENSOR: unique symbol = Symbol("asTensor");

/** The chainable methods, which `ops/methods.ts` installs. */
export interface Operand<D extends DType = DType> extends Methods<D> {}

/** What an op takes in a tensor's place: a Tensor or a Variable. */
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: the methods need ops, which are a layer above.
export abstract class Operand<D extends DType = DType> {
  /** The element type. */
  abstract readonly dtype: D;
  /** The size of each axis: -1 where it is unknown while tracing. Throws if the rank is unknown. */
  abstract get shape(): readonly number[];
  /** The number of axes, or `null` where it is unknown while tracing. */
  abstract get rank(): number | null;
  abstract [AS_TENSOR](wantsResource: boolean): Tensor;
}
