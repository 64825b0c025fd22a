/** The gradient rule of each op. The tables are built when a tape first records. */

import { invalid } from "../../ffi/error.ts";
import { opDef } from "../../meta/registry.ts";
import { show } from "../../meta/show.ts";
import { refuseStray } from "../base/options.ts";
import type { Rule } from "./rule.ts";
import { array } from "./rules/array/mod.ts";
import { math } from "./rules/math/mod.ts";
import { matrix } from "./rules/matrix/mod.ts";
import { nn } from "./rules/nn/mod.ts";
import { structured } from "./rules/structured/mod.ts";

/** The rule of an op that passes its input on. A sparse gradient goes through it as it is. */
export const PASS: Rule = ({ grads: [g] }) => [g];

let builtIn: Map<string, Rule | null> | undefined;
const registered = new Map<string, Rule | null>();

export function builtInRules(): ReadonlyMap<string, Rule | null> {
  builtIn ??= new Map(
    [
      { Identity: PASS, ReadVariableOp: PASS },
      ...math(),
      ...matrix(),
      ...array(),
      ...nn(),
      ...structured(),
    ].flatMap(Object.entries),
  );
  return builtIn;
}

/** `null` where no gradient flows through the op, and `undefined` where nothing is known. */
export function ruleFor(op: string): Rule | null | undefined {
  return registered.size > 0 && registered.has(op) ? registered.get(op) : builtInRules().get(op);
}

export function isUserRule(op: string): boolean {
  return registered.has(op);
}

/**
 * Gives an op a gradient rule, or replaces the one that it has. `null` says that no gradient flows through it.
 *
 * @example
 * ```ts
 * tf.registerGradient("Round", ({ grads: [g] }) => [g]); // straight through
 * ```
 */
export function registerGradient(op: string, rule: Rule | null, ...extra: []): void {
  refuseStray("run tf.registerGradient", [op, rule], extra);
  if (rule !== null && typeof rule !== "function") {
    throw invalid(
      `Cannot register a gradient for ${op}: the rule must be a function or null, not ${show(rule)}`,
    );
  }
  registered.set(opDef(op).name, rule);
}
