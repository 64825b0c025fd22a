/** How a model's signatures are executed: the seam between `Model` and whatever holds its state. */
import type { TensorData } from "../../../meta/op_def.ts";
import type { Operand } from "../../tensor/operand.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Wiring } from "../signature.ts";

/** An input's value, of the right dtype and shape. */
export type Feed = Operand | TensorData;

/** What may end a run early. */
export interface Limits {
  readonly signal?: AbortSignal | undefined;
  readonly timeout?: number | undefined;
}

/** Takes a feed for each input of a wiring, and gives a new tensor for each output. */
export interface Call {
  run(feeds: Feed[]): Tensor[];
  runAsync(feeds: Feed[], limits: Limits): Promise<Tensor[]>;
}

/** Holds a model's state. Disposing it frees its calls, once those in flight have ended. */
export interface Runner {
  /** `wiring` is a signature, less the inputs that are left to the graph and the outputs that are not wanted. */
  prepare(wiring: Wiring): Call;
  dispose(): void;
}
