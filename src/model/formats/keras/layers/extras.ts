/** Layers that only files have: those of `keras.applications`. */

import { checkInteger } from "../../../../base/options.ts";
import { checkNumber } from "../../../../base/ranges.ts";
import { BaseLayer } from "../../../../nn/base/base_layer.ts";
import type { LayerOptions, Weight } from "../../../../nn/base/types.ts";
import type { Tensor } from "../../../../tensor/tensor.ts";

/** ConvNeXt's learned factor for each channel. */
export class LayerScale extends BaseLayer {
  readonly gamma!: Weight;

  constructor(channels: number, options: LayerOptions) {
    super(options);
    this.addWeight("gamma", {
      shape: [checkInteger(this.attempt, "projectionDim", channels, [1])],
      initializer: "ones",
    });
  }

  protected call(x: Tensor): Tensor {
    return x.mul(this.read(this.gamma));
  }
}

/** Inception-ResNet's shortcut plus a part of its residual. */
export class ScaledSum extends BaseLayer<Tensor[]> {
  readonly #scale: number;

  constructor(scale: number, options: LayerOptions) {
    super(options);
    this.#scale = checkNumber(this.attempt, "scale", scale, "of at least 0");
  }

  protected override accept([shortcut, residual]: Tensor[]): Tensor[] {
    return [this.floats(shortcut), this.floats(residual)];
  }

  protected call([shortcut, residual]: Tensor[]): Tensor {
    return shortcut!.add(residual!.mul(this.#scale));
  }
}
