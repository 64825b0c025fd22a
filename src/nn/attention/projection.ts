import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { elementCount } from "../../tensor/values.ts";
import { inputSize } from "../base/weight_slot.ts";
import { affine, Dense, type DenseOptions } from "../core/dense.ts";

/** The axes of a kernel, which are asked for at the first call. */
export interface ProjectionAxes {
  /** By default, the input's last. */
  readonly from?: () => readonly number[];
  readonly to: () => readonly number[];
}

/** A Dense whose weights keep an axis for the heads, as Keras's do. Its input and output have those axes merged. */
export class Projection extends Dense {
  readonly #to: ProjectionAxes["to"];

  constructor({ from, to }: ProjectionAxes, options: DenseOptions) {
    super(1, options);
    const { initializer, seed, useBias = true } = options;
    this.#to = to;
    const shape = (x: Tensor) => [...(from?.() ?? [inputSize(-1)(x, {})]), ...to()];
    super.addWeight("kernel", { shape, initializer, seed });
    if (useBias) super.addWeight("bias", { shape: to, initializer: "zeros" });
  }

  /** Passes over the matrix and the vector that Dense declares. */
  protected override addWeight(): void {}

  protected override accept(x: Input): Tensor {
    const inputs = this.kernel && this.kernel.size / elementCount(this.#to());
    return this.floats(x, ["...", Number.isInteger(inputs) ? inputs : "features"]);
  }

  protected override call(x: Tensor): Tensor {
    const units = elementCount(this.#to());
    const kernel = raw.Reshape(this.read(this.kernel), [this.kernel.size / units, units]);
    return affine(x, { kernel, bias: this.bias && raw.Reshape(this.read(this.bias), [units]) });
  }
}
