import { cannot } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { checkChoice, checkOptions } from "../../base/options.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { BaseLayer } from "../base/base_layer.ts";
import type { Floats, LayerInputs, LayerOptions } from "../base/types.ts";
import { Recurrent, type StateInput, TWIN, type WithState } from "./recurrent.ts";
import { zeroedUnless } from "./unroll.ts";

const MERGES = {
  concat: (a: Tensor, b: Tensor): Tensor => raw.ConcatV2([a, b], -1),
  sum: (a: Tensor, b: Tensor): Tensor => a.add(b),
  mul: (a: Tensor, b: Tensor): Tensor => a.mul(b),
  ave: (a: Tensor, b: Tensor): Tensor => a.add(b).mul(0.5),
};

/** How the outputs of the two directions are joined. With null, they come as a pair. */
export type MergeMode = "concat" | "sum" | "mul" | "ave" | null;

/** The options of a new Bidirectional. */
export interface BidirectionalOptions<State, Mode extends MergeMode = MergeMode> extends LayerOptions {
  /** By default, "concat". */
  mergeMode?: Mode;
  /** By default, a layer like the forward one, with weights of its own. */
  backwardLayer?: Recurrent<State>;
}

/** The states of the two directions. */
export interface BidirectionalState<State> {
  forward: State;
  backward: State;
}

/** What a Bidirectional takes besides its sequences. */
export interface BidirectionalInputs<State> extends LayerInputs {
  /** A flat list has the forward layer's tensors first. */
  initialState?: Partial<BidirectionalState<StateInput<State>>> | readonly Input[];
}

type Merged<Mode> = Mode extends null ? [Floats, Floats] & Disposable : Floats;

/**
 * Goes over each sequence in both directions. Where it gives every step, a masked one is zeros.
 *
 * @example
 * ```ts
 * using both = new tf.nn.Bidirectional(new tf.nn.LSTM(8));
 * both.forward(tf.ones([2, 5, 3])).shape; // [2, 16]
 * ```
 */
export class Bidirectional<State, Mode extends MergeMode = "concat"> extends BaseLayer<
  Input,
  Merged<Mode>,
  BidirectionalInputs<State>
> {
  readonly forwardLayer: Recurrent<State>;
  readonly backwardLayer: Recurrent<State>;
  readonly #mergeMode: MergeMode;

  constructor(layer: Recurrent<State>, options: BidirectionalOptions<State, Mode> = {}) {
    super(options, ["mergeMode", "backwardLayer"], { inputs: ["initialState"] });
    const { attempt } = this;
    const { mergeMode = "concat", backwardLayer } = options;
    this.#mergeMode = checkChoice(attempt, "mergeMode", mergeMode, [
      ...Object.keys(MERGES),
      null,
    ]) as MergeMode;
    for (const given of [layer, backwardLayer ?? layer])
      if (!(given instanceof Recurrent))
        throw cannot(attempt, `it takes a recurrent layer, not ${show(given)}`);
    this.forwardLayer = layer;
    this.backwardLayer = backwardLayer ?? layer[TWIN]({ goBackwards: !layer.goBackwards });
    if (this.backwardLayer.goBackwards === layer.goBackwards)
      throw cannot(attempt, "its layers go in the same direction. Give the backwardLayer goBackwards");
    if (this.backwardLayer.returnSequences !== layer.returnSequences)
      throw cannot(attempt, "its layers differ in returnSequences");
    if (options.trainable === false) this.trainable = false;
  }

  /** What `forward` gives, and the states in which the two layers end. */
  forwardWithState(
    x: Input,
    options: BidirectionalInputs<State> = {},
  ): WithState<BidirectionalState<State>, Merged<Mode>> & Disposable {
    return this.invoke(x, options, (x, options) => this.#over(x, options)) as never;
  }

  /** Has stateful layers start afresh. */
  resetState(...stray: []): void {
    this.forwardLayer.resetState(...stray);
    this.backwardLayer.resetState();
  }

  /** Its layers convert it, each to its own dtype. */
  protected override accept(x: Input): Input {
    return x;
  }

  protected call(x: Input, options: BidirectionalInputs<State>): unknown {
    return this.#over(x, options).output;
  }

  protected override outputMask(_: Input, mask: Tensor | undefined): Tensor | undefined {
    return this.forwardLayer.returnSequences ? mask : undefined;
  }

  #over(
    x: Input,
    { initialState = {}, training, mask }: BidirectionalInputs<State>,
  ): WithState<unknown, unknown> {
    const starts = halvesOf(initialState);
    const { returnSequences } = this.forwardLayer;
    const [forward, backward] = [this.forwardLayer, this.backwardLayer].map((layer, i) => {
      const { output, state } = layer.forwardWithState(x, {
        initialState: starts[i] as StateInput<State>,
        training,
        mask,
      });
      if (!returnSequences || !mask) return { output, state };
      return {
        output: zeroedUnless(output, layer.goBackwards ? raw.ReverseV2(mask, [1]) : (mask as Tensor)),
        state,
      };
    });
    const [a, b] = [
      forward!.output,
      returnSequences ? raw.ReverseV2(backward!.output, [1]) : backward!.output,
    ];
    return {
      output: this.#mergeMode ? MERGES[this.#mergeMode](a, b) : [a, b],
      state: { forward: forward!.state, backward: backward!.state },
    };
  }
}

function halvesOf(state: object): unknown[] {
  if (Array.isArray(state)) return [state.slice(0, state.length / 2), state.slice(state.length / 2)];
  checkOptions("read an initialState", state, ["forward", "backward"]);
  return [Reflect.get(state, "forward"), Reflect.get(state, "backward")];
}
