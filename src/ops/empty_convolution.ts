/** oneDNN gives a convolution with no elements its input's shape and values. Eagerly, that is put right. */
import { tensorFromData } from "../tensor/create.ts";
import { partialShapeOf, type Tensor } from "../tensor/tensor.ts";
import type { Call } from "./plan.ts";

export const CONVOLUTIONS: ReadonlySet<string> = new Set(["Conv2D", "Conv3D", "DepthwiseConv2dNative"]);

/** `result` itself, unless it should have no elements. It is then disposed. */
export function mendEmpty({ def, attrs }: Call, inputs: readonly Tensor[], result: Tensor): Tensor {
  const [input, filter] = [partialShapeOf(inputs[0]!)!, partialShapeOf(inputs[1]!)!];
  const { strides, dilations, explicit_paddings: pads = [] } = attrs as Record<string, number[]>;
  const isChannelsFirst = (attrs.data_format as string).startsWith("NC");
  const shape = input.map((size, axis) => {
    if (axis === 0) return size;
    if (axis === (isChannelsFirst ? 1 : input.length - 1))
      return filter.at(-1)! * (def.name === "DepthwiseConv2dNative" ? size : 1);
    const window = (filter[axis - (isChannelsFirst ? 2 : 1)]! - 1) * dilations![axis]! + 1;
    const padding = attrs.padding === "SAME" ? window - 1 : (pads[2 * axis] ?? 0) + (pads[2 * axis + 1] ?? 0);
    return Math.max(0, Math.floor((size + padding - window) / strides![axis]!) + 1);
  });
  if (!shape.includes(0)) return result;
  result.dispose();
  return tensorFromData({ dtype: result.dtype, shape, content: new Uint8Array() });
}
