import { checkPartialShape } from "../../meta/attrs.ts";
import type { DType } from "../../meta/dtypes.ts";
import { callSync, checkOptions, refuseAsync } from "../base/options.ts";
import { checkDType, tensorOfHost } from "./create.ts";
import { inContext, ValueError } from "./flatten.ts";
import { allocateHost } from "./host.ts";
import { adopt } from "./scope.ts";
import { viewBytes, viewOf } from "./shared_memory.ts";
import type { Tensor } from "./tensor.ts";
import type { DataOf } from "./values.ts";

const ATTEMPT = "allocate a tensor";

/**
 * Makes a tensor with no copy: `fill` writes straight into TensorFlow's memory. It must set every element,
 * as they start out undefined, and must not keep or transfer the array, which is detached afterwards.
 *
 * @example
 * ```ts
 * tf.allocate({ dtype: "float32", shape: [2, 2] }, (data) => data.fill(7)).toArray(); // [[7, 7], [7, 7]]
 * ```
 */
export function allocate<D extends DType>(
  type: { dtype: D; shape: readonly number[] },
  fill: (data: DataOf<D>) => unknown,
): Tensor<D> {
  checkOptions(ATTEMPT, type, ["dtype", "shape"]);
  refuseAsync("allocate", fill);
  try {
    const refuse = (problem: string): never => {
      throw new ValueError(`the shape ${problem}`);
    };
    const dtype = checkDType(type.dtype);
    const shape = checkPartialShape(type.shape, refuse);
    if (!shape || shape.includes(-1)) return refuse("must be fully known");
    const bytes = viewBytes(dtype, shape);
    const { data, keeper } = viewOf(allocateHost(dtype, shape), { dtype, bytes });
    using _ = keeper;
    try {
      callSync("allocate", () => fill(data as DataOf<D>));
      // TensorFlow's kernels take any other byte for a bool as undefined behaviour.
      if (dtype === "bool") for (let i = 0; i < data.length; i++) data[i] &&= 1;
      return adopt(tensorOfHost(keeper.pointer)) as Tensor<D>;
    } finally {
      (data.buffer as ArrayBuffer).transfer(0);
    }
  } catch (error) {
    throw inContext(error, ATTEMPT);
  }
}
