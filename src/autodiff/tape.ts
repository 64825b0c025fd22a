/** The recorder that keeps the steps between watched tensors and whatever comes of them. */
import type { Call } from "../ops/plan.ts";
import { inMode, mode, type Recorder } from "../ops/state.ts";
import { backingOf, retain, type Tensor } from "../tensor/tensor.ts";
import { type Variable, variableOf } from "../variable/variable.ts";
import { idOf } from "./backprop.ts";
import { ruleFor } from "./registry.ts";
import { isDifferentiable, type TapeEntry } from "./step.ts";

export class Tape implements Recorder, Disposable {
  /** They hold references of their own to their tensors. */
  readonly steps: TapeEntry[] = [];
  /** The Variables that it watches, in order of first use. */
  readonly variables: Set<Variable> = new Set();
  readonly #tracked = new Set<number>();
  readonly #watchesTrainable: boolean;

  constructor(watchesTrainable: boolean) {
    this.#watchesTrainable = watchesTrainable;
  }

  watch(tensor: Tensor): void {
    if (!isDifferentiable(tensor.dtype)) return;
    this.#tracked.add(idOf(tensor));
    const variable = variableOf(tensor);
    if (variable) this.variables.add(variable);
  }

  tracks(tensor: Tensor): boolean {
    if (this.#tracked.has(idOf(tensor))) return true;
    if (tensor.dtype !== "resource" || !this.#watchesTrainable || !backingOf(tensor).contents?.trainable)
      return false;
    this.watch(tensor);
    return true;
  }

  /** Asks about every input, so that each trainable variable among them comes to be watched. */
  tracksAny(inputs: readonly Tensor[]): boolean {
    let any = false;
    for (const input of inputs) any = this.tracks(input) || any;
    return any;
  }

  record(call: Call, inputs: readonly Tensor[], outputs: readonly Tensor[]): void {
    if (!call.outputTypes.some(isDifferentiable) || !this.tracksAny(inputs)) return;
    if (ruleFor(call.def.name) !== null) this.add({ inputs, outputs, how: call });
  }

  add({ inputs, outputs, how, holds }: TapeEntry): void {
    for (const output of outputs) if (isDifferentiable(output.dtype)) this.#tracked.add(idOf(output));
    this.steps.push({
      inputs: inputs.map(retain),
      outputs: outputs.map(retain),
      how,
      holds: holds?.map((held) => held.share()),
    });
  }

  /** Runs `callback` with this tape recording. */
  during<T>(callback: () => T): T {
    const { recorders } = mode;
    return recorders.includes(this) ? callback() : inMode({ recorders: [...recorders, this] }, callback);
  }

  /** Runs `callback` with this tape not recording. */
  paused<T>(callback: () => T): T {
    return inMode({ recorders: mode.recorders.filter((recorder) => recorder !== this) }, callback);
  }

  [Symbol.dispose](): void {
    for (const { inputs, outputs, holds } of this.steps.splice(0).reverse()) {
      for (const tensor of outputs) tensor.dispose();
      for (const tensor of inputs) tensor.dispose();
      for (const held of holds ?? []) held.dispose();
    }
    this.#tracked.clear();
  }
}

/** The tapes that are recording and that track one of `inputs`, the innermost last. */
export function tapesTracking(inputs: readonly Tensor[]): Tape[] {
  return mode.recorders.filter(
    (recorder): recorder is Tape => recorder instanceof Tape && recorder.tracksAny(inputs),
  );
}
