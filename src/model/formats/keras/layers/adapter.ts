/** What stands between a node of a Keras graph and the layer or function that computes it. */
import type { Module } from "../../../../nn/module.ts";
import type { Tensor } from "../../../../tensor/tensor.ts";
import type { Dialect, LayerSpec } from "../config/spec.ts";
import type { Fields, Nest } from "../config/values.ts";
import type { StoredWeight } from "../files/stored_weight.ts";

/** One call, with tensors in the place of references. */
export interface Call {
  readonly args: readonly unknown[];
  readonly kwargs: Fields;
  readonly training: boolean;
  /** The mask that came with a tensor among the arguments. */
  maskOf(tensor: unknown): Tensor | undefined;
}

/** What a call gives. */
export interface Result {
  /** The arguments that have no mask from now on. */
  readonly unmasked?: readonly unknown[];
  readonly output: Nest<Tensor>;
  /** For each tensor of the output, in order. */
  readonly masks?: readonly (Tensor | undefined)[];
}

/** What an archive holds for one layer besides its weights. */
export interface Extras {
  asset(name: string): Uint8Array | undefined;
  array(name: string): StoredWeight | undefined;
}

export interface Adapter {
  /** Absent for an operation, which has no state. */
  readonly layer?: Module;
  /** It runs in a `tidy`. */
  run(call: Call): Result;
  /** Whether the user wrote it. */
  readonly isCustom?: boolean;
  /** The layers of a model. */
  readonly members?: readonly Unit[];
  /** The layer of a wrapper, which holds all of its weights. */
  readonly wrapped?: Unit;
  /** The groups in which an archive files its weights, in the order of those. */
  readonly groups?: readonly string[];
  /** How many arrays a file may hold after its weights. */
  readonly spare?: number;
  /** Takes the state that is not weights, such as a vocabulary. */
  restore?(extras: Extras | undefined, spare: readonly StoredWeight[]): void;
}

/** A layer, a nested model or an operation, ready to call. */
export interface Unit extends Adapter {
  readonly spec: LayerSpec;
}

/** What the layers of one model have in common. */
export interface Context {
  readonly dialect: Dialect;
  /** Makes a layer that is inside another. */
  make(spec: LayerSpec): Unit;
  /** The user's function for one of Python, such as an activation. */
  customFunction(name: string): ((x: Tensor) => Tensor) | undefined;
}
