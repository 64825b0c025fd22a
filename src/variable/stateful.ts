import type { DType } from "../../meta/dtypes.ts";
import type { PartialShape } from "../../meta/op_def.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { Variable } from "./variable.ts";

/** What has Variables to train, checkpoint and export: a Module, a loaded Model or an optimizer. */
export interface HasVariables {
  /** Each Variable once, by its path, such as "conv1/kernel". Paths are stored in checkpoints. */
  namedVariables(): Map<string, Variable>;
}

export function hasVariables(value: unknown): value is HasVariables {
  return typeof (value as Partial<HasVariables> | null | undefined)?.namedVariables === "function";
}

/** A table whose entries change, as a checkpoint sees it. */
export interface SavedTable {
  readonly keyDtype: DType;
  readonly valueDtype: DType;
  readonly valueShape: readonly number[];
  export(): readonly [keys: Tensor, values: Tensor];
  import(keys: Tensor, values: Tensor): void;
}

/** Key of the method that lists mutable tables by their paths. A table lists itself, under "". */
export const NAMED_TABLES: unique symbol = Symbol("namedTables");

export function tablesOf(value: unknown): [path: string, table: SavedTable][] {
  return (value as { [NAMED_TABLES]?(): [string, SavedTable][] })[NAMED_TABLES]?.() ?? [];
}

/** A Variable that its holder makes only once it has seen an input, as a checkpoint sees it. */
export interface UnmadeVariable {
  readonly dtype: DType;
  readonly shape: PartialShape;
  /** Makes it now, with the value that `compute` gives. */
  fill(attempt: string, compute: () => unknown): Variable;
  /** Takes back `fill`. */
  clear(): void;
}

/** Key of the method that lists them by their paths. */
export const UNMADE_VARIABLES: unique symbol = Symbol("unmadeVariables");

export function unmadeOf(value: unknown): [path: string, variable: UnmadeVariable][] {
  return (value as { [UNMADE_VARIABLES]?(): [string, UnmadeVariable][] })[UNMADE_VARIABLES]?.() ?? [];
}

/** Lists that were made while their holder had unmade Variables, and how to make each again. */
export const earlyLists: WeakMap<readonly Variable[], () => Variable[]> = new WeakMap();

/** The Variables of a holder or of a list, with those that a forward pass has made since the list was. */
export function currentVariables(given: HasVariables | readonly Variable[]): readonly Variable[] {
  return hasVariables(given) ? [...given.namedVariables().values()] : (earlyLists.get(given)?.() ?? given);
}
