/**
 * A journal notes everything that happens, so that it can be done again elsewhere: a trace keeps one.
 * Ops reach it as they reach a tape. Anything larger than an op runs unseen, and is then noted as a whole.
 */
import { Handle } from "../../ffi/handle.ts";
import { native } from "../../ffi/runtime/native.ts";
import { inMode, mode, type Recorder } from "../ops/state.ts";
import type { Tensor } from "../tensor/tensor.ts";

/** Gives the counterpart, in a replay, of a tensor of the original. */
export type Lookup = (original: Tensor) => Tensor;

export interface Entry {
  readonly inputs: readonly Tensor[];
  readonly outputs: readonly Tensor[];
  /** What else must stay alive for a replay. */
  readonly holds?: readonly Handle[];
  /** Does it again, in the mode of the moment, on the counterparts of its inputs. */
  replay(inputs: Tensor[], lookup: Lookup): Tensor[];
}

export interface Journal extends Recorder {
  note(entry: Entry): void;
}

export function unrecorded<T>(callback: () => T): T {
  return mode.recorders.length === 0 ? callback() : inMode({ recorders: [] }, callback);
}

export function noteInJournals(entry: Entry): void {
  for (const recorder of mode.recorders) (recorder as Partial<Journal>).note?.(entry);
}

/** A counted reference to JS objects: `free` runs when the last one goes. */
export function holding(name: string, free: () => void): Handle {
  return Handle.own(native.NULL, { name, free });
}
