import { refuseStray } from "../../base/options.ts";
import { type Int, staticValues } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { Composite, type CompositeSpec, PARTS, registerComposite, SPEC } from "../../tensor/composite.ts";
import { jsonValues } from "../../tensor/operand.ts";
import { partialShapeOf } from "../../tensor/tensor.ts";
import type { ElementOf, Nested } from "../../tensor/values.ts";
import { refuse } from "../define.ts";
import { axisIn, tensorOf } from "../operands.ts";
import type { DType, IndexDType, Input, Size, Sizes, Tensor } from "../types.ts";
import { indexesOf } from "./checks.ts";
import { formatComposite, rowsText } from "./format.ts";
import { rowIdsOf, scalarOf, splitsOfLengths } from "./partitions.ts";
import { lengthsAlong, rowAt, sameCount } from "./ragged_access.ts";
import { boundsOf, padded, type ToTensorOptions } from "./ragged_dense.ts";
import {
  byRowIds,
  byUniformLength,
  cutIntoRows,
  type FromTensorOptions,
  rowsOfDense,
  rowsOfSparse,
} from "./ragged_from.ts";
import { flatValuesOf, gatherRows, mergeAxes, rankOf, rowCountOf, withFlat, withInner } from "./rows.ts";
import { running } from "./running.ts";
import { type SparseTensor, sparseOf } from "./sparse_tensor.ts";

/** What a ragged tensor cuts into rows: a tensor, JS values, or another ragged tensor. */
export type RaggedInput<D extends DType = DType> = Input<D> | RaggedTensor<D>;
/** The result of a function that may give either. */
export type MaybeRagged<D extends DType = DType> = Tensor<D> | RaggedTensor<D>;

const INTERNAL = Symbol();

/**
 * A tensor whose rows differ in length. It holds references of its own to the tensors that it is made from.
 * `values` and `rowSplits` belong to it, and are freed with it; what its methods return is the caller's.
 *
 * @example
 * ```ts
 * using x = tf.RaggedTensor.fromRowSplits([1, 2, 3], [0, 2, 2, 3]);
 * x.toArray(); // [[1, 2], [], [3]]
 * ```
 */
export class RaggedTensor<D extends DType = DType> extends Composite<D> {
  /** All the rows, end to end. It is ragged too where more than one axis is. */
  readonly values: MaybeRagged<D>;
  /** Row `i` is the values from `rowSplits[i]` up to `rowSplits[i + 1]`. */
  readonly rowSplits: Tensor<IndexDType>;
  /** The length that every row is known to have, or -1. */
  readonly #rowLength: number;

  static {
    registerComposite("ragged", ({ shape }: CompositeSpec, [values, ...splits]) => {
      const wrap = (inner: MaybeRagged, outer: Tensor, i: number) =>
        new RaggedTensor(INTERNAL, inner, outer, shape?.[i + 1] ?? -1);
      return splits.reduceRight(wrap, values!) as RaggedTensor;
    });
  }

  /** @internal */
  constructor(key: symbol, values: MaybeRagged<D>, rowSplits: Tensor, rowLength: number) {
    super();
    if (key !== INTERNAL)
      refuse("Cannot construct a RaggedTensor: call tf.ragged.constant or tf.RaggedTensor.fromRowSplits");
    this.values = values;
    this.rowSplits = rowSplits as Tensor<IndexDType>;
    this.#rowLength = rowLength;
  }

  /** Cuts `values` at `rowSplits`, which rise from 0 to the number of values. */
  static fromRowSplits<D extends DType = "float32">(
    values: RaggedInput<D>,
    rowSplits: Sizes,
    ...extra: []
  ): RaggedTensor<D> {
    refuseStray("run RaggedTensor.fromRowSplits", [values, rowSplits], extra);
    return partitioned("fromRowSplits", values, () => indexesOf(rowSplits, "rowSplits", 1));
  }

  /** Cuts `values` into rows of these lengths. */
  static fromRowLengths<D extends DType = "float32">(
    values: RaggedInput<D>,
    rowLengths: Sizes,
    ...extra: []
  ): RaggedTensor<D> {
    refuseStray("run RaggedTensor.fromRowLengths", [values, rowLengths], extra);
    return partitioned("fromRowLengths", values, () =>
      splitsOfLengths(indexesOf(rowLengths, "rowLengths", 1)),
    );
  }

  /** Cuts `values` where each row starts. */
  static fromRowStarts<D extends DType = "float32">(
    values: RaggedInput<D>,
    rowStarts: Sizes,
    ...extra: []
  ): RaggedTensor<D> {
    refuseStray("run RaggedTensor.fromRowStarts", [values, rowStarts], extra);
    return partitioned("fromRowStarts", values, (count) => {
      const starts = indexesOf(rowStarts, "rowStarts", 1);
      return raw.ConcatV2([starts, [scalarOf(count, starts.dtype)]], 0);
    });
  }

