/** Values on their way into and out of a run. */
import { invalid } from "../../../ffi/error.ts";
import { writeBytes } from "../../../ffi/memory.ts";
import type { Pointer } from "../../../ffi/runtime/native.ts";
import { native } from "../../../ffi/runtime/native.ts";
import { sessions } from "../../../ffi/symbols/session.ts";
import { host } from "../../../ffi/symbols/tensor.ts";
import { DTYPES, type DType } from "../../../meta/dtypes.ts";
import type { PartialShape, TensorData } from "../../../meta/op_def.ts";
import { showShape } from "../../../meta/show.ts";
import { toData } from "../../tensor/create.ts";
import { inContext } from "../../tensor/flatten.ts";
import { allocateHost, hostFromData, readHost } from "../../tensor/host.ts";
import { AS_TENSOR, Operand } from "../../tensor/operand.ts";
import { eagerValueOf, Tensor } from "../../tensor/tensor.ts";
import { elementCount, type TensorLike } from "../../tensor/values.ts";

/** What can be fed: a Tensor, a Variable, or JS values, which take the dtype of what they feed. */
export type FeedValue = Operand | TensorLike;

/** An output in a graph that is fed or fetched. */
export interface RunTensor {
  /** Such as "x:0". */
  readonly name: string;
  readonly dtype: DType;
  readonly shape: PartialShape;
}

/** A value as a `TF_Tensor`, for the caller to delete. `TF_SessionRun` would not check its shape. */
export function feedTensor(port: RunTensor, value: unknown): Pointer {
  if (value instanceof Tensor) {
    const eager = eagerValueOf(value, "feed");
    if (value.dtype !== port.dtype)
      throw invalid(
        `Cannot feed ${port.name}: it is ${port.dtype}, and the value is ${value.dtype}. Cast the value`,
      );
    checkShape(port, eager.partialShape());
    return eager.resolve();
  }
  if (value instanceof Operand) {
    using read = value[AS_TENSOR](false);
    return feedTensor(port, read);
  }
  try {
    const data = isDataOf(port, value) ? value : toData(value, { dtype: port.dtype });
    checkShape(port, data.shape);
    return hostFromData(data);
  } catch (error) {
    throw inContext(error, `feed ${port.name}`);
  }
}

/** Whether a model has already converted the value. Its size is checked, as C would write past a short buffer. */
function isDataOf({ dtype }: RunTensor, value: unknown): value is TensorData {
  const data = value as Partial<TensorData> | null | undefined;
  if (data?.dtype !== dtype || !data.shape) return false;
  return data.content?.length === elementCount(data.shape) * (DTYPES[dtype].size || 1);
}

function checkShape({ name, shape }: RunTensor, given: readonly number[]): void {
  if (!shape) return;
  let fits = shape.length === given.length;
  for (let axis = 0; fits && axis < shape.length; axis++)
    fits = shape[axis]! < 0 || shape[axis] === given[axis];
  if (fits) return;
  throw invalid(
    `Cannot feed ${name}: it has shape ${showShape(shape)}, and the value has ${showShape(given)}`,
  );
}

/** Whether anything else refers to a `TF_Tensor`'s memory. */
export function isShared(tensor: Pointer): boolean {
  // An empty tensor may have no buffer to ask about.
  return host.TF_TensorElementCount(tensor) > 0 && !sessions.TF_TensorMaybeMove(tensor);
}

/** A copy of a `TF_Tensor`, for the caller to delete. */
export function copyHost(tensor: Pointer, dtype: DType): Pointer {
  const count = host.TF_TensorElementCount(tensor);
  const shape = Array.from({ length: host.TF_NumDims(tensor) }, (_, axis) => host.TF_Dim(tensor, axis));
  if (dtype === "string" || count === 0)
    return hostFromData({ dtype, shape, content: readHost(tensor, dtype, 0, count) });
  const copy = allocateHost(dtype, shape);
  writeBytes(host.TF_TensorData(copy), native.view(host.TF_TensorData(tensor), count * DTYPES[dtype].size));
  return copy;
}
