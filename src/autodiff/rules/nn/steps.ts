/** Steps that the rules of this family share. */
import type { Attrs } from "../../../../meta/op_def.ts";
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";

const { Mul, Sub, Sum } = raw;

/** An op's attrs, less those that its counterpart does not have. */
export function without(attrs: Attrs, ...names: string[]): Attrs {
  return Object.fromEntries(Object.entries(attrs).filter(([name]) => !names.includes(name)));
}

/** Sums over the last axis, and keeps it so that the result broadcasts. */
export function sumLast(x: Tensor): Tensor {
  return Sum(x, -1, { keep_dims: true });
}

/** Takes `g` back through the softmax whose result was `y`. */
export function throughSoftmax(g: Tensor, y: Tensor): Tensor {
  return Mul(Sub(g, sumLast(Mul(g, y))), y);
}
