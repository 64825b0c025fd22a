import { invalid } from "../../ffi/error.ts";
import type { DType } from "../../meta/dtypes.ts";
import { callSync, checkInteger, checkOptions, refuseAsync } from "../base/options.ts";
import { currentBuilder } from "../graph/builder.ts";
import { constant } from "../graph/constants.ts";
import { raw } from "../ops/raw.ts";
import type { Input } from "../ops/types.ts";
import { asTensor } from "../tensor/convert.ts";
import type { Operand } from "../tensor/operand.ts";
import { dispose, tidy } from "../tensor/scope.ts";
import { disposable, leavesLike, leavesOf, withLeaves } from "../tensor/structure.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { scalarOf } from "./cond.ts";
import { traceLoop } from "./loop.ts";

/** A loop's state, in which each number, Variable and typed array has become a tensor. */
export type State<S> =
  S extends Operand<infer D extends DType>
    ? Tensor<D>
    : S extends number | bigint | boolean | string | ArrayBufferView
      ? Tensor
      : { -readonly [K in keyof S]: State<S[K]> };

/** The options of `whileLoop`. */
export interface LoopOptions {
  /** Stops after this many steps. A gradient under XLA needs it. */
  maxIterations?: number;
}

/** The next state's tensors, which must have the structure and the dtypes of the last. */
export function nextState(
  template: unknown,
  result: unknown,
  { name, last }: { name: string; last: readonly Tensor[] },
): Tensor[] {
  return leavesLike(template, result, { what: `run ${name}: the next state` }).map((leaf, i) => {
    const { dtype } = last[i]!;
    const tensor = asTensor(leaf, `run ${name}`, dtype);
    if (tensor.dtype === dtype) return tensor;
    throw invalid(
      `Cannot run ${name}: part ${i} of the state starts as ${dtype}, and the body makes it ${tensor.dtype}`,
    );
  });
}

/**
 * Replaces `state` with `body(state)` while `condition(state)` holds. The state is tensors in any structure,
 * and may change shape. If either function declares several parameters, an array state is spread over them.
 *
 * @example
 * ```ts
 * const { power } = tf.whileLoop(
 *   ({ i }) => i.less(5),
 *   ({ i, power }) => ({ i: i.add(1), power: power.mul(2) }),
 *   { i: 0, power: 1 },
 * );
 * ```
 */
export function whileLoop<const S>(
  condition: (state: State<S>) => Input<"bool">,
  body: (state: State<S>) => unknown,
  state: S,
  options?: LoopOptions,
): State<S> & Disposable;
export function whileLoop<const S extends readonly unknown[]>(
  condition: (...state: Extract<State<S>, unknown[]>) => Input<"bool">,
  body: (...state: Extract<State<S>, unknown[]>) => unknown,
  state: S,
  options?: LoopOptions,
): State<S> & Disposable;
export function whileLoop(
  condition: (...state: never[]) => unknown,
  body: (...state: never[]) => unknown,
  state: unknown,
  options: LoopOptions = {},
): unknown {
  const name = "whileLoop";
  for (const callback of [condition, body]) refuseAsync(name, callback);
  checkOptions(`run ${name}`, options, ["maxIterations"]);
  const { maxIterations: bound } = options;
  if (bound !== undefined) checkInteger(`run ${name}`, "maxIterations", bound, [0, 2 ** 31 - 1]);

  const spreads = Array.isArray(state) && Math.max(condition.length, body.length) > 1;
  const call = (callback: typeof body, tensors: readonly Tensor[]) => {
    // References of its own, which it may dispose.
    const given = withLeaves(
      state,
      tensors.map((tensor) => asTensor(tensor, `run ${name}`)),
    ) as never;
    return callSync(name, () => (spreads ? callback(...(given as never[])) : callback(given)));
  };
  const holds = (tensors: readonly Tensor[]) =>
    scalarOf(call(condition, tensors), `run the condition of ${name}`, ["bool"]);
  const advance = (last: readonly Tensor[]) => nextState(state, call(body, last), { name, last });

  return tidy(() => {
    let tensors = leavesOf(state).map((leaf) => asTensor(leaf, `run ${name}`));
    if (!currentBuilder()) {
      for (let steps = 0; steps !== bound && tidy(() => holds(tensors).item()); steps++) {
        const next = tidy(() => advance(tensors));
        dispose(tensors);
        tensors = next;
      }
      return disposable(withLeaves(state, tensors));
    }
    // The count also gives a loop with no state something to carry.
    const [, ...final] = traceLoop([constant(0, { dtype: "int32" }), ...tensors], {
      condition: ([steps, ...rest]) =>
        bound === undefined ? holds(rest) : raw.LogicalAnd(raw.Less(steps, bound), holds(rest)),
      body: ([steps, ...rest]) => [raw.AddV2(steps, 1), ...advance(rest)],
      bound,
    });
    return disposable(withLeaves(state, final));
  });
}
