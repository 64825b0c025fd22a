import { invalid } from "../../ffi/error.ts";
import type { DType } from "../../meta/dtypes.ts";
import {
  callSync,
  checkChoice,
  checkInteger,
  checkOptions,
  refuseAsync,
  refuseStray,
} from "../base/options.ts";
import { currentBuilder } from "../graph/builder.ts";
import { constant } from "../graph/constants.ts";
import { raw } from "../ops/raw.ts";
import type { Input } from "../ops/types.ts";
import type { Composite } from "../tensor/composite.ts";
import { asTensor } from "../tensor/convert.ts";
import type { Operand } from "../tensor/operand.ts";
import { dispose, tidy } from "../tensor/scope.ts";
import { disposable, leavesOf, withLeaves } from "../tensor/structure.ts";
import { partialShapeOf, type Tensor } from "../tensor/tensor.ts";
import { scalarOf } from "./cond.ts";
import { traceLoop } from "./loop.ts";
import { callByGuess, formToWrite, seemsSpread } from "./spread.ts";
import { Template } from "./template.ts";

/** A loop's state, in which each number, Variable and typed array has become a tensor. */
export type State<S> =
  S extends Operand<infer D extends DType>
    ? Tensor<D>
    : S extends Composite
      ? S
      : S extends number | bigint | boolean | string | ArrayBufferView
        ? Tensor
        : { -readonly [K in keyof S]: State<S[K]> };

/** The options of `whileLoop`. */
export interface LoopOptions {
  /** Stops after this many steps. A gradient under XLA needs it. */
  maxIterations?: number;
  /**
   * Whether the functions take an array state as one parameter for each item. By default they do if either
   * declares several parameters.
   */
  spread?: boolean;
}

const OR_SPREAD = ", or pass { spread: true }";

/** The next state's tensors, which must have the structure and the dtypes of the last. */
export function nextState(
  template: Template,
  result: unknown,
  { name, last }: { name: string; last: readonly Tensor[] },
): Tensor[] {
  return template.leavesOf(result, `run ${name}: the next state`).map((leaf, i) => {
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
  options?: LoopOptions & { spread?: false },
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
  ...extra: []
): unknown {
  refuseStray("run whileLoop", [condition, body, state, options], extra);
  const name = "whileLoop";
  for (const callback of [condition, body]) refuseAsync(name, callback);
  checkOptions(`run ${name}`, options, ["maxIterations", "spread"]);
  const { maxIterations: bound, spread } = options;
  if (bound !== undefined) checkInteger(`run ${name}`, "maxIterations", bound, [0, 2 ** 31 - 1]);

  if (spread !== undefined) checkChoice(`run ${name}`, "spread", spread, [true, false]);
  if (spread && !Array.isArray(state)) throw invalid(`Cannot run ${name}: only an array state can be spread`);

  const spreads = spread ?? seemsSpread(state, condition, body);
  const template = new Template(state);
  const call = (callback: typeof body, tensors: readonly Tensor[]) => {
    // References of its own, which it may dispose.
    const value = withLeaves(
      template.structure,
      tensors.map((tensor) => asTensor(tensor, `run ${name}`)),
    );
    if (spread === undefined) return callByGuess(name, callback, { value, spreads, orElse: OR_SPREAD });
    return callSync(name, () => callback(...((spread ? value : [value]) as never[])));
  };
  const holds = (tensors: readonly Tensor[]) =>
    scalarOf(call(condition, tensors), `run the condition of ${name}`, ["bool"]);
  const advance = (last: readonly Tensor[]) => {
    const next = nextState(template, call(body, last), { name, last });
    if (spread === undefined && !spreads && Array.isArray(state)) refuseStacked(state, last, next);
    return next;
  };

  return tidy(() => {
    let tensors = leavesOf(state).map((leaf) => asTensor(leaf, `run ${name}`));
    if (!currentBuilder()) {
      for (let steps = 0; steps !== bound && tidy(() => holds(tensors).item()); steps++) {
        const next = tidy(() => advance(tensors));
        dispose(tensors);
        tensors = next;
      }
      return disposable(withLeaves(template.structure, tensors));
    }
    // The count also gives a loop with no state something to carry.
    const [, ...final] = traceLoop([constant(0, { dtype: "int32" }), ...tensors], {
      condition: ([steps, ...rest]) =>
        bound === undefined ? holds(rest) : raw.LogicalAnd(raw.Less(steps, bound), holds(rest)),
      body: ([steps, ...rest]) => [raw.AddV2(steps, 1), ...advance(rest)],
      bound,
      needsRetrace: () => template.takeWidened(),
    });
    return disposable(withLeaves(template.structure, final));
  });
}

/** An op stacks an array of tensors, so `(i) => [tf.ops.AddV2(i, 1)]` would run, and gain an axis at each step. */
function refuseStacked(state: readonly unknown[], last: readonly Tensor[], next: readonly Tensor[]): void {
  if (state.length !== 1 || last.length !== 1) return;
  const [before, after] = [partialShapeOf(last[0]!), partialShapeOf(next[0]!)];
  if (!before || `${after}` !== `${[1, ...before]}`) return;
  throw invalid(
    `Cannot run whileLoop: its body was given one array of 1, and added an axis to the state, as if it took that for a tensor. Write it as ${formToWrite(state)}${OR_SPREAD}. If the axis is meant, pass { spread: false }`,
  );
}
