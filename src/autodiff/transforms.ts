/** Functions from functions to their derivatives. */

import type { DType } from "../../meta/dtypes.ts";
import { refuseAsync, refuseOptions, refuseStray } from "../base/options.ts";
import { tuple } from "../ops/dispatch.ts";
import { raw } from "../ops/raw.ts";
import type { Composite } from "../tensor/composite.ts";
import { asTensor } from "../tensor/convert.ts";
import type { Operand } from "../tensor/operand.ts";
import { dispose, tidy } from "../tensor/scope.ts";
import {
  disposable,
  isValueArray,
  leavesLike,
  leavesOf,
  mapLeaves,
  type Structure,
} from "../tensor/structure.ts";
import { retain, Tensor } from "../tensor/tensor.ts";
import type { TensorLike } from "../tensor/values.ts";
import { Variable } from "../variable/variable.ts";
import { valuesOnly, withGradients } from "./composites.ts";
import { type GradientOf, GradientTape } from "./gradient_tape.ts";
import { zerosLike } from "./rules/steps.ts";

/** What stands for an argument of type `X`: the same, or JS values in the place of its tensors. */
export type Like<X> = [TensorLike] extends [X]
  ? X
  : X extends Operand<infer D extends DType>
    ? Operand<D> | TensorLike
    : X extends Composite
      ? X
      : { readonly [K in keyof X]: Like<X[K]> };

/** A pair that also has names, and that `using` disposes. */
export type Pair<Value, Name extends string, Other> = [Value, Other] & { readonly value: Value } & Readonly<
    Record<Name, Other>
  > &
  Disposable;

function pair<V, N extends string, O>(value: V, name: N, other: O): Pair<V, N, O> {
  return tuple([value, other] as never, [{ name: "value" }, { name }]) as never;
}

/** Records `f` at `x`. Each tensor gets an identity of its own, apart from any use that `f` closes over. */
export function recorded(
  tape: GradientTape,
  f: (x: never) => unknown,
  x: unknown,
): { at: Structure; value: Structure } {
  const fresh = (leaf: unknown) =>
    leaf instanceof Variable ? leaf : raw.Identity(asTensor(leaf, "differentiate"));
  const at = mapLeaves(x, fresh, isValueArray) as Structure;
  tape.watch(at);
  return { at, value: tape.record(() => f(at as never)) as Structure };
}

/** A Variable or a tensor from outside that `f` returns must not be disposed with the result. */
function owned<T>(value: T): T {
  return mapLeaves(value, (leaf) =>
    leaf instanceof Tensor || leaf instanceof Variable ? asTensor(leaf, "") : leaf,
  ) as T;
}

/**
 * Like `grad`, but gives the function's value too: `[value, grad]`, also by those names.
 *
 * @example
 * ```ts
 * const { value, grad } = tf.valueAndGrad((x: tf.Tensor) => x.square().sum())([1, 2]);
 * ```
 */
export function valueAndGrad<X = Tensor, Rest extends unknown[] = [], Y = Tensor>(
  f: (x: X, ...rest: Rest) => Y,
  ...extra: []
): (x: Like<X>, ...rest: Rest) => Pair<Y, "grad", GradientOf<X>> {
  refuseStray("run valueAndGrad", [f], extra);
  refuseAsync("valueAndGrad", f);
  return (x, ...rest) =>
    tidy(() => {
      using tape = new GradientTape({ watchVariables: false });
      const { at, value } = recorded(tape, (first) => f(first, ...rest), x);
      // An inner gradient that is null is zero, and so is its own.
      const targets = leavesOf(value).filter((leaf) => leaf !== null) as Tensor[];
      return pair(owned(value), "grad", tape.gradient(targets, at as Tensor)) as never;
    });
}

/**
 * The gradient of the sum of `f`'s result, by its first argument, in that argument's structure.
 *
 * @example
 * ```ts
 * tf.grad((x: tf.Tensor) => x.mul(x).mul(x))(2)?.item(); // 12
 * ```
 */
