/** The seed of the random ops that are given none of their own. */

import { checkInteger, refuseStray } from "../base/options.ts";
import { clearCaches } from "./context.ts";

let seed: number | undefined;
let streams = 0;
let epoch = 0;

/**
 * Makes the random ops that follow repeatable. `null` makes them unpredictable again.
 *
 * @example
 * ```ts
 * tf.setRandomSeed(7);
 * tf.ops.RandomUniform([2], { dtype: "float32" });
 * ```
 */
export function setRandomSeed(value: number | null, ...extra: []): void {
  refuseStray("run tf.setRandomSeed", [value], extra);
  seed =
    value === null ? undefined : checkInteger("set the random seed", "it", value, [Number.MIN_SAFE_INTEGER]);
  streams = 0;
  epoch++;
  clearCaches();
}

/** The seeds of a new stream of random numbers, if a seed is set. They are never both 0, which means none. */
export function nextSeeds(): { seed: number; seed2: number } | undefined {
  return seed === undefined ? undefined : { seed, seed2: ++streams };
}

/** Changes whenever the seed is set, and is 0 while there is none. A trace keeps the seeds that it was given. */
export function seedEpoch(): number {
  return seed === undefined ? 0 : epoch;
}

/** The seed that `setRandomSeed` was last given. */
export function globalSeed(): number | undefined {
  return seed;
}
