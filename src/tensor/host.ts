/**
 * `TF_Tensor`: elements in host memory, on their way into or out of TensorFlow. An empty one may
 * have no buffer, and then `TF_TensorData` crashes.
 */
import { TensorFlowError } from "../../ffi/error.ts";
import { int64Array, readBytes, writeBytes } from "../../ffi/memory.ts";
import { native, type Pointer } from "../../ffi/runtime/native.ts";
import { checked } from "../../ffi/status.ts";
import { eager } from "../../ffi/symbols/eager.ts";
import { host } from "../../ffi/symbols/tensor.ts";
import { DTYPES, type DType } from "../../meta/dtypes.ts";
import type { TensorData } from "../../meta/op_def.ts";
import { showShape } from "../../meta/show.ts";
import { context } from "../context/context.ts";
import { checkDTypeIsKnown } from "./known_dtypes.ts";
import { readStrings, TSTRING_BYTES, writeStrings } from "./tstring.ts";
import { elementCount } from "./values.ts";

/** A new host tensor, for the caller to fill and delete. The shape must have been checked. */
export function allocateHost(dtype: DType, shape: readonly number[]): Pointer {
  checkDTypeIsKnown(dtype);
  const { code, size } = DTYPES[dtype];
  const count = elementCount(shape);
  const dims = int64Array(shape);
  // The buffer of TF_AllocateTensor is untyped, so it would never free the strings that it holds.
  const tensor =
    dtype === "string"
      ? checked("create a tensor", (status) =>
          eager.TFE_AllocateHostTensor(context(), code, dims, shape.length, status),
        )
      : host.TF_AllocateTensor(code, dims, shape.length, count * size);
  if (tensor && (count === 0 || host.TF_TensorData(tensor))) return tensor;
  if (tensor) host.TF_DeleteTensor(tensor);
  throw new TensorFlowError(
    "RESOURCE_EXHAUSTED",
    `Cannot create a tensor: no memory for ${dtype} ${showShape(shape)}`,
  );
}

/** A new host tensor with a copy of the data, for the caller to delete. */
export function hostFromData({ dtype, shape, content }: TensorData): Pointer {
  const tensor = allocateHost(dtype, shape);
  if (content.length === 0) return tensor;
  if (content instanceof Uint8Array) writeBytes(host.TF_TensorData(tensor), content);
  else writeStrings(host.TF_TensorData(tensor), content);
  return tensor;
}

/** Copies out `count` elements from `start` on. */
export function readHost(tensor: Pointer, dtype: DType, start: number, count: number): TensorData["content"] {
  if (count === 0) return dtype === "string" ? [] : new Uint8Array();
  const size = DTYPES[dtype].size || TSTRING_BYTES;
  const data = host.TF_TensorData(tensor);
  const from = start === 0 ? data : native.offset(data, start * size);
  return dtype === "string" ? readStrings(from, count) : readBytes(from, count * size);
}
