import { cannot } from "../../../ffi/error.ts";
import { checkFlag, checkOptions, refuseStray } from "../../base/options.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import { isRecord, leavesLike, leavesOf, withLeaves } from "../../tensor/structure.ts";
import { partialShapeOf, type Tensor } from "../../tensor/tensor.ts";
import { BaseLayer } from "../base/base_layer.ts";
import { checkInput, staticSize } from "../base/inputs.ts";
import type { Floats, LayerInputs, LayerOptions } from "../base/types.ts";
import { KeptState } from "./kept_state.ts";
import { type Unrolled, type Unrolling, zeroedUnless } from "./unroll.ts";

/** How a recurrent layer goes over its sequences. Each is false by default. */
export interface SequenceOptions extends LayerOptions {
  /** Whether `forward` gives every step's output, and not only the last. */
  returnSequences?: boolean;
  /** Whether it starts at the end. Its outputs are then in that order too. */
  goBackwards?: boolean;
  /** Whether each call starts from the state in which the one before ended, until `resetState`. */
  stateful?: boolean;
  /** Whether a masked step gives zeros, and not the output before it. */
  zeroOutputForMask?: boolean;
  /** Whether masked steps at the very start give the initial hidden state, and not zeros. For LSTM, true. */
  repeatInitialState?: boolean;
}

const FLAGS = [
  "returnSequences",
  "goBackwards",
  "stateful",
  "zeroOutputForMask",
  "repeatInitialState",
] as const;

/** A state as it may be given: with any inputs for its tensors, or as a flat list of them. */
export type StateInput<State> = InputsFor<State> | readonly Input[];
type InputsFor<State> = State extends Tensor ? Input : { readonly [K in keyof State]: InputsFor<State[K]> };

/** What a recurrent layer takes besides its sequences. A step where `mask` is false keeps the state. */
export interface RecurrentInputs<State> extends LayerInputs {
  /** By default, zeros. */
  initialState?: StateInput<State>;
}

/** A recurrent layer's output, and the state to go on from. */
export interface WithState<State, Output = Floats> {
  output: Output;
  state: State;
}

/** Key of the method that makes a layer or a cell like this one, with weights of its own. */
export const TWIN: unique symbol = Symbol("twin");

/** What recurrent layers share: they go over [batch, time, ...], and carry a state from step to step. */
export abstract class Recurrent<State> extends BaseLayer<Input, Floats, RecurrentInputs<State>> {
  /** Where a stateful layer keeps its state, for a checkpoint to find. */
  protected readonly kept: KeptState | undefined;
  readonly #flags: Record<(typeof FLAGS)[number], boolean>;

  constructor(options: SequenceOptions, known: readonly string[]) {
    super(options, [...known, ...FLAGS], { inputs: ["initialState"] });
    const flags = FLAGS.map((name) => [name, checkFlag(this.attempt, name, options[name] ?? false)]);
    this.#flags = Object.fromEntries(flags);
    this.kept = this.#flags.stateful ? new KeptState() : undefined;
  }

  /** Whether `forward` gives every step's output. */
  get returnSequences(): boolean {
    return this.#flags.returnSequences;
  }

  /** Whether it starts at the end of each sequence. */
  get goBackwards(): boolean {
    return this.#flags.goBackwards;
  }

  /** What `forward` gives, and the state to go on from. */
  forwardWithState(x: Input, options: RecurrentInputs<State> = {}): WithState<State> & Disposable {
    return this.invoke(x, options, (x, options) => this.#over(x, options, this.returnSequences)) as never;
  }

  /** Every step's output, [batch, time, units], and the state to go on from. */
  run(x: Input, options: RecurrentInputs<State> = {}): { outputs: Floats; state: State } & Disposable {
    return this.invoke(x, options, (x, options) => {
      const { output, state } = this.#over(x, options, true);
      return { outputs: output, state };
    }) as never;
  }

  /** Has a stateful layer start afresh. */
  resetState(...stray: []): void {
    const attempt = `reset the state of ${this.constructor.name}`;
    refuseStray(attempt, [], stray);
    if (!this.kept) throw cannot(attempt, "it is not stateful");
    this.kept.reset();
  }

  /** @internal */
  abstract [TWIN](changes: SequenceOptions): Recurrent<State>;

  /** The state before the first step, unless another is given. */
  protected abstract firstState(x: Tensor): State;

  /** Takes the steps, from first to last. */
  protected abstract unroll(x: Tensor, how: Unrolling<State>): Unrolled<State>;

  protected call(x: Tensor, options: RecurrentInputs<State>): Tensor {
    return this.#over(x, options, this.returnSequences).output;
  }

  protected override outputMask(_: Input, mask: Tensor | undefined): Tensor | undefined {
    return this.returnSequences ? mask : undefined;
  }

  #over(x: Tensor, options: RecurrentInputs<State>, wantsAll: boolean): WithState<State, Tensor> {
    const { initialState, training = false } = options;
    const inOrder = (steps: Tensor): Tensor => (this.goBackwards ? raw.ReverseV2(steps, [1]) : steps);
    const expected = { name: "mask", dtype: "bool", shape: [staticSize(x, 0), staticSize(x, 1)] } as const;
    const mask =
      options.mask === undefined
        ? undefined
        : inOrder(checkInput(this.constructor.name, options.mask, expected));
    const first = this.firstState(x);
    const start =
      initialState === undefined ? (this.kept?.read(first) ?? first) : this.#given(initialState, first);
    const { output, state } = this.unroll(inOrder(x), { state: start, mask, training, wantsAll });
    this.kept?.write(state);
    if (!mask) return { output, state };
    if (this.#flags.zeroOutputForMask)
      return { output: zeroedUnless(output, wantsAll ? mask : mask.slice(":, -1:").all(1)), state };
    if (start === first || this.#flags.repeatInitialState) return { output, state };
    const hasBegun = wantsAll ? mask.cast("int32").cumsum(1).greater(0) : mask.any(1);
    return { output: zeroedUnless(output, hasBegun), state };
  }

  #given(given: unknown, first: State): State {
    const parts = leavesOf(first) as Tensor[];
    const keys = isRecord(first) ? Object.keys(first) : [];
    if (isRecord(first) && !Array.isArray(given)) checkOptions("read an initialState", given, keys);
    const values = isFlat(given, first)
      ? given
      : leavesLike(first, given, { what: "read an initialState: it" });
    const checked = parts.map((part, i) => {
      const name = keys.length === parts.length ? `initialState.${keys[i]}` : `initialState's part ${i}`;
      const shape = partialShapeOf(part) ?? ["..."];
      return part.dtype === this.computeDtype
        ? this.floats(values[i], shape, name)
        : checkInput(this.constructor.name, values[i] as Input, { shape, name, dtype: part.dtype });
    });
    return withLeaves(first, checked) as State;
  }
}

/** Whether `given` lists the tensors of a state such as `model`, with none of its structure. */
function isFlat(given: unknown, model: unknown): given is unknown[] {
  if (!Array.isArray(given) || !(isRecord(model) || Array.isArray(model))) return false;
  return given.length === leavesOf(model).length && !given.some(isRecord);
}
