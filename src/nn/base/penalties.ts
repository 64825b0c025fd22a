/** What layers ask of training besides the loss: penalties on weights and outputs, and constraints. */
import { refuseAsync, refuseStray } from "../../base/options.ts";
import { inDType, widened } from "../../library/nn/precision.ts";
import { raw } from "../../ops/raw.ts";
import { adopt, tidy } from "../../tensor/scope.ts";
import { retain, type Tensor } from "../../tensor/tensor.ts";
import { currentVariables, type HasVariables } from "../../variable/stateful.ts";
import type { Variable } from "../../variable/variable.ts";

/** Gives a scalar that training adds to the loss. */
export type Regularizer = (x: Tensor) => Tensor;
/** Gives the value that a weight takes after each update. */
export type Constraint = (weight: Tensor) => Tensor;

type Variables = HasVariables | readonly Variable[];

export const regularizers: WeakMap<Variable, Regularizer> = new WeakMap();
export const constraints: WeakMap<Variable, Constraint> = new WeakMap();

let collected: Tensor[] | undefined;

/** Runs a forward pass, and also gives the losses that its layers added. The caller owns them. */
export function collectLosses<T>(pass: () => T, ...stray: never[]): { result: T; losses: Tensor[] } {
  refuseStray("collect losses", [pass], stray);
  refuseAsync("collectLosses", pass);
  const outer = collected;
  const losses: Tensor[] = [];
  collected = losses;
  try {
    const result = pass();
    return { result, losses: losses.map(adopt) };
  } catch (error) {
    for (const loss of losses) loss.dispose();
    throw error;
  } finally {
    collected = outer;
  }
}

/** Hands a loss to `collectLosses`. It is not computed unless that is running. */
export function addLoss(compute: () => Tensor): void {
  if (!collected) return;
  using loss = tidy(() => raw.Identity(widened(compute())));
  collected.push(retain(loss));
}

/** A penalty on an output, for each example of the batch. */
export function activityLoss(regularizer: Regularizer, output: Tensor): Tensor {
  const loss = regularizer(widened(output));
  return output.rank === 0
    ? loss
    : raw.DivNoNan(loss, raw.Cast(raw.Shape(output).slice("0"), { DstT: loss.dtype }));
}

/** The penalty of each trainable weight that has a regulariser. `fit` adds them to the loss. */
export function weightPenalties(variables: Variables, ...stray: never[]): Tensor[] {
  refuseStray("compute penalties", [variables], stray);
  return rulesFor(variables, regularizers).map(([weight, penalize]) =>
    tidy(() => penalize(widened(weight.read()))),
  );
}

/** Applies the constraint of each trainable weight that has one. `fit` does so after each update. */
export function applyConstraints(variables: Variables, ...stray: never[]): void {
  refuseStray("apply constraints", [variables], stray);
  for (const [weight, constrain] of rulesFor(variables, constraints))
    tidy(() => void weight.assign(inDType(constrain(widened(weight.read())), weight.dtype)));
}

function rulesFor<Rule>(variables: Variables, rules: WeakMap<Variable, Rule>): [Variable, Rule][] {
  return currentVariables(variables)
    .filter((each) => each.trainable && rules.has(each))
    .map((each) => [each, rules.get(each)!]);
}
