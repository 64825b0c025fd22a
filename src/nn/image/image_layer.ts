import { checkInteger } from "../../base/options.ts";
import type { Input } from "../../ops/types.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { LayerInputs } from "../base/types.ts";
import { GridLayer } from "../spatial/grid.ts";

/** A layer that takes one image or a batch, of any kind of number, and gives floats. */
export abstract class ImageLayer extends GridLayer {
  protected override accept(x: Input): Tensor {
    const images = this.numbers(x);
    return this.floats(images, this.layout().slice(images.rank === 3 ? 1 : 0));
  }

  protected override call(x: Tensor, options: LayerInputs): Tensor {
    return x.rank === 3 ? super.call(x.expandDims(0), options).squeeze(0) : super.call(x, options);
  }
}

export function checkSize(attempt: string, height: unknown, width: unknown): [number, number] {
  return [checkInteger(attempt, "height", height, [1]), checkInteger(attempt, "width", width, [1])];
}
