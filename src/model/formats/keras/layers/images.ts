/** The image layers that are not quite those of `tf.nn`. */
import { DTYPES } from "../../../../../meta/dtypes.ts";
import { times } from "../../../../graph/sizes.ts";
import { saturateCast } from "../../../../library/array/casts.ts";
import { refuse } from "../../../../library/define.ts";
import * as nn from "../../../../nn/nn.ts";
import { raw } from "../../../../ops/raw.ts";
import type { Tensor } from "../../../../tensor/tensor.ts";
import type { Fields } from "../config/values.ts";
import { construct, type Kind, plain, single } from "./kind.ts";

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

/** Keras saves a factor `f` as `[-f, f]`, even where only sizes from 0 have a meaning. */
export function unsigned(config: Fields): Fields {
  const clipped = (factor: unknown) =>
    Array.isArray(factor) ? factor.map((end) => Math.max(end, 0)) : factor;
  const factors = ["factor", "x_factor", "y_factor"].map((key) => [key, clipped(config[key])]);
  return { ...config, ...Object.fromEntries(factors) };
}

/** Those that `tf.nn` lacks. They do nothing outside training, so a model that has one still runs. */
export const IDLE_AUGMENTATIONS: readonly string[] = `AugMix CutMix MixUp RandAugment RandomColorDegeneration
  RandomColorJitter RandomElasticTransform RandomErasing RandomGaussianBlur RandomGrayscale RandomHeight RandomInvert
  RandomPerspective RandomPosterization RandomSharpness RandomWidth Solarization`.split(/\s+/);

export const idleAugmentation: Kind = (spec, context) => {
  const adapter = plain(nn.Rescaling, { first: "scale", adjust: ({ dtype }) => ({ dtype, scale: 1 }) })(
    spec,
    context,
  );
  const remedy = `To train, write it in JS, and give it as { customLayers: { ${spec.className}: (config) => layer } }`;
  return {
    ...adapter,
    run: (call) =>
      call.training ? refuse(`it is built in only for inference. ${remedy}`) : adapter.run(call),
  };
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
