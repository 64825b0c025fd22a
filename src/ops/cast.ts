import type { DType } from "../../meta/dtypes.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { raw } from "./raw.ts";

/** `x` itself if it has the dtype already, so call it where a `tidy` frees the result. */
export function castTo(x: Tensor, dtype: DType): Tensor {
  return x.dtype === dtype ? x : raw.Cast(x, { DstT: dtype });
}
