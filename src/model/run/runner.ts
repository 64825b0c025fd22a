/** How a model's signatures are executed: the seam between `Model` and whatever holds its state. */
import type { TensorData } from "../../../meta/op_def.ts";
import type { GraphDef } from "../../../meta/protos/mod.ts";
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
export interface Runnable {
  run(feeds: Feed[]): Tensor[];
  runAsync(feeds: Feed[], limits: Limits): Promise<Tensor[]>;
}

/** A signature that runs on the model's own state, and that an optimized copy can be made of. */
export interface Callable extends Runnable {
  /** It differs once anything else may have written to its variables, and is NaN while something still may. */
  version(): number;
  computation(): Computation;
}

/** What a signature computes, as a graph that is the caller's to change. */
export interface Computation {
  readonly graph: GraphDef;
  readonly signature: ModelSignature;
  /** The values of some of the graph's variable nodes, by name. */
  read(variables: readonly string[]): Offloadable<TensorData[]>;
}

/** Work that can be done on the JS thread, and perhaps off it. */
export interface Offloadable<T> {
  readonly now: () => T;
  readonly later?: (() => Promise<T>) | undefined;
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
