/** The layers that take a list of tensors. */
import { dimsOf } from "../../../../graph/sizes.ts";
import * as nn from "../../../../nn/nn.ts";
import { raw } from "../../../../ops/raw.ts";
import type { Tensor } from "../../../../tensor/tensor.ts";
import type { LayerSpec } from "../config/spec.ts";
import { entryOf, type Fields } from "../config/values.ts";
import { promoted } from "../ops/promotion.ts";
import { bind } from "./arguments.ts";
import { construct, type Kind, type LayerClass } from "./kind.ts";
import { unsupported } from "./options.ts";

type Mask = Tensor | undefined;

export const merge =
  (Class: LayerClass, first?: string): Kind =>
  (spec, context) => {
    const layer = construct(Class, spec, context, { first });
    return {
      layer,
      run(call) {
        const given = [bind(call, ["inputs", "mask"]).inputs].flat() as Tensor[];
        const masks = given.map(call.maskOf);
        // The layer casts floats itself. An Average of integers is no integer.
        const isMixed = given.some(({ dtype }) => !dtype.includes("float"));
        const inputs = isMixed ? promoted(given, Class === nn.Average ? "float32" : undefined) : given;
        if (!masks.some(Boolean)) return { output: layer.forward(inputs) as Tensor };
        if (context.dialect !== "keras3")
          return { output: layer.forward(inputs) as Tensor, masks: [oldMask(spec, inputs, masks)] };
        const { output, mask } = layer.forwardMasked(inputs, { mask: masks });
        return { output: output as Tensor, masks: [mask] };
      },
    };
  };

const MODES: Record<string, LayerClass> = { sum: nn.Add, mul: nn.Multiply, ave: nn.Average, max: nn.Maximum };

/** The one layer that Keras 2.0 and 2.1 had for all of them. */
export const oldMerge: Kind = (spec, context) => {
  const { mode, concat_axis, dot_axes } = spec.config;
  const as = (kind: Kind, className: string, config: Fields) => kind({ ...spec, className, config }, context);
  if (mode === "concat") return as(merge(nn.Concatenate), "Concatenate", { axis: concat_axis });
  if (mode === "dot") return as(merge(nn.Dot, "axes"), "Dot", { axes: dot_axes });
  return as(merge(entryOf(MODES, mode) ?? unsupported("mode", mode)), "Merge", {});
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
