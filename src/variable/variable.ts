import { cannot, invalid, restate, TensorFlowError } from "../../ffi/error.ts";
import { checkPartialShape } from "../../meta/attrs.ts";
import { DTYPES, type DType } from "../../meta/dtypes.ts";
import type { PartialShape } from "../../meta/op_def.ts";
import { show, showShape } from "../../meta/show.ts";
import { checkOptions, refuseStray } from "../base/options.ts";
import { currentBuilder } from "../graph/builder.ts";
import { raw } from "../ops/raw.ts";
import { sliceArguments } from "../ops/slice.ts";
import { eagerly } from "../ops/state.ts";
import type { Input, Shape } from "../ops/types.ts";
import type { HandleContents } from "../tensor/backing.ts";
import { asTensor, compatibleShapes } from "../tensor/convert.ts";
import { formatTensor } from "../tensor/format.ts";
import { AS_TENSOR, Operand } from "../tensor/operand.ts";
import { outsideTidy, tidy } from "../tensor/scope.ts";
import { backingOf, eagerValueOf, partialShapeOf, retain, type Tensor } from "../tensor/tensor.ts";
import {
  type ArrayResult,
  type DataResult,
  elementCount,
  type ItemResult,
  type Typed,
} from "../tensor/values.ts";
import { checkRows } from "./rows.ts";

const INSPECT: unique symbol = Symbol.for("nodejs.util.inspect.custom");

/** The options of a new Variable. */
export interface VariableOptions<D extends DType = DType> {
  /** A label. Two variables with one name are still two variables. */
  name?: string;
  /** The dtype to give JS values. */
  dtype?: D;
  /** Whether tapes watch it unasked, and optimizers train it. By default, if it is a float or complex. */
  trainable?: boolean;
  /** A looser shape than the initial value's, for a variable that changes size. */
  shape?: Shape;
}

const owners = new WeakMap<HandleContents, Variable>();

/**
 * A tensor that can be changed in place, and that ops take wherever they take a tensor. No `tidy` frees it.
 *
 * @example
 * ```ts
 * using v = new tf.Variable([1, 2]);
 * v.assignAdd([10, 10]);
 * v.mul(2).toArray(); // [22, 24]
 * ```
 */
export class Variable<D extends DType = DType> extends Operand<D> implements Disposable {
  readonly dtype: D;
  readonly name: string;
  readonly #handle: Tensor<"resource">;
  readonly #contents: HandleContents & { trainable: boolean };

