/** A `TFE_TensorHandle`, and the count of the memory that such handles hold. */
import { TensorFlowError } from "../../ffi/error.ts";
import { Allocation, Handle, type Kind } from "../../ffi/handle.ts";
import { native, type Pointer } from "../../ffi/runtime/native.ts";
import { status, takeFailure } from "../../ffi/status.ts";
import { eager } from "../../ffi/symbols/eager.ts";
import { host } from "../../ffi/symbols/tensor.ts";
import { DTYPES, type DType } from "../../meta/dtypes.ts";
import { checkAwaited } from "../context/async_execution.ts";
import { addToBacklog, drainBacklog } from "../context/backlog.ts";
import { type Backing, type HandleContents, nextTensorId } from "./backing.ts";
import { measureStrings } from "./tstring.ts";

const tally = { count: 0, bytes: 0 };
const free = (pointer: Pointer): void => eager.TFE_DeleteTensorHandle(pointer);

/** The program's tensors. */
export const TENSOR: Kind = { name: "Tensor", free, tally };
/** The library's own constants, which `memory` leaves out. */
export const CACHED_TENSOR: Kind = { name: "Tensor", free, tally: undefined };

export class EagerValue extends Handle implements Backing {
  readonly id: number;
  contents: HandleContents | undefined;
  #shape: readonly number[] | undefined;

  constructor(allocation: Allocation, id: number = nextTensorId(), shape?: readonly number[]) {
    super(allocation);
    this.id = id;
    this.#shape = shape;
  }

  /** Takes ownership of a handle whose value is ready. */
  static ready(pointer: Pointer, dtype: DType, kind: Kind = TENSOR): EagerValue {
    return new EagerValue(new Allocation(pointer, kind, measure(pointer, dtype)));
  }

  /** Takes ownership of a handle whose op may still be queued. To ask its size now would wait for it. */
  static pending(pointer: Pointer, dtype: DType): EagerValue {
    const allocation = new Allocation(pointer, TENSOR);
    allocation.retain();
    addToBacklog(() => {
      const bytes = measure(pointer, dtype);
      allocation.resize(bytes);
      allocation.release();
      return bytes;
    });
    return new EagerValue(allocation);
  }

  partialShape(): readonly number[] {
    const { pointer } = this;
    if (this.#shape) return this.#shape;
    const rank = eager.TFE_TensorHandleNumDims(pointer, status());
    checkAwaited("read a tensor's shape");
    const shape: number[] = [];
    for (let axis = 0; axis < rank; axis++) shape.push(eager.TFE_TensorHandleDim(pointer, axis, status()));
    this.#shape = Object.freeze(shape);
    return shape;
  }

  device(): string {
    const name = eager.TFE_TensorHandleBackingDeviceName(this.pointer, status());
    checkAwaited("read a tensor's device");
    return native.readCString(name);
  }

  override share(): EagerValue {
    const other = new EagerValue(this.allocation, this.id, this.#shape);
    other.contents = this.contents;
    return other;
  }

  /** The value as a `TF_Tensor`, for the caller to delete. On a CPU it shares the memory. */
  resolve(): Pointer {
    const tensor = eager.TFE_TensorHandleResolve(this.pointer, status());
    checkAwaited("read a tensor");
    return tensor;
  }

  protected override disposedError(): TensorFlowError {
    return disposedTensorError();
  }
}

export function disposedTensorError(): TensorFlowError {
  return new TensorFlowError(
    "FAILED_PRECONDITION",
    "Cannot use this Tensor: it has been disposed. To use one after tidy, return it or pass it to tf.keep",
  );
}

/** The bytes behind a handle. A failed op's output has none. */
function measure(pointer: Pointer, dtype: DType): number {
  const count = eager.TFE_TensorHandleNumElements(pointer, status());
  if (count <= 0 && (takeFailure() || count === 0)) return 0;
  if (dtype !== "string") return count * DTYPES[dtype].size;
  const tensor = eager.TFE_TensorHandleResolve(pointer, status());
  if (takeFailure()) return 0;
  const bytes = measureStrings(host.TF_TensorData(tensor), count);
  host.TF_DeleteTensor(tensor);
  return bytes;
}

/** What `memory` reports. */
export interface MemoryInfo {
  /** Values that are alive. A Variable is one. */
  readonly tensors: number;
  /** The size of their elements. A buffer that two of them share counts twice. */
  readonly bytes: number;
}

/**
 * Counts the tensors that have not been freed.
 *
 * @example
 * ```ts
 * using x = tf.tensor([1, 2, 3]);
 * tf.memory(); // { tensors: 1, bytes: 12 }
 * ```
 */
export function memory(): MemoryInfo {
  drainBacklog();
  return { tensors: tally.count, bytes: tally.bytes };
}
