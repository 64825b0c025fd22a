/** Seeds, in the forms that the random ops take, derived as Python derives them. */
import { show } from "../../../meta/show.ts";
import { globalSeed } from "../../context/random_seed.ts";
import { raw } from "../../ops/raw.ts";
import { refuse } from "../define.ts";
import { integersOf, isInteger, tensorOf } from "../operands.ts";
import type { Tensor } from "../types.ts";

const { Bitcast, Cast, Reshape } = raw;

const MODULUS = 2n ** 31n - 1n;
/** What stands for the global seed while there is none. */
const DEFAULT_SEED = 87654321;
const SCRAMBLING_KEY = 0x02461e293ec8f720n;

/** The `seed` and `seed2` attrs of a stateful random op. With no `seed`, the op follows the global one. */
export function opSeeds(seed: unknown): { seed: number; seed2: number } | undefined {
  if (seed == null) return undefined;
  if (typeof seed !== "bigint" && !Number.isInteger(seed))
    refuse(`the seed must be an integer, not ${show(seed)}. The stateless functions take a pair`);
  const wrap = (value: number) => Number(((BigInt(value) % MODULUS) + MODULUS) % MODULUS);
  const [first, second] = [wrap(globalSeed() ?? DEFAULT_SEED), wrap(seed as number)];
  // Two zeros would mean no seed.
  return { seed: first, seed2: first === 0 && second === 0 ? Number(MODULUS) : second };
}

/** A generator of random bits. Only XLA has "threefry". */
export type Algorithm = "philox" | "threefry" | "auto_select";

export const PHILOX = 1;
export const THREEFRY = 2;
const CODES = new Map<unknown, number>([
  ["philox", PHILOX],
  ["threefry", THREEFRY],
  ["autoselect", 3],
]);

export function algorithmCode(alg: unknown): number {
  if ([...CODES.values()].includes(alg as number)) return alg as number;
  const name = typeof alg === "string" ? alg.toLowerCase().replace(/[-_ ]/g, "") : alg;
  return CODES.get(name) ?? refuse(`alg must be "philox", "threefry" or "auto_select", not ${show(alg)}`);
}

/** Plain integers as int32, which XLA needs, unless one is too large. */
export function wideningIntegers(value: unknown): Tensor {
  const isWide = [value].flat().some((item) => typeof item === "number" && item !== (item | 0));
  const x = integersOf(value, isWide ? "int64" : "int32");
  return isInteger(x.dtype) ? x : refuse(`a seed is made of integers, not ${x.dtype}`);
}

/** The seed of a stateless function. */
export function seedPair(seed: unknown): Tensor {
  const pair = wideningIntegers(seed);
  if (pair.rank !== null && (pair.rank !== 1 || ![2, -1].includes(pair.shape[0]!)))
    refuse(`the seed must be a pair of integers, such as [1, 2], not ${show(seed)}`);
  return pair;
}

export type KeyCounter = [key: Tensor, counter: Tensor, alg: number];

export function keyCounterOf(seed: unknown, alg: unknown = "auto_select"): KeyCounter {
  const [pair, code] = [seedPair(seed), algorithmCode(alg)];
  const joined = (halves: Tensor) => Bitcast(Reshape(halves, [-1, 2]), { type: "uint64" });
  const zero = () => tensorOf([0], "uint64");
  if (code === THREEFRY) return [joined(Cast(pair, { DstT: "uint32" })), zero(), code];
  if (code !== PHILOX) {
    const [key, counter] = raw.StatelessRandomGetKeyCounter(pair);
    return [key, counter, code];
  }
  const counter = Cast(pair, { DstT: "uint64" });
  const mixed = joined(
    raw.StatelessRandomUniformFullIntV2([4], [SCRAMBLING_KEY], counter, code, { dtype: "uint32" }),
  );
  return [mixed.slice(":1"), raw.ConcatV2([zero(), mixed.slice("1:")], 0), code];
}
