import { invalid, TensorFlowError } from "../../ffi/error.ts";
import { host } from "../../ffi/symbols/tensor.ts";
import { DTYPES, type DType } from "../../meta/dtypes.ts";
import { LIMITS } from "../../meta/limits.ts";
import type { PartialShape, TensorData } from "../../meta/op_def.ts";
import { showShape } from "../../meta/show.ts";
import type { Backing, SymbolicBacking } from "./backing.ts";
import { EagerValue } from "./eager_value.ts";
import { decodeData, decodeElements, nest } from "./elements.ts";
import { inContext } from "./flatten.ts";
import { formatTensor } from "./format.ts";
import { readHost } from "./host.ts";
import { AS_TENSOR, Operand } from "./operand.ts";
import { viewBytes, viewOf } from "./shared_memory.ts";
import { noteUnknownSize, publicShape } from "./unknown_sizes.ts";
import { type ArrayResult, type DataResult, elementCount, type ItemResult, type Typed } from "./values.ts";

const INSPECT: unique symbol = Symbol.for("nodejs.util.inspect.custom");

let readBacking: (tensor: Tensor) => Backing;

/**
 * An immutable array of one dtype: a value in eager code, and a node's output in a graph or a trace.
 * Make one with `tf.tensor`, and free it with `dispose`, `using` or `tf.tidy`.
 *
 * @example
 * ```ts
 * using x = tf.tensor([[1, 2], [3, 4]]);
 * x.matMul(x).toArray(); // [[7, 10], [15, 22]]
 * ```
 */
export class Tensor<D extends DType = DType> extends Operand<D> implements Disposable {
  readonly dtype: D;
  readonly #backing: Backing;

  static {
    readBacking = (tensor) => tensor.#backing;
  }

  /** @internal */
  constructor(dtype: D, backing: Backing) {
    super();
    if (typeof backing?.share !== "function")
      throw invalid("Cannot construct a Tensor: call tf.tensor(value) instead");
    this.dtype = dtype;
    this.#backing = backing;
  }

  /** The size of each axis, with -1 for one that is unknown while tracing: `dim` gives that. Throws on an unknown rank. */
  get shape(): readonly number[] {
    const shape = this.#backing.partialShape();
    if (shape) return publicShape(shape);
    throw new TensorFlowError(
      "FAILED_PRECONDITION",
      `Cannot read the shape of ${this.name}: its rank is unknown. Check \`rank\` first, or use tf.ops.Shape`,
    );
  }

  /** The number of dimensions, or `null` where it is unknown while tracing. */
  get rank(): number | null {
    const shape = this.#backing.partialShape();
    if (!shape) noteUnknownSize();
    return shape?.length ?? null;
  }

  /** The number of elements, or -1 where it is unknown while tracing. */
  get size(): number {
    const shape = this.#backing.partialShape();
    if (shape && !shape.includes(-1)) return elementCount(shape);
    noteUnknownSize();
    return -1;
  }

  /** The device that holds it, or that its node asks for. */
  get device(): string {
    return this.#backing.device();
  }