  /** Cuts `values` where each row ends. */
  static fromRowLimits<D extends DType = "float32">(
    values: RaggedInput<D>,
    rowLimits: Sizes,
    ...extra: []
  ): RaggedTensor<D> {
    refuseStray("run RaggedTensor.fromRowLimits", [values, rowLimits], extra);
    return partitioned("fromRowLimits", values, () =>
      raw.ConcatV2([[0], indexesOf(rowLimits, "rowLimits", 1)], 0),
    );
  }

  /** Puts each value in the row that `valueRowids` names. They must be sorted. `nrows` adds empty rows. */
  static fromValueRowids<D extends DType = "float32">(
    values: RaggedInput<D>,
    valueRowids: Sizes,
    options: { nrows?: Size } = {},
  ): RaggedTensor<D> {
    const body = () => byRowIds(values, valueRowids, options.nrows);
    return running("tf.RaggedTensor.fromValueRowids", body, options, ["nrows"]);
  }

  /** Cuts `values` into rows of one length, which shows in the shape. Rows of length 0 need `nrows`. */
  static fromUniformRowLength<D extends DType = "float32">(
    values: RaggedInput<D>,
    uniformRowLength: Size,
    options: { nrows?: Size } = {},
  ): RaggedTensor<D> {
    const body = () => byUniformLength(values, uniformRowLength, options.nrows);
    return running("tf.RaggedTensor.fromUniformRowLength", body, options, ["nrows"]);
  }

  /** Cuts `flatValues` once for each list of splits. The outermost comes first. */
  static fromNestedRowSplits<D extends DType = "float32">(
    flatValues: Input<D>,
    nestedRowSplits: readonly Sizes[],
    ...extra: []
  ): RaggedTensor<D> {
    refuseStray("run RaggedTensor.fromNestedRowSplits", [flatValues, nestedRowSplits], extra);
    return running("tf.RaggedTensor.fromNestedRowSplits", () =>
      nestedRowSplits.reduceRight<RaggedInput>(
        (x, splits) => RaggedTensor.fromRowSplits(x, splits),
        tensorOf(flatValues),
      ),
    );
  }

  /** Cuts `flatValues` once for each list of lengths. The outermost comes first. */
  static fromNestedRowLengths<D extends DType = "float32">(
    flatValues: Input<D>,
    nestedRowLengths: readonly Sizes[],
    ...extra: []
  ): RaggedTensor<D> {
    refuseStray("run RaggedTensor.fromNestedRowLengths", [flatValues, nestedRowLengths], extra);
    return running("tf.RaggedTensor.fromNestedRowLengths", () =>
      nestedRowLengths.reduceRight<RaggedInput>(
        (x, lengths) => RaggedTensor.fromRowLengths(x, lengths),
        tensorOf(flatValues),
      ),
    );
  }

  /**
   * The rows of a dense tensor: whole, cut to `lengths`, or without the `padding` at their ends. With a
   * `raggedRank` over 1, those apply to the innermost ragged axis.
   */
  static fromTensor<D extends DType = "float32">(
    tensor: Input<D>,
    options: FromTensorOptions<D> = {},
  ): RaggedTensor<D> {
    const known = ["lengths", "padding", "raggedRank", "rowSplitsDtype"];
    return running("tf.RaggedTensor.fromTensor", () => rowsOfDense(tensor, options), options, known);
  }

  /** The stored elements of each row of a sparse matrix. They must be in order, and at the rows' starts. */
  static fromSparse<D extends DType>(sparse: SparseTensor<D>, ...extra: []): RaggedTensor<D> {
    refuseStray("run RaggedTensor.fromSparse", [sparse], extra);
    return running("tf.RaggedTensor.fromSparse", () => rowsOfSparse(sparse));
  }

  get dtype(): D {
    return this.values.dtype;
  }

  /** The number of axes that have row splits. */
  get raggedRank(): number {
    return this.nestedRowSplits.length;
  }

  /** The innermost values, which are dense. They belong to this tensor. */
  get flatValues(): Tensor<D> {
    return flatValuesOf(this.values) as Tensor<D>;
  }

  /** The row splits of each ragged axis, the outermost first. They belong to this tensor. */
  get nestedRowSplits(): Tensor<IndexDType>[] {
    return [this.rowSplits, ...(this.values instanceof RaggedTensor ? this.values.nestedRowSplits : [])];
  }

  get [PARTS](): Tensor[] {
    return [this.flatValues, ...this.nestedRowSplits];
  }

