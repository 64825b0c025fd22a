/** TensorFlow.js's five dtypes and its flat arrays, to and from tensors. */
import type { BackendValues, DataType } from "@tensorflow/tfjs-core";
import { cannot } from "../../ffi/error.ts";
import { checkPartialShape } from "../../meta/attrs.ts";
import { DTYPES, type DType } from "../../meta/dtypes.ts";
import { castTo } from "../ops/cast.ts";
import { tensorFromData } from "../tensor/create.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { elementCount } from "../tensor/values.ts";

/** A new tensor, which no `tidy` owns. */
export function upload(values: BackendValues, shape: readonly number[], dtype: DataType): Tensor {
  checkPartialShape(shape, (problem) => {
    throw cannot("create a tensor", `its shape ${problem}`);
  });
  const length = elementCount(shape) * (dtype === "complex64" ? 2 : 1);
  if (values.length !== length)
    throw cannot("create a tensor", `${dtype} [${shape.join(", ")}] does not fit ${values.length} values`);
  if (dtype === "string") {
    const content = Array.from(values as Uint8Array[], (bytes) => bytes ?? new Uint8Array());
    return tensorFromData({ dtype, shape, content });
  }
  const { buffer, byteOffset, byteLength } = typed(values as Float32Array, dtype);
  return tensorFromData({ dtype, shape, content: new Uint8Array(buffer, byteOffset, byteLength) });
}

function typed(values: ArrayLike<number>, dtype: DataType): ArrayBufferView {
  // TensorFlow's kernels take any other byte for a bool as undefined behaviour.
  if (dtype === "bool") return new Uint8Array(values).map((byte) => byte && 1);
  const Elements = dtype === "int32" ? Int32Array : Float32Array;
  return values instanceof Elements ? values : new Elements(values);
}

export function download(tensor: Tensor): BackendValues {
  return tensor.dtype === "string" ? tensor.byteStrings() : (tensor.data() as BackendValues);
}

/** The nearest dtype that TensorFlow.js has. */
export function nearestDType(dtype: DType): DataType | undefined {
  if (dtype === "string" || dtype === "bool") return dtype;
  const { kind } = DTYPES[dtype];
  if (kind === "opaque") return undefined;
  return kind === "float" ? "float32" : kind === "complex" ? "complex64" : "int32";
}

/** `x` itself, or a cast to the nearest dtype that TensorFlow.js has. */
export function narrowed(x: Tensor): Tensor {
  if (x.dtype === "float32") return x;
  const dtype = nearestDType(x.dtype);
  if (!dtype) throw cannot("give a tensor to TensorFlow.js", `it has no dtype like ${x.dtype}`);
  return castTo(x, dtype);
}
