/** The image layers whose results depend on who saved them. */
import { DTYPES } from "../../../../../meta/dtypes.ts";
import { times } from "../../../../graph/sizes.ts";
import { saturateCast } from "../../../../library/array/casts.ts";
import * as nn from "../../../../nn/nn.ts";
import { raw } from "../../../../ops/raw.ts";
import type { Tensor } from "../../../../tensor/tensor.ts";
import { construct, type Kind, single } from "./kind.ts";

/** For inference, Keras 3 leaves an image whole, and Keras 2 resizes its largest window of the right proportions. */
export const randomCrop: Kind = (spec, context) => {
  const first = "height width";
  const cropping = single(construct(nn.RandomCrop, spec, context, { first }));
  if (context.dialect === "keras3")
    return {
      ...cropping,
      run: (call) => (call.training ? cropping.run(call) : { output: call.args[0] as Tensor }),
    };
  const also = { cropToAspectRatio: true };
  const fitting = single(
    construct(nn.Resizing, spec, context, { first, also, adjust: ({ seed, ...rest }) => rest }),
  );
  return { ...cropping, run: (call) => (call.training ? cropping : fitting).run(call) };
};

/** Keras 3 gives an image back in its own dtype, so it rounds the pixels of one of integers. */
export const resizing: Kind = (spec, context) => {
  const adapter = single(construct(nn.Resizing, spec, context, { first: "height width" }));
  if (context.dialect !== "keras3") return adapter;
  return {
    ...adapter,
    run(call) {
      const { dtype } = call.args[0] as Tensor;
      const result = adapter.run(call);
      if (DTYPES[dtype].kind !== "int") return result;
      return { output: saturateCast(raw.Round(result.output as Tensor), dtype as "uint8") };
    },
  };
};

/** TensorFlow.js puts a pixel at its corner, and Keras at its centre. */
export const upSampling2D: Kind = (spec, context) => {
  const adapter = single(construct(nn.UpSampling2D, spec, context));
  const { interpolation, size, data_format } = spec.config;
  if (context.dialect !== "tfjs" || interpolation !== "bilinear") return adapter;
  const isFirst = data_format === "channels_first";
  return {
    ...adapter,
    run({ args: [given] }) {
      const x = isFirst ? raw.Transpose(given as Tensor, [0, 2, 3, 1]) : (given as Tensor);
      const y = raw.ResizeBilinear(
        x,
        (size as number[]).map((factor, i) => times(x.dim(i + 1), factor)),
      );
      return { output: isFirst ? raw.Transpose(y, [0, 3, 1, 2]) : y };
    },
  };
};
