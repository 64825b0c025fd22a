/** What the tables of operations share. */

import { show } from "../../../../../meta/show.ts";
import { refuse } from "../../../../library/define.ts";
import { raw } from "../../../../ops/raw.ts";
import { Tensor } from "../../../../tensor/tensor.ts";
import type { Fields } from "../config/values.ts";
import { ELLIPSIS, isFields } from "../config/values.ts";

/** An argument from a file. The library function that it goes to checks it. */
// biome-ignore lint/suspicious/noExplicitAny: no type is known, and each would else be cast.
export type Unchecked = any;

export type Fn = (...args: Unchecked[]) => Tensor;

/** A Python function: the names of its parameters, and what it computes from those that were given. */
export interface Operation {
  readonly parameters: readonly string[];
  compute(args: Fields): unknown;
}

/** `compute` takes the arguments in the order of `parameters`, which has spaces between them. */
export function op(parameters: string, compute: (...args: Unchecked[]) => unknown): Operation {
  const names = parameters.split(" ");
  return { parameters: names, compute: (args) => compute(...names.map((name) => args[name])) };
}

/** An operation for each function of a table. */
export function each<F>(functions: Record<string, F>, make: (fn: F) => Operation): Record<string, Operation> {
  return Object.fromEntries(Object.entries(functions).map(([name, fn]) => [name, make(fn)]));
}

/** Python's `x[key]`, where bounds may be tensors. */
export function getItem(x: Tensor, key: unknown): Tensor {
  const bounds: unknown[] = [];
  // A bound stands in the text as a mark, at which the text is then cut, as a template is.
  const bound = (value: unknown) => {
    if (value == null) return "";
    if (!(value instanceof Tensor) && !Number.isInteger(value)) refuse(`it cannot index with ${show(value)}`);
    bounds.push(value);
    return "#";
  };
  if (key instanceof Tensor && key.rank !== 0) return raw.GatherV2(x, key, 0);
  const parts = (Array.isArray(key) ? key : [key]).map((part) => {
    if (part === ELLIPSIS) return "...";
    if (part == null) return "newaxis";
    return isFields(part) ? [part.start, part.stop, part.step].map(bound).join(":") : bound(part);
  });
  const texts = parts.join(", ").split("#");
  return x.slice(Object.assign(texts, { raw: texts }), ...(bounds as number[]));
}
