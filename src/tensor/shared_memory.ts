/** Typed arrays over TensorFlow's own memory. */
import { Handle, type Kind } from "../../ffi/handle.ts";
import { native, type Pointer } from "../../ffi/runtime/native.ts";
import { host } from "../../ffi/symbols/tensor.ts";
import { DTYPES, type DType } from "../../meta/dtypes.ts";
import { LIMITS } from "../../meta/limits.ts";
import { showShape } from "../../meta/show.ts";
import { decodeData } from "./elements.ts";
import { ValueError } from "./flatten.ts";
import { elementCount, type TypedArray } from "./values.ts";

const HOST_TENSOR: Kind = { name: "view", free: (pointer) => host.TF_DeleteTensor(pointer) };

/** A handle is reachable for as long as its buffer is, and is reclaimed after it. */
const keepers = new WeakMap<ArrayBufferLike, Handle>();

/** The size of a view of these elements. Throws a `ValueError` if no typed array can show them as they are. */
export function viewBytes(dtype: DType, shape: readonly number[]): number {
  const { kind, size } = DTYPES[dtype];
  if (size === 0 || (kind === "float" && size < 4) || /int[24]$/.test(dtype)) {
    throw new ValueError(`no typed array here holds ${dtype} as TensorFlow stores it`);
  }
  const bytes = elementCount(shape) * size;
  if (bytes <= LIMITS.tensorBytes) return bytes;
  throw new ValueError(`${dtype} ${showShape(shape)} is over ${LIMITS.tensorBytes} bytes`);
}

/**
 * Takes over a `TF_Tensor`, and shows its elements. The `keeper` lives until the array is collected. It
 * keeps the `owner` alive too, which is what counts the memory.
 */
export function viewOf(
  tensor: Pointer,
  { dtype, bytes, owner }: { dtype: DType; bytes: number; owner?: Handle },
): { data: TypedArray; keeper: Handle } {
  const keeper = Handle.own(tensor, HOST_TENSOR, { parent: owner });
  const data = decodeData(
    bytes === 0 ? new Uint8Array() : native.view(host.TF_TensorData(tensor), bytes),
    dtype,
  );
  keepers.set(data.buffer, keeper);
  return { data, keeper };
}
