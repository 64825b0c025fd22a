/**
 * A probability that has rounded to 0 or 1 has no gradient left. So during a pass of `fit`, as in Keras, a
 * cross-entropy of a sigmoid or a softmax is taken from its logits.
 */
import { backingOf, retain, type Tensor } from "../../tensor/tensor.ts";

export type Squashing = "sigmoid" | "softmax";

/** By the id of the probabilities. */
let remembered: Map<number, { by: Squashing; logits: Tensor }> | undefined;

/** Runs a model and its losses. */
export function rememberingLogits<T>(pass: () => T): T {
  const outer = remembered;
  const own: typeof remembered = new Map();
  remembered = own;
  try {
    return pass();
  } finally {
    remembered = outer;
    for (const { logits } of own.values()) logits.dispose();
  }
}

/** Gives `probabilities` back. A softmax must be over the last axis. */
export function noteLogits(by: Squashing, logits: Tensor, probabilities: Tensor): Tensor {
  remembered?.set(backingOf(probabilities).id, { by, logits: retain(logits) });
  return probabilities;
}

/** What `by` made these probabilities from, if that is known. The pass owns it. */
export function logitsOf(probabilities: Tensor, by: Squashing): Tensor | undefined {
  const found = remembered?.get(backingOf(probabilities).id);
  return found?.by === by ? found.logits : undefined;
}
