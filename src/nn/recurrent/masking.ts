import { cannot } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { BaseLayer } from "../base/base_layer.ts";
import type { LayerOptions } from "../base/types.ts";
import { zeroedUnless } from "./unroll.ts";

/**
 * Marks as padding each step whose features all equal `maskValue`, by default 0, and sets them to zero. In a
 * `Sequential`, later layers skip those steps.
 *
 * @example
 * ```ts
 * new tf.nn.Masking().forwardMasked([[[1, 0], [0, 0]]]).mask?.toArray(); // [[true, false]]
 * ```
 */
export class Masking extends BaseLayer {
  readonly #maskValue: number;

  constructor(options: LayerOptions & { maskValue?: number } = {}) {
    super(options, ["maskValue"]);
    this.#maskValue = options.maskValue ?? 0;
    if (typeof this.#maskValue !== "number")
      throw cannot(this.attempt, `maskValue must be a number, not ${show(this.#maskValue)}`);
  }

  protected override accept(x: Input): Tensor {
    return this.elements(x, ["...", "features"]);
  }

  protected call(x: Tensor): Tensor {
    return zeroedUnless(x, this.outputMask(x));
  }

  protected override outputMask(given: Input): Tensor {
    const x = this.accept(given);
    const isPadding = Number.isNaN(this.#maskValue) ? raw.IsNan(x) : x.equal(this.#maskValue);
    return isPadding.all(-1).logicalNot();
  }
}
