/** What stands behind a Tensor: a value in memory, or an output of a graph's node. */
import type { TensorFlowError } from "../../ffi/error.ts";
import type { DType } from "../../meta/dtypes.ts";
import type { PartialShape } from "../../meta/op_def.ts";

/** A dtype with a shape that may be partly unknown. */
export interface TensorType {
  readonly dtype: DType;
  readonly shape: PartialShape;
}

/** What a resource or variant handle holds. */
export interface HandleContents extends TensorType {
  /** Set on the handle of a trainable Variable, which tapes watch unasked. */
  readonly trainable?: boolean;
}

/** One reference to a value. Apart from `id`, `disposed` and `dispose`, its members throw once it is disposed. */
export interface Backing {
  /** The same for every reference to the value, and never reused. */
  readonly id: number;
  readonly disposed: boolean;
  /** What a resource or variant handle holds, where that is known. */
  contents: HandleContents | undefined;
  partialShape(): PartialShape;
  device(): string;
  /** Another reference to the value. */
  share(): Backing;
  dispose(): void;
}

/** A backing with no value yet. The graph layer implements it. */
export interface SymbolicBacking extends Backing {
  /** Such as "dense/MatMul:0". */
  readonly name: string;
  /** The error for an attempt that needs the value. */
  noValue(attempt: string): TensorFlowError;
}

let lastId = 0;

export function nextTensorId(): number {
  return ++lastId;
}
