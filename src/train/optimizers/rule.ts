/** What tells one optimizer from another. */
import type { Tensor } from "../../tensor/tensor.ts";
import type { Variable } from "../../variable/variable.ts";

/** What the updates of one step share, as scalars of the dtype that they are computed in. */
export interface StepContext {
  readonly rate: Tensor;
  /** The steps taken before this one, as int64. */
  readonly step: Tensor;
  constant(value: number): Tensor;
}

/** The change to one variable. */
export interface Update {
  /** The variable as the caller knows it. */
  readonly variable: Variable;
  /** What to change: the variable, or its float32 copy. */
  readonly weights: Variable;
  readonly slots: Readonly<Record<string, Variable>>;
  readonly grad: Tensor;
  /** For a sparse gradient, the distinct rows that `grad` is for. */
  readonly rows: Tensor | undefined;
}

export interface UpdateRule {
  readonly defaultRate: number;
  /** The value that each slot is filled with at first. The names are stored in checkpoints. */
  readonly slots: Readonly<Record<string, number>>;
  /** Called once for each step and dtype. */
  begin(context: StepContext): (update: Update) => void;
}
