import type { Variable } from "./variable.ts";

/** What has Variables to train, checkpoint and export: a Module, a loaded Model or an optimizer. */
export interface HasVariables {
  /** Each Variable once, by its path, such as "conv1/kernel". Paths are stored in checkpoints. */
  namedVariables(): Map<string, Variable>;
}

export function hasVariables(value: unknown): value is HasVariables {
  return typeof (value as Partial<HasVariables> | null | undefined)?.namedVariables === "function";
}
