/** The layers that take a list of tensors. */
import { dimsOf } from "../../../../graph/sizes.ts";
import { raw } from "../../../../ops/raw.ts";
import type { Tensor } from "../../../../tensor/tensor.ts";
import type { LayerSpec } from "../config/spec.ts";
import { bind } from "./arguments.ts";
import { construct, type Kind, type LayerClass } from "./kind.ts";

type Mask = Tensor | undefined;

export const merge =
  (Class: LayerClass, first?: string): Kind =>
  (spec, context) => {
    const layer = construct(Class, spec, context, { first });
    return {
      layer,
      run(call) {
        const inputs = [bind(call, ["inputs", "mask"]).inputs].flat() as Tensor[];
        const masks = inputs.map(call.maskOf);
        if (!masks.some(Boolean)) return { output: layer.forward(inputs) as Tensor };
        if (context.dialect !== "keras3")
          return { output: layer.forward(inputs) as Tensor, masks: [oldMask(spec, inputs, masks)] };
        const { output, mask } = layer.forwardMasked(inputs, { mask: masks });
        return { output: output as Tensor, masks: [mask] };
      },
    };
  };

/** Before Keras 3, a step is kept where all inputs keep it, and masks change no values. */
function oldMask({ className, config }: LayerSpec, inputs: Tensor[], masks: Mask[]): Mask {
  if (className === "Dot") return undefined;
  const rank = inputs[0]!.rank!;
  const axis = className === "Concatenate" ? (Number(config.axis ?? -1) + rank) % rank : rank - 1;
  if (axis === rank - 1)
    return masks.filter((mask) => mask !== undefined).reduce((a, b) => raw.LogicalAnd(a, b));
  return raw.ConcatV2(
    masks.map((mask, i) => mask ?? raw.Fill(dimsOf(inputs[i]!).slice(0, -1), true)),
    axis,
  );
}
