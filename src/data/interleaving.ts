/** The stages that turn each element into a dataset, and read those. */
import { invalid } from "../../ffi/error.ts";
import { checkInteger, checkOptions } from "../base/options.ts";
import { raw } from "../ops/raw.ts";
import { ElementFunction } from "./element_function.ts";
import { checkParallel, PARALLEL_OPTIONS } from "./mapping.ts";
import { Pipeline } from "./pipeline.ts";
import { type Pass, pull, type Stream } from "./stream.ts";
import type { InterleaveOptions } from "./types.ts";

const AUTOTUNE = -1;
/** Python's default is the number of cores, which makes the order differ between machines. */
const CYCLE_LENGTH = 4;
/** A parallel interleave starts a few threads for each. */
const LONGEST_CYCLE = 1024;
/** It also computes the size of its buffers from this, which must not overflow. */
const LONGEST_BLOCK = 2 ** 30;

let upstreamFiles: readonly string[] = [];

/** While the function of an interleave is traced: the files that its input is known to list. */
export function filesInScope(): readonly string[] {
  return upstreamFiles;
}

let madeInTrace: Disposable[] | undefined;

/** A dataset that the function of an interleave makes is disposed once that has been traced. */
export function noteDataset(dataset: Disposable): void {
  madeInTrace?.push(dataset);
}

/** `expand` gives the pipeline for an element. */
export function interleave(
  input: Pipeline,
  expand: (element: unknown) => Pipeline,
  options: InterleaveOptions,
): Pipeline {
  const attempt = "interleave datasets";
  checkOptions(attempt, options, ["cycleLength", "blockLength", ...PARALLEL_OPTIONS]);
  checkParallel(attempt, options);
  const { cycleLength = CYCLE_LENGTH, blockLength = 1, numParallelCalls = 1, deterministic = true } = options;
  checkInteger(attempt, "cycleLength", cycleLength, [1, LONGEST_CYCLE]);
  checkInteger(attempt, "blockLength", blockLength, [1, numParallelCalls === 1 ? Infinity : LONGEST_BLOCK]);
  const { fn, inner, held } = traceExpansion(input, expand);
  const { layout, files, observers } = inner;
  const pipeline: Pipeline = new Pipeline({
    layout,
    files,
    observers,
    inputs: [input],
    owns: [held, fn],
    op(handle) {
      const attrs = { ...layout.attrs, f: fn.function };
      const calls = Math.min(numParallelCalls, cycleLength);
      if (cycleLength === 1) return raw.FlatMapDataset(handle, fn.captures, attrs);
      if (calls === 1) return raw.InterleaveDataset(handle, fn.captures, cycleLength, blockLength, attrs);
      const sizes = [cycleLength, blockLength, AUTOTUNE, AUTOTUNE, calls];
      return raw.ParallelInterleaveDatasetV4(handle, fn.captures, ...sizes, {
        ...attrs,
        deterministic: `${deterministic}`,
      });
    },
    stream: (pass) => inTurns(input.open(pass), { fn, pipeline, pass, cycleLength, blockLength }),
  });
  return pipeline;
}

function traceExpansion(input: Pipeline, expand: (element: unknown) => Pipeline) {
  const outer = { upstreamFiles, madeInTrace };
  const datasets: Disposable[] = [];
  let made: { inner: Pipeline; held: Disposable } | undefined;
  try {
    [upstreamFiles, madeInTrace] = [input.files, datasets];
    const fn = new ElementFunction("interleave", input.layout, (components) => {
      try {
        const inner = expand(input.layout.pack(components));
        made = { inner, held: inner.hold() };
      } finally {
        for (const dataset of datasets) dataset[Symbol.dispose]();
      }
      if (made.inner.handle) return [made.inner.handle];
      throw invalid(
        "Cannot make a dataset for each element: the function is traced, so it cannot use a JS iterable",
      );
    });
    return { fn, ...made! };
  } catch (error) {
    made?.held[Symbol.dispose]();
    throw error;
  } finally {
    ({ upstreamFiles, madeInTrace } = outer);
  }
}

interface Turns {
  readonly fn: ElementFunction;
  readonly pipeline: Pipeline;
  readonly pass: Pass;
  readonly cycleLength: number;
  readonly blockLength: number;
}

/** tf.data's order: a slot whose dataset ends gives up its turn, and is filled at its next one. */
function* inTurns(input: Stream, { fn, pipeline, pass, cycleLength, blockLength }: Turns): Stream {
  const open = new Map<number, Stream>();
  let hasInput = true;
  try {
    for (let slot = 0; hasInput || open.size > 0; slot = (slot + 1) % cycleLength) {
      if (hasInput && !open.has(slot)) {
        const element = yield* pull(input);
        if (element) open.set(slot, pipeline.reader.consume((yield* fn.call(element, pass))[0]!, pass));
        else hasInput = false;
      }
      for (let taken = 0; taken < blockLength && open.has(slot); taken++) {
        const element = yield* pull(open.get(slot)!);
        if (element) yield element;
        else open.delete(slot);
      }
    }
  } finally {
    for (const stream of [...open.values(), input]) stream.return();
  }
}
