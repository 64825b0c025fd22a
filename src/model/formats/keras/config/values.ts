/** The Python values in a configuration, which each version of Keras tags in its own way. */
import { isJsonObject, type Json } from "../../../../base/json.ts";
import { ValueError } from "../../../../tensor/flatten.ts";

/** An output of one call of a layer. */
export class TensorRef {
  readonly layer: string;
  /** Which of the layer's calls. Normalised in place, as files count from 0 or 1. */
  call: number;
  /** Its index among the call's outputs. With none, it is all that the call returns. */
  readonly output: number | undefined;

  constructor(layer: string, call: number, output?: number) {
    this.layer = layer;
    this.call = call;
    this.output = output;
  }
}

/** A value, or arrays and plain objects of them. */
export type Nest<T> = T | Nest<T>[] | { [key: string]: Nest<T> };

export type Fields = Record<string, unknown>;

export const ELLIPSIS = "...";

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** Tuples and arrays become arrays, a slice `{ start, stop, step }`, and a symbolic tensor a `TensorRef`. */
export function revive(json: Json | undefined): unknown {
  if (Array.isArray(json)) return json.map(revive);
  if (!isJsonObject(json)) return json;
  const body = isJsonObject(json.config) ? json.config : json;
  switch (json.class_name ?? json.type) {
    case "__tuple__":
    case "TensorShape":
      return revive(body.value ?? body.items);
    case "__numpy__":
    case "__tensor__":
    case "__bytes__":
    case "ndarray":
      return revive(body.value);
    case "__slice__":
      return revive(body);
    case "__ellipsis__":
      return ELLIPSIS;
    case "__keras_tensor__":
      return refOf(revive(body.keras_history)) ?? malformed("a tensor has no history");
  }
  return Object.fromEntries(Object.entries(json).map(([key, value]) => [key, revive(value)]));
}

/** The reference that `[layer, call, output]` stands for. */
export function refOf(value: unknown): TensorRef | undefined {
  if (!Array.isArray(value)) return undefined;
  const [layer, call, output] = value;
  const isRef = typeof layer === "string" && Number.isInteger(call) && Number.isInteger(output);
  return isRef ? new TensorRef(layer, call, output) : undefined;
}

export function malformed(found: string): never {
  throw new ValueError(`its configuration is damaged: ${found}`);
}

/** A copy of a structure, with each part for which `replace` gives something replaced. */
export function replacing(value: unknown, replace: (part: unknown) => unknown): unknown {
  const replaced = replace(value);
  if (replaced !== undefined) return replaced;
  if (Array.isArray(value)) return value.map((part) => replacing(part, replace));
  if (!isFields(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, replacing(part, replace)]));
}

/** The leaves of a structure in Python's order, which sorts a dict's keys. Each has the keys that lead to it. */
export function keyedLeaves(value: unknown, keys: readonly string[] = []): [readonly string[], unknown][] {
  if (Array.isArray(value)) return value.flatMap((part) => keyedLeaves(part, keys));
  if (!isFields(value)) return [[keys, value]];
  return Object.keys(value)
    .sort()
    .flatMap((key) => keyedLeaves(value[key], [...keys, key]));
}

export const leaves = <T>(value: Nest<T>): T[] => keyedLeaves(value).map(([, leaf]) => leaf as T);

export const refsIn = (value: unknown): TensorRef[] =>
  leaves(value).filter((leaf) => leaf instanceof TensorRef);

/** A table's entry for a name that came from a file, which may be such as "constructor". */
export function entryOf<T>(table: Readonly<Record<string, T>>, name: unknown): T | undefined {
  return typeof name === "string" && Object.hasOwn(table, name) ? table[name] : undefined;
}
