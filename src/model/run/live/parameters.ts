/** Binds arguments to a saved function's parameters, as Python does. */
import type { FunctionSpec } from "../../../../meta/protos/mod.ts";
import { isRecord } from "../../../tensor/structure.ts";
import { structureOf } from "./structured_value.ts";

/** Arguments by their parameter's name, or by their position where it has none. */
export type Bound = Map<string | number, unknown>;

/** What Python's `inspect.getfullargspec` gives. */
interface FullArgSpec {
  args?: string[] | null;
  defaults?: unknown[] | null;
  kwonlydefaults?: Record<string, unknown> | null;
}

export class Parameters {
  /** Of those that may be given by position. */
  readonly names: readonly string[];
  readonly defaults: ReadonlyMap<string | number, unknown>;

  constructor(spec: FunctionSpec | undefined) {
    const { args, defaults, kwonlydefaults } = (structureOf(spec?.fullargspec) ?? {}) as FullArgSpec;
    const all = args ?? [];
    // A method's first parameter is its object.
    this.names = all.slice(spec?.is_method ? 1 : 0);
    this.defaults = new Map([
      ...(defaults ?? []).map((value, i, { length }) => [all.at(i - length)!, value] as const),
      ...Object.entries(kwonlydefaults ?? {}),
    ]);
  }

  /** `undefined` if a parameter is given twice. An argument that is `undefined` counts as left out. */
  bind(positional: readonly unknown[], keywords: object = {}): Bound | undefined {
    const named = [
      ...positional.map((value, i) => [this.names[i] ?? i, value] as const),
      ...Object.entries(keywords),
    ];
    const given = named.filter(([, value]) => value !== undefined);
    const bound: Bound = new Map(given);
    return bound.size === given.length ? bound : undefined;
  }

  /** The ways to read a call. A last object may be a dict that is passed by position, or the keywords. */
  readings(args: readonly unknown[]): Bound[] {
    const last = args.at(-1);
    const readings = [this.bind(args), isRecord(last) ? this.bind(args.slice(0, -1), last) : undefined];
    return readings.filter((bound) => bound !== undefined);
  }
}
