/** The arguments of a call, bound to names as Python binds them. */
import { show } from "../../../../../meta/show.ts";
import { refuse } from "../../../../library/define.ts";
import type { Fields } from "../config/values.ts";
import type { Call } from "./adapter.ts";

/** They change nothing, or are dealt with before the call. */
const ALWAYS = ["name", "training"];

/** `names` are the parameters in order. What is `None` is left out, and any other argument is refused. */
export function bind({ args, kwargs }: Pick<Call, "args" | "kwargs">, names: readonly string[]): Fields {
  const given = [
    ...args.map((value, i) => [names[i] ?? `number ${i + 1}`, value]),
    ...Object.entries(kwargs),
  ];
  const bound = (given as [string, unknown][]).filter(
    ([name, value]) => value != null && !ALWAYS.includes(name),
  );
  const unknown = bound.find(([name]) => !names.includes(name));
  if (unknown) refuse(`its argument ${unknown[0]}, which is ${show(unknown[1])}, is not supported`);
  return Object.fromEntries(bound);
}
