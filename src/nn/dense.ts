import { checkInteger, checkOptions } from "../base/options.ts";
import { raw } from "../ops/raw.ts";
import type { Input } from "../ops/types.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import {
  type Activation,
  activationOf,
  checkFlag,
  checkForward,
  checkInput,
  type Floats,
  type ForwardOptions,
} from "./layer.ts";
import { Module } from "./module.ts";
import { shapeFrom, sizesOf } from "./shapes.ts";
import { createWeight, type Weight, type WeightOptions } from "./weights.ts";

/** The options of a new Dense. */
export interface DenseOptions extends WeightOptions {
  /** By default, none. */
  activation?: Activation;
  /** By default, true. */
  useBias?: boolean;
}

/**
 * `activation(x · kernel + bias)`, from [..., inputs] to [..., units].
 *
 * @example
 * ```ts
 * using dense = new tf.nn.Dense(3, 2, { activation: "relu" });
 * dense.forward([[1, 2, 3]]).shape; // [1, 2]
 * ```
 */
export class Dense extends Module {
  /** [inputs, units] */
  readonly kernel: Weight;
  readonly bias: Weight | undefined;
  readonly #activation: (x: Tensor) => Floats;

  constructor(inputs: number, units: number, options: DenseOptions = {}) {
    super();
    const attempt = "create Dense";
    checkOptions(attempt, options, ["activation", "useBias", "initializer", "seed"]);
    const shape = [checkInteger(attempt, "inputs", inputs, [1]), checkInteger(attempt, "units", units, [1])];
    const useBias = checkFlag(attempt, "useBias", options.useBias ?? true);
    this.#activation = activationOf(attempt, options.activation);
    this.kernel = createWeight(attempt, { ...options, name: "kernel", shape });
    this.bias = useBias
      ? createWeight(attempt, { name: "bias", shape: [units], initializer: "zeros" })
      : undefined;
  }

  forward(x: Input, options: ForwardOptions = {}): Floats {
    checkForward("Dense", options);
    return tidy(() => {
      const input = checkInput("Dense", x, { shape: ["...", this.kernel.shape[0]!] });
      return this.#activation(affine(input, this));
    });
  }
}

/** `x · kernel + bias` along the last axis. Call it inside a `tidy`. */
export function affine(x: Tensor, { kernel, bias }: { kernel: Weight; bias: Weight | undefined }): Tensor {
  const [inputs, units] = kernel.shape as [number, number];
  const addBias = (y: Tensor): Tensor => (bias ? raw.BiasAdd(y, bias) : y);
  if (x.rank === 2) return addBias(raw.MatMul(x, kernel));
  if (x.rank === null) return addBias(raw.BatchMatMulV2(x, kernel));
  // One large product: the gradient of a batched one holds a copy of the kernel for each example.
  const rows = addBias(raw.MatMul(x.reshape([-1, inputs]), kernel));
  return raw.Reshape(rows, shapeFrom(sizesOf(x).with(-1, units)));
}
