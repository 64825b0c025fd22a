import { invalid } from "../../ffi/error.ts";
import { Handle } from "../../ffi/handle.ts";
import { show } from "../../meta/show.ts";
import { callSync, refuseAsync, refuseStray } from "../base/options.ts";
import { raw } from "../ops/raw.ts";
import { inMode, mode } from "../ops/state.ts";
import { asTensor } from "../tensor/convert.ts";
import { Operand } from "../tensor/operand.ts";
import { dispose, gathering } from "../tensor/scope.ts";
import {
  disposable,
  isValueArray,
  leavesLike,
  leavesOf,
  mapLeaves,
  withLeaves,
} from "../tensor/structure.ts";
import { retain, type Tensor } from "../tensor/tensor.ts";
import { variableOf } from "../variable/variable.ts";
import { holding, type Journal, noteInJournals, unrecorded } from "./journal.ts";
import { zerosLike } from "./rules/steps.ts";
import { type Backward, checkedGradients, dense } from "./step.ts";
import { tapesTracking } from "./tape.ts";
import type { Like } from "./transforms.ts";

/** What the function given to `customGradient` returns. As in Python, it may be a pair instead. */
export interface WithGradient<Y> {
  readonly value: Y;
  /** From the gradient of `value`, that of the only argument, or an array with one for each argument. */
  readonly gradient: (upstream: Y) => unknown;
}

/**
 * Gives a function a gradient of your own. The tensors that it makes live as long as a tape needs them, so
 * `gradient` may use them. Its arguments become tensors; a Variable that it uses must be one of them.
 *
 * @example
 * ```ts
 * const clipGradient = tf.customGradient((x: tf.Tensor) => ({ value: x, gradient: (g) => g.clip(-1, 1) }));
 * tf.grad((x: tf.Tensor) => clipGradient(x).mul(100))(3)?.item(); // 1
 * ```
 */
export function customGradient<Args extends unknown[], Y>(
  f: (...args: Args) => WithGradient<Y> | readonly [Y, WithGradient<Y>["gradient"]],
  ...extra: []
): (...args: Like<Args> & unknown[]) => Y {
  refuseStray("run customGradient", [f], extra);
  refuseAsync("customGradient", f);
  return (...given) => {
    const made: Tensor[] = [];
    using closure = holding("custom gradient", () => dispose(made));
    const variables = new VariableUses();
    const { args, value, results, gradient } = gathering(made, () => {
      const args = given.map((arg) =>
        mapLeaves(arg, (leaf) => asTensor(leaf, "call a function with a custom gradient"), isValueArray),
      );
      const recorders = [...mode.recorders, variables];
      const { value, gradient } = checkResult(
        inMode({ recorders }, () => callSync("customGradient", () => f(...(args as Args)))),
      );
      const results = leavesOf(value).map((leaf) => asTensor(leaf, "return the value of a custom gradient"));
      return { args, value, results, gradient };
    });
    const inputs = leavesOf(args) as Tensor[];
    const handles = [...variables.handles.values()];
    made.push(...handles);

    const how: Backward = (step, grads, wanted) => {
      const hidden = handles.find((_, i) => wanted[inputs.length + i]);
      if (hidden) {
        throw invalid(
          `Cannot differentiate by the Variable ${show(variableOf(hidden)?.name)}: a function with a custom gradient uses it. Pass it as an argument`,
        );
      }
      const upstream = withLeaves(
        value,
        grads.map((g, i) => (g ? dense(g) : zerosLike(step.outputs[i]!))),
      );
      const found = gradient(upstream as Y);
      const isOnly = args.length === 1 && !(args[0] instanceof Operand && Array.isArray(found));
      const flat = leavesLike(args, isOnly ? [found] : found, { what: "use a custom gradient: its result" });
      return checkedGradients("a custom gradient", { given: flat, inputs: step.inputs, wanted });
    };
    return disposable(
      withLeaves(value, attach(results, { inputs: [...inputs, ...handles], how, closure })),
    ) as Y;
  };
}

function checkResult<Y>(
  result: WithGradient<Y> | readonly [Y, WithGradient<Y>["gradient"]],
): WithGradient<Y> {
  const named = (
    Array.isArray(result) ? { value: result[0], gradient: result[1] } : result
  ) as WithGradient<Y>;
  if (typeof named?.gradient === "function" && named.value !== undefined) return named;
  throw invalid(
    `Cannot run customGradient: the function must return { value, gradient }, not ${show(result)}`,
  );
}

/** Fresh copies of `results`, which the tapes take to come from `inputs` in one step. */
function attach(
  results: readonly Tensor[],
  { inputs, how, closure }: { inputs: Tensor[]; how: Backward; closure: Handle },
): Tensor[] {
  const outputs = unrecorded(() => results.map((result) => raw.Identity(result)));
  for (const tape of tapesTracking(inputs)) tape.add({ inputs, outputs, how, holds: [closure] });
  // The journal's own reference, for which `closure` stands only until this returns.
  const { allocation } = closure;
  noteInJournals({
    inputs: [...results, ...inputs],
    outputs,
    holds: [closure],
    replay(replayed, lookup) {
      const again: Backward = (...backwardArgs) => {
        const outer = mode.substitute;
        return inMode({ substitute: outer ? (tensor) => outer(lookup(tensor)) : lookup }, () =>
          how(...backwardArgs),
        );
      };
      using held = new Handle(allocation);
      return attach(replayed.slice(0, results.length), {
        inputs: replayed.slice(results.length),
        how: again,
        closure: held,
      });
    },
  });
  return outputs;
}

/** Notes the trainable Variables that a function reads. */
class VariableUses implements Journal {
  readonly handles = new Map<unknown, Tensor>();

  record(_: unknown, inputs: readonly Tensor[], outputs: readonly Tensor[]): void {
    this.note({ inputs, outputs });
  }

  note({ inputs, outputs }: { inputs: readonly Tensor[]; outputs: readonly Tensor[] }): void {
    for (const input of outputs.length > 0 ? inputs : []) {
      const variable = variableOf(input);
      if (variable?.trainable && !this.handles.has(variable)) this.handles.set(variable, retain(input));
    }
  }
}
