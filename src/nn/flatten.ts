import { invalid } from "../../ffi/error.ts";
import type { DType } from "../../meta/dtypes.ts";
import { raw } from "../ops/raw.ts";
import type { Input } from "../ops/types.ts";
import { asTensor } from "../tensor/convert.ts";
import { tidy } from "../tensor/scope.ts";
import { partialShapeOf, type Tensor } from "../tensor/tensor.ts";
import { elementCount } from "../tensor/values.ts";
import { checkForward, type ForwardOptions } from "./layer.ts";
import { Module } from "./module.ts";
import { shapeFrom, sizeAt } from "./shapes.ts";

/** Joins all axes but the first: from [batch, ...] to [batch, features]. */
export class Flatten extends Module {
  forward<D extends DType = "float32">(x: Input<D>, options: ForwardOptions = {}): Tensor<D> {
    checkForward("Flatten", options);
    return tidy(() => {
      const input = asTensor(x, "run Flatten");
      if (input.rank === 0)
        throw invalid("Cannot run Flatten: its input has shape [], and must be [batch, ...]");
      const rest = partialShapeOf(input)?.slice(1) ?? [-1];
      const features = rest.includes(-1) ? raw.Shape(input).slice("1:").prod() : elementCount(rest);
      const batch = typeof features === "number" && features > 0 ? -1 : sizeAt(input, 0);
      return raw.Reshape(input, shapeFrom([batch, features]));
    }) as Tensor<D>;
  }
}
