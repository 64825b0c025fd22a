/** Who runs the ops and who watches them. Higher layers implement these interfaces. */
import type { DType } from "../../meta/dtypes.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { eagerExecutor } from "./eager_executor.ts";
import type { Call } from "./plan.ts";

/** Runs an op now, or adds it to a graph. The tensors that it returns are new, and no `tidy` owns them. */
export interface Executor {
  /** Inputs and outputs are flat: a list is spread out in its place. */
  execute(call: Call, inputs: readonly Tensor[], name: string | undefined): Tensor[];
  /** A plain JS value as a tensor. Throws a `ValueError` if it does not fit. */
  literal(value: unknown, dtype: DType): Tensor;
}

/** Sees each op after it has run. It must `retain` the tensors that it wants to keep. */
export interface Recorder {
  record(call: Call, inputs: readonly Tensor[], outputs: readonly Tensor[]): void;
}

export interface Mode {
  executor: Executor;
  recorders: readonly Recorder[];
}

export const mode: Mode = { executor: eagerExecutor, recorders: [] };

/** Runs `callback` with another executor, other recorders, or both. */
export function inMode<T>(changes: Partial<Mode>, callback: () => T): T {
  const { executor, recorders } = mode;
  mode.executor = changes.executor ?? executor;
  mode.recorders = changes.recorders ?? recorders;
  try {
    return callback();
  } finally {
    mode.executor = executor;
    mode.recorders = recorders;
  }
}
