import { invalid } from "../../ffi/error.ts";
import { checkInteger, checkOptions } from "../base/options.ts";
import { raw } from "../ops/raw.ts";
import type { Input } from "../ops/types.ts";
import type { Operand } from "../tensor/operand.ts";
import { tidy } from "../tensor/scope.ts";
import { partialShapeOf, type Tensor } from "../tensor/tensor.ts";
import { checkAmount, checkForward, checkInput, type Floats, type ForwardOptions } from "./layer.ts";
import { Module } from "./module.ts";
import { createWeight, type Weight } from "./weights.ts";

const EPSILON = 1e-3;

/**
 * Normalises each channel of [batch, ..., channels]. In training it uses the batch's mean and variance, and
 * moves its own towards them. Otherwise it uses its own.
 *
 * @example
 * ```ts
 * using norm = new tf.nn.BatchNorm(1);
 * norm.forward([[0], [200]], { training: true }); // about [[-1], [1]]
 * ```
 */
export class BatchNorm extends Module {
  readonly gamma: Weight;
  readonly beta: Weight;
  readonly movingMean: Weight;
  readonly movingVariance: Weight;
  readonly #momentum: number;
  readonly #epsilon: number;

  /** By default `momentum` is 0.99 and `epsilon` is 0.001. */
  constructor(channels: number, options: { momentum?: number; epsilon?: number } = {}) {
    super();
    const attempt = "create BatchNorm";
    checkOptions(attempt, options, ["momentum", "epsilon"]);
    const shape = [checkInteger(attempt, "channels", channels, [1])];
    this.#momentum = checkAmount(attempt, "momentum", options.momentum ?? 0.99, 1);
    this.#epsilon = checkAmount(attempt, "epsilon", options.epsilon ?? EPSILON);
    this.gamma = createWeight(attempt, { name: "gamma", shape, initializer: "ones" });
    this.beta = createWeight(attempt, { name: "beta", shape, initializer: "zeros" });
    const statistic = { shape, trainable: false };
    this.movingMean = createWeight(attempt, { ...statistic, name: "movingMean", initializer: "zeros" });
    this.movingVariance = createWeight(attempt, {
      ...statistic,
      name: "movingVariance",
      initializer: "ones",
    });
  }

  forward(x: Input, options: ForwardOptions = {}): Floats {
    const training = checkForward("BatchNorm", options);
    return tidy(() => {
      const input = checkInput("BatchNorm", x, { shape: ["...", "batch", this.gamma.size] });
      const [mean, variance]: [Operand, Operand] = training
        ? this.#observe(input)
        : [this.movingMean, this.movingVariance];
      // Folded into one scale and one shift, so that only two ops touch the whole input.
      const scale = variance.add(this.#epsilon).rsqrt().mul(this.gamma);
      return input.mul(scale).add(raw.Sub(this.beta, mean.mul(scale)));
    }) as Floats;
  }

  /** The batch's mean and variance, which the moving ones take in. */
  #observe(x: Tensor): [Tensor, Tensor] {
    if (partialShapeOf(x)?.includes(0))
      throw invalid("Cannot train BatchNorm: the batch is empty, and has no mean");
    const axes = x.rank === null ? raw.Range(0, raw.Rank(x).sub(1), 1) : [...x.shape.keys()].slice(0, -1);
    const [mean, variance] = moments(x, { axes, keepDims: false });
    const rate = 1 - this.#momentum;
    this.movingMean.assignSub(raw.Sub(this.movingMean, mean).mul(rate) as Floats);
    this.movingVariance.assignSub(raw.Sub(this.movingVariance, variance).mul(rate) as Floats);
    return [mean, variance];
  }
}

/** Normalises each vector of [..., size] by its own mean and variance, in training or not. */
export class LayerNorm extends Module {
  readonly gamma: Weight;
  readonly beta: Weight;
  readonly #epsilon: number;

  /** By default `epsilon` is 0.001. */
  constructor(size: number, options: { epsilon?: number } = {}) {
    super();
    const attempt = "create LayerNorm";
    checkOptions(attempt, options, ["epsilon"]);
    const shape = [checkInteger(attempt, "size", size, [1])];
    this.#epsilon = checkAmount(attempt, "epsilon", options.epsilon ?? EPSILON);
    this.gamma = createWeight(attempt, { name: "gamma", shape, initializer: "ones" });
    this.beta = createWeight(attempt, { name: "beta", shape, initializer: "zeros" });
  }

  forward(x: Input, options: ForwardOptions = {}): Floats {
    checkForward("LayerNorm", options);
    return tidy(() => {
      const input = checkInput("LayerNorm", x, { shape: ["...", this.gamma.size] });
      const [mean, variance] = moments(input, { axes: [-1], keepDims: true });
      return input.sub(mean).mul(variance.add(this.#epsilon).rsqrt()).mul(this.gamma).add(this.beta);
    }) as Floats;
  }
}

function moments(x: Tensor, { axes, keepDims }: { axes: unknown; keepDims: boolean }): [Tensor, Tensor] {
  const attrs = { keep_dims: keepDims };
  const mean = raw.Mean(x, axes, attrs);
  // The variance's derivative by the mean is zero, so there is no need to compute it.
  return [mean, raw.Mean(raw.SquaredDifference(x, raw.StopGradient(mean)), axes, attrs)];
}
