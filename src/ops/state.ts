/** Who runs the ops and who watches them. Higher layers implement these interfaces. */
import type { DType } from "../../meta/dtypes.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { eagerExecutor } from "./eager_executor.ts";
import type { Call } from "./plan.ts";

/** Runs an op now, or adds it to a graph. The tensors that it returns are new, and no `tidy` owns them. */
export interface Executor {
  /** Set if it builds a graph. It then guards each node itself, as it is added. */
  readonly addsNodes?: boolean;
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
  /** Maps the tensors that a closure kept from one trace to their counterparts in a replay of it. */
  substitute: ((tensor: Tensor) => Tensor) | undefined;
}

export const mode: Mode = { executor: eagerExecutor, recorders: [], substitute: undefined };

/** Set by the function layer. While ops are recorded, it may run one as simpler ops, and give its outputs. */
export const lowering: {
  lower: ((call: Call, inputs: readonly Tensor[]) => Tensor[] | undefined) | undefined;
} = { lower: undefined };

/** Runs `callback` with some of the mode changed. */
export function inMode<T>(changes: Partial<Mode>, callback: () => T): T {
  const { executor, recorders, substitute } = mode;
  mode.executor = changes.executor ?? executor;
  mode.recorders = changes.recorders ?? recorders;
  mode.substitute = changes.substitute ?? substitute;
  try {
    return callback();
  } finally {
    mode.executor = executor;
    mode.recorders = recorders;
    mode.substitute = substitute;
  }
}

/** Runs ops at once and unrecorded, whatever is being built or recorded. */
export function eagerly<T>(callback: () => T): T {
  return inMode({ executor: eagerExecutor, recorders: [] }, callback);
}