export function grad<X = Tensor, Rest extends unknown[] = []>(
  f: (x: X, ...rest: Rest) => unknown,
  ...extra: []
): (x: Like<X>, ...rest: Rest) => GradientOf<X> {
  refuseStray("run grad", [f], extra);
  refuseAsync("grad", f);
  const both = valueAndGrad(f);
  return (x, ...rest) => tidy(() => both(x, ...rest).grad);
}

/** Turns a gradient of a function's result into one of its argument. It holds tensors until it is disposed. */
export type Pullback<X> = ((upstream?: unknown) => GradientOf<X>) & Disposable;

/**
 * Runs `f` at `x`, and gives `[value, pullback]`: the vector-Jacobian product, for any number of vectors.
 *
 * @example
 * ```ts
 * using result = tf.vjp((x: tf.Tensor) => x.square(), [1, 2]);
 * result.pullback([1, 10])?.toArray(); // [2, 40]
 * ```
 */
export function vjp<X = Tensor, Y = Tensor>(
  f: (x: X) => Y,
  x: NoInfer<Like<X>>,
  ...extra: []
): Pair<Y, "pullback", Pullback<X>> {
  refuseStray("run vjp", [f, x], extra);
  refuseAsync("vjp", f);
  const tape = new GradientTape({ persistent: true, watchVariables: false });
  try {
    return tidy(() => {
      const { at, value } = recorded(tape, f, x);
      // The caller may dispose what it is given. Of a source, the tape needs only the id.
      const target = mapLeaves(value, (leaf) => (leaf instanceof Tensor ? retain(leaf) : leaf)) as Structure;
      const free = () => {
        tape.dispose();
        dispose(target);
      };
      const pull = (upstream?: unknown) => tape.gradient(target, at as Tensor, { upstream });
      const pullback = Object.assign(pull, { [Symbol.dispose]: free });
      const result = pair(owned(value), "pullback", pullback);
      const disposeAll = () => {
        free();
        dispose(result.value);
      };
      return Object.defineProperty(result, Symbol.dispose, { value: disposeAll }) as never;
    });
  } catch (error) {
    tape.dispose();
    throw error;
  }
}

/**
 * Runs `f` at `x`, and gives `[value, tangent]`: the derivative in the direction of `direction`.
 *
 * @example
 * ```ts
 * tf.jvp((x: tf.Tensor) => x.square(), [1, 2], [1, 10]).tangent.toArray(); // [2, 40]
 * ```
 */
export function jvp<X = Tensor, Y = Tensor>(
  f: (x: X) => Y,
  x: NoInfer<Like<X>>,
  direction: NoInfer<Like<X>>,
  ...extra: []
): Pair<Y, "tangent", Y> {
  refuseStray("run jvp", [f, x, direction], extra);
  refuseAsync("jvp", f);
  return tidy(() => {
    using inner = new GradientTape({ watchVariables: false });
    using outer = new GradientTape({ watchVariables: false });
    const { at, value } = recorded(inner, f, x);
    // The pullback is linear in its vector, so its own gradient, at any vector, is the Jacobian's product.
    const outputs = leavesOf(valuesOnly(value)).map((leaf) => asTensor(leaf, "differentiate"));
    const vectors = outputs.map(zerosLike);
    outer.watch(vectors);
    const pulled = leavesOf(
      outer.record(() => inner.gradient(outputs, valuesOnly(at) as Tensor, { upstream: vectors })),
    ) as (Tensor | null)[];
    const directions = leavesLike(valuesOnly(at), valuesOnly(direction), {
      what: "take a jvp: the direction",
    });
    const upstream = directions.filter((_, i) => pulled[i]);
    const connected = pulled.filter((part) => part !== null);
    const tangents = outer
      .gradient(connected, vectors, { upstream })
      .map((tangent, i) => tangent ?? vectors[i]!);
    return pair(owned(value), "tangent", withGradients(value, tangents)) as never;
  });
}

/** The same values, which no gradient flows back through. */
export function stopGradient<const X extends Structure<Operand | Composite | TensorLike>>(
  x: X,
  ...extra: []
): X extends Structure<Operand | Composite> ? GradientOf<X, never> : Tensor {
  refuseOptions("run stopGradient", x, extra);
  return disposable(mapLeaves(x, (leaf) => raw.StopGradient(leaf), isValueArray)) as never;
}
