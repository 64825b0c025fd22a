import { checkFlag, checkInteger } from "../../base/options.ts";
import { dimsOf } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import type { Operand } from "../../tensor/operand.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { BaseLayer } from "../base/base_layer.ts";
import { activationOf, weightOptions, withInputSize } from "../base/options.ts";
import type { Activation, LayerOptions, Weight, WeightOptions, WeightRules } from "../base/types.ts";
import { inputSize } from "../base/weight_slot.ts";

/** The options of a new Dense. */
export interface DenseOptions extends LayerOptions, WeightOptions, WeightRules<"kernel" | "bias"> {
  /** By default, none. */
  activation?: Activation;
  /** By default, true. */
  useBias?: boolean;
}

export const DENSE_OPTIONS: readonly string[] = [
  "activation",
  "useBias",
  "initializer",
  "seed",
  ...weightOptions("kernel", "bias"),
];

/**
 * `activation(x · kernel + bias)`, from [..., inputs] to [..., units].
 *
 * @example
 * ```ts
 * using dense = new tf.nn.Dense(2, { activation: "relu" });
 * dense.forward([[1, 2, 3]]).shape; // [1, 2]
 * ```
 */
export class Dense extends BaseLayer {
  /** [inputs, units] */
  readonly kernel!: Weight;
  readonly bias: Weight | undefined;
  readonly #activation: (x: Tensor) => Tensor;

  constructor(units: number, options?: DenseOptions);
  constructor(inputs: number, units: number, options?: DenseOptions);
  constructor(...args: unknown[]) {
    const [inputs, sizes, options] = withInputSize<DenseOptions>("create Dense", args, 1);
    super(options, DENSE_OPTIONS, { keepsMask: true });
    const { attempt } = this;
    const { initializer, seed } = options;
    const units = checkInteger(attempt, "units", sizes[0], [1]);
    const useBias = checkFlag(attempt, "useBias", options.useBias ?? true);
    this.#activation = activationOf(attempt, options.activation);
    this.addWeight("kernel", { shape: [inputs ?? inputSize(-1), units], initializer, seed });
    if (useBias) this.addWeight("bias", { shape: [units], initializer: "zeros" });
  }

  protected override accept(x: Input): Tensor {
    return this.floats(x, ["...", this.kernel?.shape[0] ?? "features"]);
  }

  protected call(x: Tensor): Tensor {
    const [kernel, bias] = [this.read(this.kernel), this.bias && this.read(this.bias)];
    return this.#activation(affine(x, { kernel, bias }));
  }
}

/** `x · kernel + bias` along the last axis. Call it inside a `tidy`. */
export function affine(x: Tensor, { kernel, bias }: { kernel: Operand; bias: Operand | undefined }): Tensor {
  const addBias = (y: Tensor): Tensor => (bias ? raw.BiasAdd(y, bias) : y);
  if (x.rank === 2) return addBias(raw.MatMul(x, kernel));
  if (x.rank === null) return addBias(raw.BatchMatMulV2(x, kernel));
  // One large product: the gradient of a batched one holds a copy of the kernel for each example.
  const [inputs, units] = (kernel as Tensor).shape as [number, number];
  const rows = addBias(raw.MatMul(x.reshape([-1, inputs]), kernel));
  return raw.Reshape(rows, dimsOf(x).with(-1, units));
}
