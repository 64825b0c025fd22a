import { opFunction } from "./ops.ts";
import { planFor } from "./plans.ts";
import type { RawOps } from "./types.ts";

/**
 * The ops for library code, where dtypes are known only at run time. An op is resolved at its first call,
 * so a module may destructure these at its top and still open nothing when it is imported.
 */
export const raw: RawOps = new Proxy({} as Record<string, unknown>, {
  get(cache, name: string) {
    let op: ((...args: unknown[]) => unknown) | undefined;
    cache[name] ??= (...args: unknown[]) => {
      op ??= opFunction(planFor(name));
      return op(...args);
    };
    return cache[name];
  },
}) as unknown as RawOps;
