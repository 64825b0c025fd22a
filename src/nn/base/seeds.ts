import { checkInteger } from "../../base/options.ts";
import { nextSeeds } from "../../context/random_seed.ts";
import { raw } from "../../ops/raw.ts";
import { eagerly } from "../../ops/state.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { Variable } from "../../variable/variable.ts";

/** An integer, or a pair of them as stateless ops take. */
export type Seed = number | readonly [number, number];

/** The given seed as a pair, or else a pair that has not been used, which follows `setRandomSeed`. */
export function seedPair(attempt: string, seed: Seed | undefined): [number, number] {
  if (seed === undefined) return freshPair();
  const pair = Array.isArray(seed) && seed.length === 2 ? seed : [0, seed];
  return pair.map((part) => checkInteger(attempt, "seed", part, [Number.MIN_SAFE_INTEGER])) as [
    number,
    number,
  ];
}

/** The seed of one of a layer's weights, so that those of one shape differ. */
export function partSeed(attempt: string, seed: Seed | undefined, part: number): Seed | undefined {
  if (seed === undefined) return undefined;
  const [stream, key] = seedPair(attempt, seed);
  return [stream + part, key];
}

/** A key and the count of draws. They fix the next draw, so a checkpoint resumes the series. */
export function randomState(attempt: string, seed: Seed | undefined): Variable<"int64"> {
  const pair = seedPair(attempt, seed).map(BigInt);
  return eagerly(() => {
    using key = raw.StatelessRandomUniformFullInt([], pair, { dtype: "int32" }) as Tensor<"int32">;
    return new Variable([BigInt(key.item()), 0n], { name: "state", dtype: "int64", trainable: false });
  });
}

/** A seed for a stateless op, which moves the state on. It is int32, as XLA takes no other. */
export function nextSeed(state: Variable<"int64">): Tensor<"int32"> {
  const seed = raw.Cast(state, { DstT: "int32" }) as Tensor<"int32">;
  state.assignAdd([0n, 1n]);
  return seed;
}

function freshPair(): [number, number] {
  const random = (): number => Math.floor(Math.random() * Number.MAX_SAFE_INTEGER);
  const next = nextSeeds();
  // Negative, to stay clear of the pairs that `partSeed` makes from the same number.
  return next ? [-next.seed2, next.seed] : [random(), random()];
}