  /** The initial value is copied, and is computed at once even inside a compiled function. */
  constructor(initial: Input<D> | (() => Input<D>), options: VariableOptions<D> = {}, ...extra: []) {
    super();
    refuseStray("create a Variable", [initial, options], extra);
    const attempt = "create a Variable";
    checkOptions(attempt, options, ["name", "dtype", "trainable", "shape"]);
    using value = tidy(() => {
      const given = asTensor(typeof initial === "function" ? initial() : initial, attempt, options.dtype);
      return currentBuilder()?.initialValue(given) ?? given;
    });
    const { dtype } = value;
    const { kind, size } = DTYPES[dtype];
    const refuse = (problem: string): never => {
      throw invalid(`Cannot ${attempt}: ${problem}`);
    };
    if ((options.dtype ?? dtype) !== dtype)
      refuse(`its value is ${dtype}, not ${options.dtype}. Cast the value`);
    if (typeof (options.name ?? "") !== "string")
      refuse(`its name must be a string, not ${show(options.name)}`);
    if (typeof (options.trainable ?? true) !== "boolean")
      refuse(`trainable must be true or false, not ${show(options.trainable)}`);
    const shape =
      options.shape === undefined
        ? value.shape
        : checkPartialShape(options.shape, (problem) => refuse(`its shape ${problem}`));
    if (!compatibleShapes(shape, value.shape))
      refuse(`its value has shape ${showShape(value.shape)}, not ${showShape(shape)}`);

    this.dtype = dtype as D;
    this.name = options.name ?? "Variable";
    this.#contents = {
      dtype,
      shape,
      trainable: options.trainable ?? (kind === "float" || kind === "complex"),
    };
    this.#handle = eagerly(() => outsideTidy(() => raw.VarHandleOp({ dtype, shape }))) as Tensor<"resource">;
    eagerly(() => raw.AssignVariableOp(this.#handle, value));
    const backing = eagerValueOf(this.#handle, attempt);
    backing.contents = this.#contents;
    backing.allocation.resize(value.size * size);
    owners.set(this.#contents, this);
  }

  /** The resource tensor that ops such as `ResourceApplyAdam` take. It belongs to the Variable. */
  get handle(): Tensor<"resource"> {
    if (!this.#handle.disposed) return this.#handle;
    throw new TensorFlowError(
      "FAILED_PRECONDITION",
      `Cannot use the Variable ${show(this.name)}: it has been disposed`,
    );
  }

  /** Set it to false to freeze the variable. A compiled function keeps what it was traced with. */
  get trainable(): boolean {
    return this.#contents.trainable;
  }

  set trainable(trainable: boolean) {
    this.#contents.trainable = trainable;
  }

  /** With -1 for a size that may change. */
  get shape(): readonly number[] {
    if (this.#contents.shape) return this.#contents.shape;
    throw new TensorFlowError(
      "FAILED_PRECONDITION",
      `Cannot read the shape of ${show(this.name)}: its rank may change. Use read().shape`,
    );
  }

  /** The number of axes, or `null` where that is not fixed. */
  get rank(): number | null {
    return this.#contents.shape?.length ?? null;
  }

  /** The number of elements, or -1 where it may change. */
  get size(): number {
    const { shape } = this.#contents;
    return !shape || shape.includes(-1) ? -1 : elementCount(shape);
  }

  /** Whether `dispose` has been called. */
  get disposed(): boolean {
    return this.#handle.disposed;
  }

  /** The value as it is now. Later assignments do not change it. */
  read(): Tensor<D> {
    return raw.ReadVariableOp(this.handle, { dtype: this.dtype }) as Tensor<D>;
  }

  /** Reads some rows and not the rest. Its gradient is sparse. `gather` on axis 0 does the same. */
  sparseRead(indices: Input, ...extra: []): Tensor<D> {
    refuseStray("read rows", [indices], extra);
    return raw.ResourceGather(this.handle, indices, { dtype: this.dtype }) as Tensor<D>;
  }

  /** Replaces its value. */
  assign(value: Input<D>, ...extra: []): this {
    refuseStray("run assign", [value], extra);
    return this.#update("assign to", raw.AssignVariableOp, value);
  }

  /** Adds to its value, in place. */
  assignAdd(value: Input<D>, ...extra: []): this {
    refuseStray("run assignAdd", [value], extra);
    return this.#update("add to", raw.AssignAddVariableOp, value);
  }

  /** Subtracts from its value, in place. */
  assignSub(value: Input<D>, ...extra: []): this {
    refuseStray("run assignSub", [value], extra);
    return this.#update("subtract from", raw.AssignSubVariableOp, value);
  }

  /**
   * Replaces the part that `slice(spec)` reads. The value is broadcast to its shape.
   *
   * @example
   * ```ts
   * using v = new tf.Variable([[1, 2], [3, 4]]);
   * v.assignSlice(":, 1", 0).toArray(); // [[1, 0], [3, 0]]
   * ```
   */
  assignSlice(spec: string, value: Input<D>, ...extra: []): this {
    refuseStray("run assignSlice", [spec, value], extra);
    const attempt = `assign to a slice of the Variable ${show(this.name)}`;
    const { handle } = this;
    try {
      tidy(() => {
        const { bounds, masks } = sliceArguments(this, spec);
        const given = asTensor(value, attempt, this.dtype);
        if (given.dtype !== this.dtype)
          throw cannot(attempt, `it is ${this.dtype}, and the value is ${given.dtype}`);
        raw.ResourceStridedSliceAssign(handle, ...bounds, given, masks);
      });
    } catch (error) {
      throw restate(error, attempt);
    }
    return this;
  }

  /** Sets row `indices[i]` to `updates[i]`. */
  scatterUpdate(indices: Input, updates: Input<D>, ...extra: []): this {
    refuseStray("run scatterUpdate", [indices, updates], extra);
    return this.#scatter(raw.ResourceScatterUpdate, indices, updates);
  }

  /** Adds `updates[i]` to row `indices[i]`, as often as the row is named. */
  scatterAdd(indices: Input, updates: Input<D>, ...extra: []): this {
    refuseStray("run scatterAdd", [indices, updates], extra);
    return this.#scatter(raw.ResourceScatterAdd, indices, updates);
  }

  /** Subtracts `updates` from the rows at `indices`. */
  scatterSub(indices: Input, updates: Input<D>, ...extra: []): this {
    refuseStray("run scatterSub", [indices, updates], extra);
    return this.#scatter(raw.ResourceScatterSub, indices, updates);
  }

  /** As `Tensor.toArray`, of the value now. */
  toArray<T, E extends DType = DType>(this: Typed<E>): ArrayResult<T, E>;
  toArray(): unknown {
    using value = this.read();
    return value.toArray();
  }

  /** As `Tensor.item`, of the value now. */
  item<T, E extends DType = DType>(this: Typed<E>): ItemResult<T, E>;
  item(): unknown {
    using value = this.read();
    return value.item();
  }

  /** As `Tensor.data`, of the value now. */
  data<T, E extends DType = DType>(this: Typed<E>): DataResult<T, E>;
  data(): unknown {
    using value = this.read();
    return value.data();
  }

  /** Compiled functions and tapes that use it keep their own references. */
  dispose(): void {
    this.#handle.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  override toString(): string {
    const title = `Variable ${show(this.name)}`;
    if (this.disposed) return `${title} (disposed)`;
    using value = eagerly(() => this.read());
    return formatTensor(title, this.dtype, backingOf(value));
  }

  [INSPECT](): string {
    return this.toString();
  }

  [AS_TENSOR](wantsResource: boolean): Tensor {
    return wantsResource ? retain(this.handle) : outsideTidy(() => this.read());
  }

  #update(verb: string, op: (...args: unknown[]) => unknown, given: unknown): this {
    const attempt = `${verb} the Variable ${show(this.name)}`;
    using value = asTensor(given, attempt, this.dtype);
    const [own, its]: PartialShape[] = [this.#contents.shape, partialShapeOf(value)];
    if (value.dtype !== this.dtype || !compatibleShapes(own!, its!)) {
      throw invalid(
        `Cannot ${attempt}: it is ${this.dtype} ${showShape(own!)}, and the value is ${value.dtype} ${showShape(its!)}`,
      );
    }
    // A size that is unknown while tracing is checked as the function runs.
    using checked = own && (!its || its.includes(-1)) ? raw.EnsureShape(value, { shape: own }) : undefined;
    op(this.handle, checked ?? value);
    return this;
  }

  #scatter(op: (...args: unknown[]) => unknown, indices: unknown, updates: unknown): this {
    const attempt = `scatter into the Variable ${show(this.name)}`;
    using rows = asTensor(indices, attempt, "int64");
    if (!currentBuilder()) checkRows(this, rows, attempt);
    op(this.handle, rows, updates, { dtype: this.dtype });
    return this;
  }

  static {
    Object.defineProperty(Variable.prototype, "gather", {
      value(this: Variable, indices: Input, ...rest: unknown[]): Tensor {
        const readsRows = rest.length <= 1 && (rest[0] ?? 0) === 0;
        return readsRows
          ? this.sparseRead(indices)
          : Reflect.apply(Operand.prototype.gather, this, [indices, ...rest]);
      },
    });
  }
}

/** The Variable whose handle this is, in eager code or captured by a trace. */
export function variableOf(handle: Tensor): Variable | undefined {
  const contents = handle.dtype === "resource" && backingOf(handle).contents;
  return contents ? owners.get(contents) : undefined;
}
