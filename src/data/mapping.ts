/** The stages that run a traced function on each element. */
import { invalid } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";
import { checkChoice, checkInteger, checkOptions, refuseAsync } from "../base/options.ts";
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

/** The same elements, with each component in the form that `layout` gives it. */
export function recode(
  input: Pipeline,
  layout: Layout,
  convert: (component: Tensor, i: number) => Tensor,
): Pipeline {
  const fn = new ElementFunction("recode", input.layout, (components) => components.map(convert));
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
  const judge = (components: Tensor[]) => checkVerdict(applyTo("filter", f, layout.pack(components)));
  if (!input.handle || options.numParallelCalls === 1)
    return filtered(input, new ElementFunction("filter", layout, (components) => [judge(components)]));

  // ParallelFilterDataset fails in tf.data's own optimiser, so a parallel map attaches the verdicts.
  const attach = new ElementFunction("filter", layout, (components) => [judge(components), ...components]);
  const withVerdict = new Layout([0, layout.template], [{ dtype: "bool", shape: null }, ...layout.types]);
  const judged = mapped(input, attach, { ...options, layout: withVerdict });
  const kept = filtered(judged, new ElementFunction("verdict", withVerdict, ([verdict]) => [verdict!]));
  return rearrange(
    kept,
    layout.template,
    layout.types.map((_, i) => i + 1),
  );
}

function checkVerdict(result: unknown): Tensor {
  const attempt = "filter a dataset";
  if (!(result instanceof Operand)) {
    throw invalid(
      `Cannot ${attempt}: the function must return a bool tensor, not ${show(result)}. It is traced, so compare with ops, as in x.greater(0)`,
    );
  }
  const {
    layout,
    components: [verdict],
  } = componentsOf(attempt, result);
  if (verdict!.dtype === "bool" && !verdict!.rank) return verdict!;
  throw invalid(`Cannot ${attempt}: the function must return one bool, not ${layout}`);
}

function filtered(input: Pipeline, fn: ElementFunction): Pipeline {
  const { layout } = input;
  return new Pipeline({
    layout,
    inputs: [input],
    owns: [fn],
    op: (handle) => raw.FilterDataset(handle, fn.captures, { ...layout.attrs, predicate: fn.function }),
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
