/** The stages that run a traced function on each element. */
import { invalid } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";
import { checkChoice, checkInteger, checkOptions, refuseAsync } from "../context/options.ts";
import { raw } from "../ops/raw.ts";
import { Operand } from "../tensor/operand.ts";
import { retain, type Tensor } from "../tensor/tensor.ts";
import { componentsOf, Layout } from "./element.ts";
import { applyTo, type Callback, ElementFunction } from "./element_function.ts";
import { Pipeline } from "./pipeline.ts";
import { consuming, free } from "./stream.ts";
import type { ParallelOptions } from "./types.ts";

const AUTOTUNE = -1;
const MOST_CALLS = 1024;
export const PARALLEL_OPTIONS: readonly string[] = ["numParallelCalls", "deterministic"];

export function checkParallel(
  attempt: string,
  { numParallelCalls, deterministic = true }: ParallelOptions,
): void {
  checkChoice(attempt, "deterministic", deterministic, [true, false]);
  if (numParallelCalls !== undefined && numParallelCalls !== AUTOTUNE)
    checkInteger(attempt, "numParallelCalls", numParallelCalls, [1, MOST_CALLS]);
}

function callsFor(fn: ElementFunction, { numParallelCalls }: ParallelOptions): number {
  return numParallelCalls ?? (fn.needsOrder ? 1 : AUTOTUNE);
}

export function map(input: Pipeline, f: Callback, options: ParallelOptions = {}): Pipeline {
  refuseAsync("map", f);
  checkOptions("map a dataset", options, PARALLEL_OPTIONS);
  checkParallel("map a dataset", options);
  let layout!: Layout;
  const fn = new ElementFunction(f.name || "map", input.layout, (components) => {
    const result = applyTo("map", f, input.layout.pack(components));
    if (result === undefined) throw invalid("Cannot map a dataset: the function returns nothing");
    const flat = componentsOf("map a dataset to what the function returns", result);
    layout = flat.layout;
    return flat.components;
  });
  return mapped(input, fn, { ...options, layout });
}

/** The same components in another structure, where leaf `i` is the component that was at `order[i]`. */
export function rearrange(input: Pipeline, template: unknown, order: readonly number[]): Pipeline {
  const layout = new Layout(
    template,
    order.map((at) => input.layout.types[at]!),
  );
  const fn = new ElementFunction("rearrange", input.layout, (components) =>
    order.map((at) => components[at]!),
  );
  return mapped(input, fn, { layout, numParallelCalls: 1 });
}

function mapped(
  input: Pipeline,
  fn: ElementFunction,
  options: ParallelOptions & { layout: Layout },
): Pipeline {
  const { layout, deterministic = true } = options;
  return new Pipeline({
    layout,
    inputs: [input],
    owns: [fn],
    op(handle) {
      // Without preserve_cardinality, an OUT_OF_RANGE in the function would pass for the end.
      const attrs = { ...layout.attrs, f: fn.function, preserve_cardinality: true };
      const calls = callsFor(fn, options);
      if (calls === 1) return raw.MapDataset(handle, fn.captures, attrs);
      return raw.ParallelMapDatasetV2(handle, fn.captures, calls, {
        ...attrs,
        deterministic: `${deterministic}`,
      });
    },
    count: (all) => all,
    *stream(pass) {
      for (const item of input.open(pass)) yield Array.isArray(item) ? yield* fn.call(item, pass) : item;
    },
  });
}

export function filter(input: Pipeline, f: Callback, options: ParallelOptions): Pipeline {
  const attempt = "filter a dataset";
  refuseAsync("filter", f);
  checkOptions(attempt, options, PARALLEL_OPTIONS);
  checkParallel(attempt, options);
  const { layout } = input;
  const fn = new ElementFunction(f.name || "filter", layout, (components) => {
    const result = applyTo("filter", f, layout.pack(components));
    if (!(result instanceof Operand)) {
      throw invalid(
        `Cannot ${attempt}: the function must return a bool tensor, not ${show(result)}. It is traced, so compare with ops, as in x.greater(0)`,
      );
    }
    const verdict = componentsOf(attempt, result);
    const [{ dtype, rank }] = verdict.components as [Tensor];
    if (dtype === "bool" && !rank) return verdict.components;
    throw invalid(`Cannot ${attempt}: the function must return one bool, not ${verdict.layout}`);
  });
  return new Pipeline({
    layout,
    inputs: [input],
    owns: [fn],
    op(handle) {
      const attrs = { ...layout.attrs, predicate: fn.function };
      const calls = callsFor(fn, options);
      if (calls === 1) return raw.FilterDataset(handle, fn.captures, attrs);
      const deterministic = `${options.deterministic ?? true}`;
      return raw.ParallelFilterDataset(handle, fn.captures, calls, { ...attrs, deterministic });
    },
    *stream(pass) {
      for (const item of input.open(pass)) {
        if (!Array.isArray(item)) {
          yield item;
          continue;
        }
        try {
          const verdict = yield* fn.call(item.map(retain), pass);
          if (consuming(verdict, () => verdict[0]!.item())) yield item.splice(0);
        } finally {
          free(item);
        }
      }
    },
  });
}
