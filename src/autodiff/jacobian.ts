/** Whole Jacobians, a row at a time. */

import { invalid } from "../../ffi/error.ts";
import { showShape } from "../../meta/show.ts";
import { refuseAsync, refuseStray } from "../base/options.ts";
import { staticShape } from "../graph/sizes.ts";
import { raw } from "../ops/raw.ts";
import { isComposite } from "../tensor/composite.ts";
import { asTensor } from "../tensor/convert.ts";
import type { Operand } from "../tensor/operand.ts";
import { tidy } from "../tensor/scope.ts";
import { disposable, leavesOf, mapLeaves, withLeaves } from "../tensor/structure.ts";
import { partialShapeOf, type Tensor } from "../tensor/tensor.ts";
import { elementCount } from "../tensor/values.ts";
import { Variable } from "../variable/variable.ts";
import { type GradientOf, GradientTape } from "./gradient_tape.ts";
import { gradientType } from "./step.ts";
import { type Like, recorded } from "./transforms.ts";

/**
 * The derivative of each element of `f`'s result by each element of its argument, with the result's axes
 * first. For several results, it has their structure, with the argument's inside. It takes one backward
 * pass for each element of the result.
 *
 * @example
 * ```ts
 * tf.jacobian((x: tf.Tensor) => x.square())([1, 2]).toArray(); // [[2, 0], [0, 4]]
 * ```
 */
export function jacobian<X = Tensor, Y = Tensor>(f: (x: X) => Y): (x: Like<X>) => JacobianOf<X, Y>;
export function jacobian<X = Tensor, Y = Tensor>(f: (x: X) => Y, x: NoInfer<Like<X>>): JacobianOf<X, Y>;
export function jacobian(f: (x: never) => unknown, ...point: unknown[]): unknown {
  refuseAsync("jacobian", f);
  refuseStray("run jacobian", [f, point[0]], point.slice(1));
  const jacobianAt = (x: unknown) =>
    tidy(() => {
      using tape = new GradientTape({ persistent: true, watchVariables: false });
      const { at, value } = recorded(tape, f, x);
      if (leavesOf([at, value], isComposite).some(isComposite))
        throw invalid(
          "Cannot take a Jacobian: it takes dense tensors. Differentiate by a sparse or ragged one's values",
        );
      const sources = leavesOf(at) as Tensor[];
      const ofResult = (y: unknown) =>
        disposable(withLeaves(at, jacobianRows(tape, asTensor(y, "differentiate"), sources)));
      return disposable(mapLeaves(value, ofResult));
    });
  return point.length > 0 ? jacobianAt(point[0]) : jacobianAt;
}

/** The type of a Jacobian: `Y`'s structure, with `X`'s in the place of each tensor. */
export type JacobianOf<X, Y> = Y extends Operand
  ? GradientOf<X, never>
  : { [K in keyof Y]: JacobianOf<X, Y[K]> };

function jacobianRows(tape: GradientTape, y: Tensor, sources: readonly (Tensor | Variable)[]): Tensor[] {
  const known = (shape: readonly number[] | null | undefined, of: Tensor) => {
    if (shape && !shape.includes(-1)) return shape;
    throw invalid(
      `Cannot take a Jacobian: the shape ${showShape(partialShapeOf(of))} is not fully known while tracing`,
    );
  };
  const shape = known(staticShape(y), y);
  const count = elementCount(shape);
  const rows = Array.from({ length: count }, (_, i) =>
    tidy(() => {
      const upstream = raw.Reshape(raw.OneHot(i, count, 1, 0, { T: y.dtype }), shape);
      return tape.gradient(y, sources, { upstream });
    }),
  );
  return sources.map((source, k) => {
    const tensor = source instanceof Variable ? source.handle : source;
    const whole = [...shape, ...known(gradientType(tensor).shape, tensor)];
    return rows[0]?.[k]
      ? raw.Reshape(raw.Pack(rows.map((row) => row[k])), whole)
      : raw.Fill(whole, 0, { T: source.dtype });
  });
}
