/** Reductions over axes. */

import { shapeOf, staticShape, staticValues } from "../../../graph/sizes.ts";
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import { elementCount } from "../../../tensor/values.ts";
import type { Rule, RuleContext, Rules } from "../../rule.ts";
import { castLike, conj, isComplex } from "../steps.ts";

const { AddV2, Any, BroadcastTo, Cast, ConcatV2, Cumprod, Equal, ExpandDims, FloorMod, GatherV2 } = raw;
const { InvertPermutation, ListDiff, Maximum, Mul, Pack, Prod, Range, Rank, RealDiv, Reshape } = raw;
const { SelectV2, Shape, Sum, Transpose } = raw;

/** The axes as an int32 vector, counted from the front. */
function axesOf(x: Tensor, axes: Tensor): Tensor {
  return FloorMod(Reshape(Cast(axes, { DstT: "int32" }), [-1]), Maximum(Rank(x), 1));
}

/** The shape of `x` with 1 for each reduced axis. */
function keptShape(x: Tensor, axes: Tensor): readonly number[] | Tensor {
  const shape = staticShape(x);
  const known = shape && staticValues(axes);
  if (known)
    return shape.map((size, i) => (known.includes(i) || known.includes(i - shape.length) ? 1 : size));
  const isReduced = Any(Equal(ExpandDims(Range(0, Rank(x), 1), 1), axesOf(x, axes)), 1);
  return SelectV2(isReduced, 1, Shape(x));
}

/** Gives a tensor of the result's shape its reduced axes back, so that it broadcasts against the input. */
function align(reduced: Tensor, { inputs: [x, axes], attrs }: RuleContext): Tensor {
  return attrs.keep_dims || reduced.rank === 0 ? reduced : Reshape(reduced, keptShape(x, axes));
}

function spread(reduced: Tensor, call: RuleContext): Tensor {
  return BroadcastTo(align(reduced, call), shapeOf(call.inputs[0]));
}

/** Divides `g` by the number of elements that went into each of its own. */
function perElement(g: Tensor, call: RuleContext): Tensor {
  // A float16 cannot hold a count over 65,504.
  if (g.dtype === "float16") return castLike(perElement(Cast(g, { DstT: "float32" }), call), g);
  const [x, axes] = call.inputs;
  const [from, to] = [staticShape(x), staticShape(call.outputs[0])];
  if (from && to) return RealDiv(g, elementCount(from) / elementCount(to) || 1);
  const lengths = GatherV2(Shape(x, { out_type: "int64" }), axesOf(x, axes), 0);
  return RealDiv(g, castLike(Maximum(Prod(lengths, 0), 1), g));
}

/** For each element, the product of the others in its group. Nothing is divided, so zeros are safe. */
function productOfOthers(x: Tensor, axes: Tensor): Tensor {
  const reduced = axesOf(x, axes);
  const [kept] = ListDiff(Range(0, Rank(x), 1), reduced);
  const order = ConcatV2([kept, reduced], 0);
  const shape = Shape(x);
  const count = (some: Tensor): Tensor => Prod(GatherV2(shape, some, 0), 0);
  const groups = Reshape(Transpose(x, order), Pack([count(kept), count(reduced)]));
  const before = Cumprod(groups, 1, { exclusive: true });
  const after = Cumprod(groups, 1, { exclusive: true, reverse: true });
  return Transpose(Reshape(Mul(before, after), GatherV2(shape, order, 0)), InvertPermutation(order));
}

/** Elements that tie share the gradient equally. */
const extreme: Rule = (call) => {
  const [[x, axes], [y], [g]] = [call.inputs, call.outputs, call.grads];
  const chosen = castLike(Equal(x, align(y, call)), g);
  return [Mul(chosen, RealDiv(align(g, call), Sum(chosen, axes, { keep_dims: true })))];
};

export const reductions = (): Rules => ({
  Sum: (call) => [spread(call.grads[0], call)],
  Mean: (call) => [spread(perElement(call.grads[0], call), call)],
  Max: extreme,
  Min: extreme,
  Prod: (call) => {
    const [[x, axes], [g]] = [call.inputs, call.grads];
    return [Mul(align(g, call), conj(productOfOthers(x, axes)))];
  },
  EuclideanNorm: (call) => {
    const [[x], [norm], [g]] = [call.inputs, call.outputs, call.grads];
    // The norm of complex numbers is real, whatever its dtype says.
    const real = isComplex(g) ? Mul(AddV2(g, conj(g)), 0.5) : g;
    return [Mul(x, align(RealDiv(real, norm), call))];
  },
});
