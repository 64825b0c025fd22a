/** The stages that choose and join elements, and leave them as they are. */
import { invalid } from "../../ffi/error.ts";
import { checkInteger, checkOptions } from "../base/options.ts";
import { raw } from "../ops/raw.ts";
import { commonShape } from "../tensor/convert.ts";
import { leavesOf, mapLeaves } from "../tensor/structure.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { isSameKind } from "./components.ts";
import { Layout } from "./element.ts";
import { range } from "./in_memory.ts";
import { rearrange } from "./mapping.ts";
import { Pipeline } from "./pipeline.ts";
import { free, type Pass, pull, type Stream } from "./stream.ts";
import type { EnumerateOptions } from "./types.ts";

/** tf.data's word both for "all" and for "tune it as it runs". */
export const AUTO = -1;

/** A count for which Infinity, or -1 as in Python, means all. */
function checkCount(attempt: string, count: unknown): number {
  return count === Infinity || count === AUTO ? Infinity : checkInteger(attempt, "count", count);
}

function asInput(count: number): number {
  return count === Infinity ? AUTO : count;
}

/** The elements at the positions that `wanted` accepts. */
function* positions(input: Stream, wanted: (position: number) => boolean): Stream {
  let position = 0;
  for (const item of input) {
    if (!Array.isArray(item) || wanted(position++)) yield item;
    else free(item);
  }
}

export function take(input: Pipeline, given: unknown): Pipeline {
  const count = checkCount("take elements", given);
  const { layout } = input;
  return new Pipeline({
    layout,
    inputs: [input],
    op: (handle) => raw.TakeDataset(handle, asInput(count), layout.attrs),
    count: (all) => Math.min(all, count),
    *stream(pass) {
      let left = count;
      if (left === 0) return;
      for (const item of input.open(pass)) {
        yield item;
        if (Array.isArray(item) && --left === 0) return;
      }
    },
  });
}

export function skip(input: Pipeline, given: unknown): Pipeline {
  const count = checkCount("skip elements", given);
  if (count === Infinity) return take(input, 0);
  const { layout } = input;
  return new Pipeline({
    layout,
    inputs: [input],
    op: (handle) => raw.SkipDataset(handle, count, layout.attrs),
    count: (all) => Math.max(all - count, 0),
    stream: (pass) => positions(input.open(pass), (position) => position >= count),
  });
}

export function shard(input: Pipeline, count: number, index: number): Pipeline {
  checkInteger("shard a dataset", "count", count, [1]);
  checkInteger("shard a dataset", "index", index, [0, count - 1]);
  const { layout } = input;
  return new Pipeline({
    layout,
    inputs: [input],
    op: (handle) => raw.ShardDataset(handle, count, index, layout.attrs),
    count: (all) => Math.ceil(Math.max(all - index, 0) / count),
    stream: (pass) => positions(input.open(pass), (position) => position % count === index),
  });
}

export function repeat(input: Pipeline, given: unknown): Pipeline {
  const count = checkCount("repeat a dataset", given);
  const { layout } = input;
  return new Pipeline({
    layout,
    inputs: [input],
    op: (handle) => raw.RepeatDataset(handle, asInput(count), layout.attrs),
    count: (all) => (all === 0 || count === 0 ? 0 : all * count),
    *stream(pass) {
      for (let done = 0, isEmpty = false; done < count && !isEmpty; done++) {
        isEmpty = true;
        for (const item of input.open(pass)) {
          isEmpty &&= !Array.isArray(item);
          yield item;
        }
      }
    },
  });
}

export function prefetch(input: Pipeline, size: number | undefined): Pipeline {
  if (size !== undefined && size !== AUTO) checkInteger("prefetch", "the buffer size", size);
  const { layout } = input;
  return new Pipeline({
    layout,
    inputs: [input],
    op: (handle) => raw.PrefetchDataset(handle, size ?? AUTO, layout.attrs),
    count: (all) => all,
    stream: (pass) => input.open(pass),
    blocks: input.blocks,
  });
}

export function concatenate(first: Pipeline, second: Pipeline): Pipeline {
  const what = "concatenate datasets: an element of the second";
  const order = first.layout.leavesOf(second.layout.template, what) as number[];
  const fits = (at: number, i: number) =>
    typeof at === "number" && isSameKind(second.layout.types[at]!, first.layout.types[i]!);
  if (!order.every(fits))
    throw invalid(`Cannot concatenate datasets: the elements are ${first.layout}, and then ${second.layout}`);
  // Objects may have the same keys in another order.
  const rest = order.every((at, i) => at === i) ? second : rearrange(second, first.layout.template, order);
  const layout = first.layout.withShapes((shape, i) => commonShape(shape, rest.layout.types[i]!.shape));
  return new Pipeline({
    layout,
    inputs: [first, rest],
    op: (a, b) => raw.ConcatenateDataset(a, b, layout.attrs),
    count: (a, b) => a + b,
    *stream(pass) {
      yield* first.open(pass);
      yield* rest.open(pass);
    },
  });
}

export function enumerate(input: Pipeline, options: EnumerateOptions): Pipeline {
  checkOptions("enumerate a dataset", options, ["start"]);
  // tf.data counts a range that stops here as endless.
  return zip([range([options.start ?? 0, 2n ** 63n - 1n]), input]);
}

/** `structure` has a pipeline at each leaf. */
export function zip(structure: unknown): Pipeline {
  const inputs = leavesOf(structure) as Pipeline[];
  if (inputs.length === 0) throw invalid("Cannot zip datasets: none is given");
  const template = mapLeaves(structure, (input) => (input as Pipeline).layout.template);
  const layout = new Layout(
    template,
    inputs.flatMap((input) => input.layout.types),
  );
  return new Pipeline({
    layout,
    inputs,
    op: (...handles) => raw.ZipDataset(handles, layout.attrs),
    count: Math.min,
    stream: (pass) => zipped(inputs, pass),
  });
}

function* zipped(inputs: readonly Pipeline[], pass: Pass): Stream {
  const streams = inputs.map((input) => input.open(pass));
  const row: Tensor[] = [];
  try {
    for (;;) {
      for (const stream of streams) {
        const components = yield* pull(stream);
        if (!components) return;
        row.push(...components);
      }
      yield row.splice(0);
    }
  } finally {
    free(row);
    for (const stream of streams) stream.return();
  }
}
