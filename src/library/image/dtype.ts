import { checkDType } from "../../tensor/create.ts";
import { saturateCast } from "../array/mod.ts";
import { define, refuse } from "../define.ts";
import { integerRange } from "../integer_range.ts";
import { isFloat, isInteger, tensorOf } from "../operands.ts";
import type { DType, Input, NumericDType, Tensor } from "../types.ts";

/** The value of white. */
const fullScale = (dtype: DType): bigint => integerRange(dtype)[1];

export function converted(x: Tensor, to: DType, saturate = false): Tensor {
  const from = x.dtype;
  for (const dtype of [from, to])
    if (!isFloat(dtype) && !isInteger(dtype)) refuse(`an image holds integers or floats, not ${dtype}`);
  if (from === to) return x;
  if (isFloat(to)) return isFloat(from) ? x.cast(to) : x.cast(to).mul(1 / Number(fullScale(from)));
  const cast = (y: Tensor): Tensor => (saturate ? saturateCast(y, to as NumericDType) : y.cast(to));
  // The half lets 1 reach the top value, though the cast rounds down.
  if (isFloat(from)) return cast(x.mul(Number(fullScale(to)) + 0.5));
  const [before, after] = [fullScale(from) + 1n, fullScale(to) + 1n];
  return before > after ? cast(x.floorDiv(before / after)) : cast(x).mul(after / before);
}

/** Runs `f` on the image as floats, and gives the result the image's dtype. */
export function asFloats(x: Tensor, f: (floats: Tensor) => Tensor): Tensor {
  return converted(f(x.dtype === "float16" ? x : converted(x, "float32")), x.dtype, true);
}

/**
 * Changes an image's dtype and rescales it: white is 1 in floats, and the greatest value in integers.
 * `saturate` clips what is out of range.
 */
export const convertImageDtype: <To extends NumericDType>(
  image: Input,
  dtype: To,
  options?: { saturate?: boolean },
) => Tensor<To> = define<typeof convertImageDtype>(
  "image.convertImageDtype",
  ["saturate"],
  (image, dtype, { saturate } = {}) => converted(tensorOf(image), checkDType(dtype), saturate),
);
