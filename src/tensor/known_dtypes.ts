/** The dtypes that only newer libraries have. An older one aborts on a code that it does not know. */
import { TensorFlowError } from "../../ffi/error.ts";
import type { DType } from "../../meta/dtypes.ts";
import { version } from "../context/build_info.ts";

/** The minor version of TensorFlow 2 from which each is taken. */
const SINCE: Partial<Record<DType, number>> = {
  int4: 16,
  uint4: 16,
  float8_e4m3fnuz: 20,
  float8_e4m3b11fnuz: 20,
  float8_e5m2fnuz: 20,
  int2: 20,
  uint2: 20,
};

export function checkDTypeIsKnown(dtype: DType): void {
  const since = SINCE[dtype];
  if (since === undefined || Number(version().split(".")[1]) >= since) return;
  throw new TensorFlowError(
    "UNIMPLEMENTED",
    `Cannot use ${dtype}: it needs libtensorflow 2.${since} or later, and this is ${version()}`,
  );
}