  get [SPEC](): CompositeSpec {
    const { dtype, values, raggedRank, rowSplits } = this;
    const inner = values instanceof RaggedTensor ? values[SPEC].shape : partialShapeOf(values);
    const rows = Math.max((partialShapeOf(rowSplits)?.[0] ?? 0) - 1, -1);
    const shape = inner && [rows, this.#rowLength, ...inner.slice(1)];
    return { kind: "ragged", dtype, shape, raggedRank, rowSplitsDtype: rowSplits.dtype };
  }

  /** The number of rows, as a scalar tensor. */
  nrows(): Tensor<IndexDType> {
    return running("RaggedTensor.nrows", () => scalarOf(rowCountOf(this), this.rowSplits.dtype));
  }

  /** The length of each row. For an `axis` past 1 the lengths are ragged themselves. */
  rowLengths(): Tensor<IndexDType>;
  rowLengths(options: { axis?: number }): MaybeRagged<IndexDType>;
  rowLengths(options: { axis?: number } = {}): MaybeRagged {
    const axis = () => (options.axis === undefined ? 1 : axisIn(options.axis, rankOf(this)));
    const body = () => lengthsAlong(this, axis(), this.rowSplits.dtype);
    return running("RaggedTensor.rowLengths", body, options, ["axis"]);
  }

  /** Where each row starts among the values. */
  rowStarts(): Tensor<IndexDType> {
    return this.rowSplits.slice(":-1");
  }

  /** Where each row ends among the values. */
  rowLimits(): Tensor<IndexDType> {
    return this.rowSplits.slice("1:");
  }

  /** The row of each value. */
  valueRowids(): Tensor<IndexDType> {
    return running("RaggedTensor.valueRowids", () => rowIdsOf(this.rowSplits));
  }

  /** The smallest dense shape that holds it, or that shape's size along `axis`. */
  boundingShape(options: { axis?: Size | Sizes } = {}): Tensor<IndexDType> {
    const body = () =>
      options.axis == null ? boundsOf(this) : raw.GatherV2(boundsOf(this), options.axis, 0);
    return running("RaggedTensor.boundingShape", body, options, ["axis"]);
  }

  /** One row. A negative index counts from the end. */
  row(index: Size, ...extra: []): MaybeRagged<D> {
    refuseStray("run RaggedTensor.row", [index], extra);
    return running("RaggedTensor.row", () => rowAt(this, index));
  }

  /** The rows at these indices, in their order. */
  gather(indices: Sizes, ...extra: []): RaggedTensor<D> {
    refuseStray("run RaggedTensor.gather", [indices], extra);
    return running("RaggedTensor.gather", () => gatherRows(this, indexesOf(indices, "indices", 1)));
  }

  /** The same rows, cut from other values. */
  withValues<E extends DType = "float32">(values: RaggedInput<E>, ...extra: []): RaggedTensor<E> {
    refuseStray("run RaggedTensor.withValues", [values], extra);
    return running("RaggedTensor.withValues", () => withInner(this, sameCount(this.values, values)));
  }

  /** The same nesting around other innermost values: the way to apply any elementwise function. */
  withFlatValues<E extends DType = "float32">(values: RaggedInput<E>, ...extra: []): RaggedTensor<E> {
    refuseStray("run RaggedTensor.withFlatValues", [values], extra);
    return running("RaggedTensor.withFlatValues", () => withFlat(this, sameCount(this.flatValues, values)));
  }

  /** Joins the axes from `outerAxis` to `innerAxis` into one. */
  mergeDims(outerAxis: number, innerAxis: number, ...extra: []): MaybeRagged<D> {
    refuseStray("run RaggedTensor.mergeDims", [outerAxis, innerAxis], extra);
    return running("RaggedTensor.mergeDims", () => {
      const [outer, inner] = [outerAxis, innerAxis].map((axis) => axisIn(axis, rankOf(this)));
      if (outer! > inner!) refuse(`axis ${outerAxis} comes after axis ${innerAxis}`);
      return mergeAxes(this, outer!, inner!);
    });
  }

  /** The dense tensor, with short rows padded. `shape` pads or cuts each axis whose size is not `null`. */
  toTensor(options: ToTensorOptions<D> = {}): Tensor<D> {
    return running("RaggedTensor.toTensor", () => padded(this, options), options, ["defaultValue", "shape"]);
  }

  /** The sparse tensor with the same elements. */
  toSparse(): SparseTensor<D> {
    return running("RaggedTensor.toSparse", () =>
      sparseOf(raw.RaggedTensorToSparse(this.nestedRowSplits, this.flatValues), this[SPEC].shape),
    );
  }

  /** The rows as nested arrays. */
  toArray(): Nested<ElementOf<D>>[][] {
    const values = this.values.toArray() as Nested<ElementOf<D>>[];
    const splits = staticValues(this.rowSplits)!;
    return splits.slice(1).map((end, i) => values.slice(splits[i], end));
  }

  /** The rows as nested arrays, with numbers for bigints. */
  toJSON(): unknown[][] {
    return jsonValues(this.toArray()) as unknown[][];
  }

  /** Its dtype, its shape and its rows, with the middle of many left out. */
  override toString(): string {
    return formatComposite("RaggedTensor", this, () => `\n${rowsText(this, ",\n ")}`);
  }
}

function partitioned<T>(name: string, values: unknown, splitsFor: (count: Int) => Tensor): T {
  return running(`tf.RaggedTensor.${name}`, () => cutIntoRows(values, splitsFor));
}
