/** The nodes with which a graph starts. */
import { TensorFlowError } from "../../ffi/error.ts";
import type { DType } from "../../meta/dtypes.ts";
import { checkOptions } from "../base/options.ts";
import { raw } from "../ops/raw.ts";
import type { Shape } from "../ops/types.ts";
import { tensorFromData, toData } from "../tensor/create.ts";
import { inContext } from "../tensor/flatten.ts";
import { adopt } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { NaturalDType, TensorLike } from "../tensor/values.ts";
import { constantNode, currentBuilder } from "./builder.ts";

/** The options of `constant`. */
export interface ConstantOptions<D extends DType = DType> {
  dtype?: D;
  /** The node's name in a graph. */
  name?: string;
  shape?: readonly number[];
}

/** Like `tensor`, but in a graph it adds a `Const` node, which can have a name. */
export function constant<D extends DType>(
  value: TensorLike,
  options: ConstantOptions<D> & { dtype: D },
): Tensor<D>;
export function constant<V extends TensorLike>(
  value: V,
  options?: ConstantOptions<never>,
): Tensor<NaturalDType<V>>;
export function constant(value: TensorLike, options?: ConstantOptions): Tensor;
export function constant(value: TensorLike, options: ConstantOptions = {}): Tensor {
  const attempt = "create a constant";
  checkOptions(attempt, options, ["dtype", "shape", "name"]);
  try {
    const data = toData(value, options);
    return adopt(currentBuilder() ? constantNode(data, options.name) : tensorFromData(data));
  } catch (error) {
    throw inContext(error, attempt);
  }
}

/**
 * A graph's input, which a session must feed. Its rank is unknown unless a shape is given.
 *
 * @example
 * ```ts
 * using graph = new tf.Graph();
 * graph.build(() => tf.placeholder("float32", { shape: [null, 3], name: "x" }));
 * ```
 */
export function placeholder<D extends DType>(
  dtype: D,
  options: { shape?: Shape; name?: string } = {},
): Tensor<D> {
  checkOptions("create a placeholder", options, ["shape", "name"]);
  const builder = currentBuilder();
  if (builder && builder.state.traceName === undefined)
    return raw.Placeholder({ dtype, ...options }) as Tensor<D>;
  throw new TensorFlowError(
    "FAILED_PRECONDITION",
    "Cannot create a placeholder: only a session can feed one. Call this inside graph.build(...)",
  );
}
