/** The one list of those that watch what runs, such as a profile. It is empty at all other times. */
import type { Tensor } from "../tensor/tensor.ts";
import type { Call } from "./plan.ts";

/** Higher layers extend this with optional hooks of their own, for compiled calls and session runs. */
export interface Observer {
  /** Stands in for each eager op, which it runs with `proceed`. */
  aroundOp?(
    op: { call: Call; inputs: readonly Tensor[]; name: string | undefined },
    proceed: (call: Call) => Tensor[],
  ): Tensor[];
}

const list: Observer[] = [];
export const observers: readonly Observer[] = list;

/** Adds an observer, until the function that this returns is called. They may end in any order. */
export function observe(observer: Observer): () => void {
  list.push(observer);
  return () => {
    if (list.includes(observer)) list.splice(list.indexOf(observer), 1);
  };
}

/** `action` inside the hook of each observer, the latest outermost. `hook` gives `undefined` for one with none. */
export function observed<O extends Observer, A, R>(
  action: (arg: A) => R,
  hook: (observer: O, arg: A, proceed: (arg: A) => R) => R | undefined,
): (arg: A) => R {
  return (list as O[]).reduce(
    (proceed, observer) => (arg) => hook(observer, arg, proceed) ?? proceed(arg),
    action,
  );
}
