import type { Variable } from "../../variable/variable.ts";

export const frozenLayers: WeakSet<object> = new WeakSet();

/** Thawing makes only these trainable, so that statistics stay as they are. */
const frozen = new WeakSet<Variable>();

export function setFrozen(variable: Variable, isFrozen: boolean): void {
  if (isFrozen && variable.trainable) frozen.add(variable);
  if (frozen.has(variable)) variable.trainable = !isFrozen;
  if (!isFrozen) frozen.delete(variable);
}
