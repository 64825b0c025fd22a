/** oneDNN's graph pass can abort as it merges a `Pad` into a fused convolution. It leaves a `PadV2` alone. */
import { constant, ONE_DNN_DTYPES, type Workaround } from "./workaround.ts";

/** A `PadV2` stands in for each `Pad` that might reach a convolution. */
export const pad: Workaround = (_, inputs, emitter) => {
  const { dtype } = inputs[0]!;
  if (!ONE_DNN_DTYPES.includes(dtype) || ![4, 5, undefined].includes(emitter.shapeOf(inputs[0]!)?.length))
    return undefined;
  return ["PadV2", [...inputs, constant(emitter, 0, dtype)]];
};
