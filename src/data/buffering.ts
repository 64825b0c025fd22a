/** The stages that keep elements: shuffle and cache. */
import { invalid, TensorFlowError } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";
import { checkChoice, checkInteger, checkOptions } from "../base/options.ts";
import { nextSeeds, seedEpoch } from "../context/random_seed.ts";
import { currentBuilder } from "../graph/builder.ts";
import { raw } from "../ops/raw.ts";
import { tidy } from "../tensor/scope.ts";
import { retain, type Tensor } from "../tensor/tensor.ts";
import { shuffleBlocks } from "./blocks.ts";
import { cacheLock } from "./cache_lock.ts";
import { Pipeline } from "./pipeline.ts";
import { free, type Stream } from "./stream.ts";
import type { ShuffleOptions } from "./types.ts";

/** What Python pairs an op's own seed with, so that one seed gives one order in both. */
const DEFAULT_SEED = 87654321;
/** tf.data allocates its slots up front, and aborts if it cannot. */
const LARGEST_BUFFER = 100_000_000;
/** The buffer size that makes tf.data read all of its input first. */
const WHOLE = -2;
const DRAWS_AT_ONCE = 1024;
/** What a cache in memory is charged. Its real size is known only to tf.data. */
const CACHE_BYTES = 2 ** 25;

export function shuffle(input: Pipeline, size: number, options: ShuffleOptions): Pipeline {
  const attempt = "shuffle a dataset";
  checkOptions(attempt, options, ["seed", "reshuffleEachIteration"]);
  if (size !== Infinity) checkInteger(attempt, "the buffer size", size, [1, LARGEST_BUFFER]);
  else if (!currentBuilder() && input.count() === Infinity)
    throw invalid(`Cannot ${attempt}: it is endless, so the buffer size must be finite`);
  const reshuffle = checkChoice(attempt, "reshuffleEachIteration", options.reshuffleEachIteration ?? true, [
    true,
    false,
  ]);
  const { seed, seed2 } =
    options.seed === undefined
      ? (nextSeeds() ?? { seed: DEFAULT_SEED, seed2: Math.floor(Math.random() * 2 ** 53) })
      : { seed: DEFAULT_SEED, seed2: checkInteger(attempt, "seed", options.seed, [Number.MIN_SAFE_INTEGER]) };
  const { layout } = input;
  // In a traced function the op runs again for each element, and zeros let each run draw its own seed.
  const seeds =
    currentBuilder() && reshuffle && options.seed === undefined && seedEpoch() === 0 ? [0, 0] : [seed, seed2];
  const attrs = { ...layout.attrs, reshuffle_each_iteration: reshuffle };
  let passes = 0;
  const picker = () => pickerFrom(draws([seed, seed2, reshuffle ? passes++ : 0]));
  const { blocks } = input;
  return new Pipeline({
    layout,
    inputs: [input],
    op: (handle) =>
      raw.ShuffleDatasetV3(
        handle,
        size === Infinity ? WHOLE : size,
        ...seeds,
        raw.DummySeedGenerator(),
        attrs,
      ),
    count: (all) => all,
    stream: (pass) => shuffled(input.open(pass), size, picker()),
    blocks: blocks && (() => shuffleBlocks(blocks(), size, picker())),
  });
}

/** Numbers from 0 up to 1, which depend only on the key. */
function* draws([seed, seed2, pass]: [number, number, number]): Generator<number, never, void> {
  for (let block = 0n; ; block++) {
    const key = [BigInt(seed) ^ ((BigInt(pass) << 32n) | block), BigInt(seed2)];
    yield* tidy(
      () => raw.StatelessRandomUniform([DRAWS_AT_ONCE], key, { dtype: "float64" }).data() as Float64Array,
    );
  }
}

/** The function that takes one item out of a buffer at random. */
function pickerFrom(random: Iterator<number, never>): <T>(buffer: T[]) => T {
  return (buffer) => {
    const at = Math.floor(random.next().value * buffer.length);
    const picked = buffer[at]!;
    buffer[at] = buffer.at(-1)!;
    buffer.pop();
    return picked;
  };
}

function* shuffled(input: Stream, size: number, pick: (buffer: Tensor[][]) => Tensor[]): Stream {
  const buffer: Tensor[][] = [];
  try {
    for (const item of input) {
      if (!Array.isArray(item)) yield item;
      else if (buffer.push(item) === size) yield pick(buffer);
    }
    while (buffer.length > 0) yield pick(buffer);
  } finally {
    buffer.forEach(free);
  }
}

export function cache(input: Pipeline, path: string | undefined): Pipeline {
  if (path !== undefined && (typeof path !== "string" || path === ""))
    throw invalid(`Cannot cache a dataset: the path must be a string that is not empty, not ${show(path)}`);
  if (path !== undefined && !input.handle) {
    throw new TensorFlowError(
      "UNIMPLEMENTED",
      "Cannot cache a dataset in a file: a JS iterable feeds it. Leave out the path, or write records",
    );
  }
  const { layout } = input;
  let kept: Tensor[][] | undefined;
  return new Pipeline({
    layout,
    inputs: [input],
    owns: [{ [Symbol.dispose]: () => kept?.forEach(free) }],
    bytes: path ? 0 : CACHE_BYTES,
    observers: path ? [cacheLock(path)] : [],
    op: (handle) => raw.CacheDatasetV2(handle, path ?? "", raw.DummyMemoryCache(), layout.attrs),
    count: (all) => kept?.length ?? all,
    *stream(pass) {
      if (kept) {
        for (const components of kept) yield components.map(retain);
        return;
      }
      const seen: Tensor[][] = [];
      try {
        for (const item of input.open(pass)) {
          if (Array.isArray(item)) seen.push(item.map(retain));
          yield item;
        }
        kept ??= seen.splice(0);
      } finally {
        seen.forEach(free);
      }
    },
  });
}
