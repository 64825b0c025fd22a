/** Tensors from nothing. */

import { invalid } from "../../../ffi/error.ts";
import { DTYPES, type DType } from "../../../meta/dtypes.ts";
import { show } from "../../../meta/show.ts";
import { checkOptions } from "../../base/options.ts";
import { shapeOf } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import { checkDType } from "../../tensor/create.ts";
import { inContext } from "../../tensor/flatten.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { RaggedTensor } from "../composite/ragged_tensor.ts";
import { isRagged, withFlat } from "../composite/rows.ts";
import { define, oneOp } from "../define.ts";
import { tensorOf } from "../operands.ts";
import type { Data, Like, Sizes } from "../types.ts";

/** The options of `zeros`, `ones` and `range`. */
export interface FillOptions<D extends DType = DType> {
  dtype?: D;
  /** The node's name in a graph. */
  name?: string;
}

function filled(bit: 0 | 1, shape: unknown, options: FillOptions): Tensor {
  const attempt = bit ? "create ones" : "create zeros";
  checkOptions(attempt, options, ["dtype", "name"]);
  try {
    const dtype = checkDType(options.dtype ?? "float32");
    if (typeof shape !== "object")
      throw invalid(`Cannot ${attempt}: the shape must be an array of sizes, not ${show(shape)}`);
    const isEmptyString = DTYPES[dtype].kind === "string" && bit === 0;
    return raw.Fill(shape, isEmptyString ? "" : bit, { T: dtype, name: options.name });
  } catch (error) {
    throw inContext(error, attempt);
  }
}

/**
 * A tensor of zeros, float32 by default. The shape may itself be a tensor.
 *
 * @example
 * ```ts
 * tf.zeros([2, 3], { dtype: "int32" });
 * ```
 */
export function zeros<D extends DType = "float32">(
  shape: Input | Sizes,
  options: FillOptions<D> = {},
): Tensor<D> {
  return filled(0, shape, options) as Tensor<D>;
}

/** A tensor of ones, float32 by default. The shape may itself be a tensor. */
export function ones<D extends DType = "float32">(
  shape: Input | Sizes,
  options: FillOptions<D> = {},
): Tensor<D> {
  return filled(1, shape, options) as Tensor<D>;
}

/**
 * The numbers from `start` up to but not including `limit`, as Python's `range` takes them. Whole numbers
 * give int32 unless a dtype is asked for.
 *
 * @example
 * ```ts
 * tf.range(3).toArray(); // [0, 1, 2]
 * tf.range(0, 1, 0.25).toArray(); // [0, 0.25, 0.5, 0.75]
 * ```
 */
export function range<D extends DType = DType>(limit: Input, options?: FillOptions<D>): Tensor<D>;
export function range<D extends DType = DType>(
  start: Input,
  limit: Input,
  options?: FillOptions<D>,
): Tensor<D>;
export function range<D extends DType = DType>(
  start: Input,
  limit: Input,
  step: Input,
  options?: FillOptions<D>,
): Tensor<D>;
export function range(...args: unknown[]): Tensor {
  while (args.length > 0 && args.at(-1) === undefined) args.pop();
  const options = ((args.at(-1) as object | null)?.constructor === Object ? args.pop() : {}) as FillOptions;
  checkOptions("create a range", options, ["dtype", "name"]);
  if (args.length > 3)
    throw invalid(
      `Cannot create a range: it takes a start, a limit and a step, but was given ${args.length} arguments`,
    );
  const [start, limit, step = 1] = args.length === 1 ? [0, args[0]] : args;
  return raw.Range(start, limit, step, { Tidx: options.dtype, name: options.name });
}

/** A tensor of this shape, with `value` everywhere. */
export const fill: <X extends Data>(dims: Sizes, value: X) => Like<X> = oneOp("fill", raw.Fill, 2);

interface FillLike {
  <D extends DType, To extends DType = D>(
    input: RaggedTensor<D>,
    options?: { dtype?: To | null },
  ): RaggedTensor<NoInfer<To>>;
  <X extends Data, D extends DType = Like<X>["dtype"]>(
    input: X,
    options?: { dtype?: D | null },
  ): Tensor<NoInfer<D>>;
}

const fillLike = (name: string, bit: 0 | 1): FillLike =>
  define<FillLike>(name, ["dtype"], (input: unknown, { dtype } = {}) => {
    const like = (x: Tensor) => {
      if (dtype && dtype !== x.dtype) return filled(bit, shapeOf(x), { dtype });
      return bit ? raw.OnesLike(x) : raw.ZerosLike(x);
    };
    return isRagged(input) ? withFlat(input, like(input.flatValues)) : like(tensorOf(input));
  });

/** Zeros in the shape of `input`, and by default in its dtype. */
export const zerosLike: FillLike = fillLike("zerosLike", 0);
/** Ones in the shape of `input`, and by default in its dtype. */
export const onesLike: FillLike = fillLike("onesLike", 1);
