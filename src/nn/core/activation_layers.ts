/** Activations as layers: for those with options or weights, and for a `dtype` of their own. */

import { checkNumber } from "../../base/ranges.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { elu, leakyRelu, softmax, threshold } from "../activations.ts";
import { type Axes, axesIn, checkAxes, rankOf } from "../base/axes.ts";
import { BaseLayer } from "../base/base_layer.ts";
import { activationOf, weightOptions } from "../base/options.ts";
import type { Activation as Choice, LayerInputs, LayerOptions, Weight, WeightRules } from "../base/types.ts";
import { inputSize } from "../base/weight_slot.ts";
import { l1l2 } from "../regularizers.ts";
import { Identity } from "./reshaping.ts";

/** The name of one of `tf.nn`'s activations, or a function. */
export type Activation = Choice;

abstract class Elementwise extends BaseLayer {
  readonly #formula: (x: Tensor) => Tensor;

  /** `make` checks the options, once they are known to be an object. */
  constructor(options: LayerOptions, known: string[], make: (attempt: string) => (x: Tensor) => Tensor) {
    super(options, known, { keepsMask: true });
    this.#formula = make(this.attempt);
  }

  protected call(x: Tensor): Tensor {
    return this.#formula(x);
  }
}

/** Applies an activation, by its name or as a function. */
export const Activation: new (activation: Choice, options?: LayerOptions) => BaseLayer =
  class Activation extends Elementwise {
    constructor(activation: Choice, options: LayerOptions = {}) {
      super(options, [], (attempt) => activationOf(attempt, activation ?? null));
    }
  };

/** `x` above `threshold`, up to `maxValue`, and below it `negativeSlope * (x - threshold)`. By default, `max(x, 0)`. */
export class ReLU extends Elementwise {
  constructor(
    options: LayerOptions & { maxValue?: number | null; negativeSlope?: number; threshold?: number } = {},
  ) {
    super(options, ["maxValue", "negativeSlope", "threshold"], (attempt) => {
      const most =
        options.maxValue == null
          ? undefined
          : checkNumber(attempt, "maxValue", options.maxValue, "of at least 0");
      const slope = checkNumber(attempt, "negativeSlope", options.negativeSlope ?? 0, "of at least 0");
      const edge = checkNumber(attempt, "threshold", options.threshold ?? 0, "of at least 0");
      return (x) => {
        const isSix = edge === 0 && most === 6;
        const above = edge > 0 ? threshold(x, { threshold: edge }) : raw[isSix ? "Relu6" : "Relu"](x);
        const capped = most === undefined || isSix ? above : above.minimum(most);
        return slope === 0 ? capped : capped.sub(raw.Relu(raw.Sub(edge, x)).mul(slope));
      };
    });
  }
}

/** `x` where it is positive, and else `negativeSlope * x`. By default that is 0.3. */
export class LeakyReLU extends Elementwise {
  constructor(options: LayerOptions & { negativeSlope?: number } = {}) {
    super(options, ["negativeSlope"], (attempt) => {
      const slope = checkNumber(attempt, "negativeSlope", options.negativeSlope ?? 0.3, "of at least 0");
      return (x) => leakyRelu(x, slope);
    });
  }
}

/** `x` where it is positive, and else `alpha * (exp(x) - 1)`. By default `alpha` is 1. */
export class ELU extends Elementwise {
  constructor(options: LayerOptions & { alpha?: number } = {}) {
    super(options, ["alpha"], (attempt) => {
      const alpha = checkNumber(attempt, "alpha", options.alpha ?? 1, "that is finite");
      return (x) => elu(x, { alpha });
    });
  }
}

/** `x` where it is above `theta`, by default 1, and else 0. */
export class ThresholdedReLU extends Elementwise {
  constructor(options: LayerOptions & { theta?: number } = {}) {
    super(options, ["theta"], (attempt) => {
      const theta = checkNumber(attempt, "theta", options.theta ?? 1, "of at least 0");
      return (x) => threshold(x, { threshold: theta });
    });
  }
}

/** Probabilities from logits, over one axis or several, by default the last. Masked elements get 0. */
export class Softmax extends BaseLayer {
  readonly #axes: number[];

  constructor(options: LayerOptions & { axis?: Axes } = {}) {
    super(options, ["axis"], { keepsMask: true });
    this.#axes = checkAxes(this.attempt, "axis", options.axis ?? -1);
  }

  protected call(x: Tensor, { mask }: LayerInputs): Tensor {
    const logits = mask ? raw.SelectV2(mask, x, x.dtype === "float16" ? -3e4 : -1e9) : x;
    const y = this.#axes.length === 1 ? softmax(logits, { axis: this.#axes[0] }) : this.#jointly(logits);
    return mask ? raw.SelectV2(mask, y, 0) : y;
  }

  #jointly(logits: Tensor): Tensor {
    const powers = logits.sub(raw.StopGradient(logits.max(this.#axes, { keepDims: true }))).exp();
    return powers.div(powers.sum(this.#axes, { keepDims: true }));
  }
}

/** `x` where it is positive, and else `alpha * x`, with a learned `alpha` for each element of an example. */
export class PReLU extends BaseLayer {
  readonly alpha!: Weight;
  readonly #shared: number[];

  /** `sharedAxes` have one `alpha` along them: `[1, 2]` leaves one for each channel of an image. */
  constructor(options: LayerOptions & WeightRules<"alpha"> & { sharedAxes?: Axes | null } = {}) {
    super(options, ["sharedAxes", ...weightOptions("alpha")], { keepsMask: true });
    this.#shared = checkAxes(this.attempt, "sharedAxes", options.sharedAxes ?? []);
    const shape = (x: Tensor) => {
      const shared = axesIn(x, this.#shared);
      return Array.from({ length: rankOf(x) - 1 }, (_, at) =>
        shared.includes(at + 1) ? 1 : inputSize(at + 1)(x, {}),
      );
    };
    this.addWeight("alpha", { shape, initializer: "zeros" });
  }

  protected override accept(x: Input): Tensor {
    const sizes = this.alpha?.shape;
    const isShared = (axis: number) =>
      this.#shared.some((each) => each === axis || each + sizes.length + 1 === axis);
    return this.floats(
      x,
      sizes ? ["batch", ...sizes.map((size, at) => (isShared(at + 1) ? -1 : size))] : ["..."],
    );
  }

  protected call(x: Tensor): Tensor {
    return raw.Relu(x).sub(raw.Relu(x.neg()).mul(this.read(this.alpha)));
  }
}

/** Gives its input back, and adds a penalty on it to the loss. */
export class ActivityRegularization extends Identity {
  constructor(options: LayerOptions & { l1?: number; l2?: number } = {}) {
    const { l1, l2, ...rest } = options;
    super({ ...rest, activityRegularizer: l1l2({ l1, l2 }) });
  }
}
