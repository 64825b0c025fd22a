/** How a model's signatures are executed: the seam between `Model` and whatever holds its state. */
import type { TensorData } from "../../../meta/op_def.ts";
import type { Operand } from "../../tensor/operand.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Variable } from "../../variable/variable.ts";
import type { ModelSignature } from "../signature.ts";

/** An input's value, of the right dtype and shape. */
export type Feed = Operand | TensorData;

/** What may end a run early. */
export interface Limits {
  readonly signal?: AbortSignal | undefined;
  readonly timeout?: number | undefined;
}

/** A function of a loaded model. It takes Python's arguments, with keywords in a last object. */
export type ModelFunction = (...args: unknown[]) => unknown;

/** Takes a feed for each input of a signature, and gives a new tensor for each output. */
export interface Callable {
  run(feeds: Feed[]): Tensor[];
  runAsync(feeds: Feed[], limits: Limits): Promise<Tensor[]>;
}

/** Holds a model's state. Disposing it frees its callables, once those in flight have ended. */
export interface Runner {
  /** `signature` is less the inputs that are left to their defaults, and the outputs that are not wanted. */
  prepare(signature: ModelSignature): Callable;
  /** A runner with the same state, which tapes and traces can reach. If it is another, this one is disposed next. */
  toEager(): EagerRunner;
  dispose(): void;
}

/** A runner whose state is in the eager context. `TracedFunctions` makes its callables. */
export interface EagerRunner extends Runner {
  /** Each weight once. */
  readonly variables: readonly Variable[];
  /** The model's functions other than its signatures. */
  functions(): [name: string, fn: ModelFunction][];
}