  /** Its name in its graph, such as "dense/MatMul:0". An eager tensor has none. */
  get name(): string | undefined {
    return (this.#backing as Partial<SymbolicBacking>).name;
  }

  get disposed(): boolean {
    return this.#backing.disposed;
  }

  /**
   * The elements as nested arrays, or the element of a scalar. Strings are decoded as UTF-8. The checker does not
   * know the rank, so the result passes for any depth, and is of numbers where the dtype is not known either.
   */
  toArray<T, E extends DType = DType>(this: Typed<E>): ArrayResult<T, E>;
  toArray(): unknown {
    eagerValueOf(this, "read");
    if (elementCount(this.shape.filter(Boolean)) > LIMITS.arrayElements) {
      throw new TensorFlowError(
        "RESOURCE_EXHAUSTED",
        `Cannot read ${showShape(this.shape)} into arrays: the most is ${LIMITS.arrayElements} elements. Use data()`,
      );
    }
    return nest(decodeElements(dataOf(this).content, this.dtype), this.shape);
  }

  /** The only element. Where the checker does not know the dtype it is a number, unless you say: `item<string>()`. */
  item<T, E extends DType = DType>(this: Typed<E>): ItemResult<T, E>;
  item(): unknown {
    eagerValueOf(this, "read");
    if (this.size !== 1) {
      throw invalid(
        `Cannot read the only element: shape ${showShape(this.shape)} has ${this.size}. Use toArray()`,
      );
    }
    return decodeElements(dataOf(this).content, this.dtype)[0];
  }

  /** A flat copy of the elements. Narrow floats are widened to float32, and complex parts are interleaved. */
  data<T, E extends DType = DType>(this: Typed<E>): DataResult<T, E>;
  data(): unknown {
    return decodeData(this.bytes(), this.dtype);
  }

  /**
   * The elements with no copy, flat. Do not write to the array or transfer its buffer. It stays valid after
   * `dispose`: the memory is freed once the array has been collected too.
   *
   * @example
   * ```ts
   * tf.tensor([1, 2, 3]).view()[2]; // 3
   * ```
   */
  view<T, E extends DType = DType>(this: Typed<E>): DataResult<T, E>;
  view(): unknown {
    const value = eagerValueOf(this, "view");
    try {
      const bytes = viewBytes(this.dtype, this.shape);
      return viewOf(value.resolve(), { dtype: this.dtype, bytes, owner: value }).data;
    } catch (error) {
      throw inContext(error, "view a tensor");
    }
  }

  /** A copy of the elements' raw little-endian bytes. */
  bytes(): Uint8Array {
    if (this.dtype === "string")
      throw invalid("Cannot read a string tensor as one array: use byteStrings() or toArray()");
    return dataOf(this).content as Uint8Array;
  }

  /** A flat copy of a string tensor's elements, undecoded. */
  byteStrings(): Uint8Array[] {
    if (this.dtype !== "string")
      throw invalid(`Cannot read strings: the tensor is ${this.dtype}. Use bytes() or data()`);
    return dataOf(this).content as Uint8Array[];
  }

  /** Gives up this reference. Doing so again is harmless. */
  dispose(): void {
    this.#backing.dispose();
  }

  [Symbol.dispose](): void {
    this.#backing.dispose();
  }

  /** Its dtype, its shape and its elements, with the middle of a large one left out. */
  override toString(): string {
    return formatTensor("Tensor", this.dtype, this.#backing);
  }

  [INSPECT](): string {
    return this.toString();
  }

  [AS_TENSOR](): Tensor {
    return retain(this);
  }
}

export function backingOf(tensor: Tensor): Backing {
  return readBacking(tensor);
}

export function partialShapeOf(tensor: Tensor): PartialShape {
  return readBacking(tensor).partialShape();
}

export function isEager(tensor: Tensor): boolean {
  return readBacking(tensor) instanceof EagerValue;
}

/** The value behind a tensor. `attempt` says, in the error for a symbolic one, what it was needed for. */
export function eagerValueOf(tensor: Tensor, attempt: string): EagerValue {
  const backing = readBacking(tensor);
  if (backing instanceof EagerValue) return backing;
  throw (backing as SymbolicBacking).noValue(attempt);
}

/** Another reference to a tensor's value, which no `tidy` owns. */
export function retain<D extends DType>(tensor: Tensor<D>): Tensor<D> {
  return new Tensor(tensor.dtype, readBacking(tensor).share());
}

/** A copy of a tensor's contents. */
export function dataOf(tensor: Tensor): TensorData {
  const value = eagerValueOf(tensor, "read");
  const { dtype } = tensor;
  const shape = value.partialShape();
  if (DTYPES[dtype].kind === "opaque") {
    throw invalid(`Cannot read a ${dtype} tensor: it is an opaque handle. Pass it to the ops that take one`);
  }
  const count = elementCount(shape);
  if (count * DTYPES[dtype].size > LIMITS.tensorBytes) {
    throw new TensorFlowError(
      "RESOURCE_EXHAUSTED",
      `Cannot read ${dtype} ${showShape(shape)}: the most at once is ${LIMITS.tensorBytes} bytes. Read it in slices`,
    );
  }
  const resolved = value.resolve();
  try {
    return { dtype, shape, content: readHost(resolved, dtype, 0, count) };
  } finally {
    host.TF_DeleteTensor(resolved);
  }
}
