/** Ragged tensors from nested JS arrays. */
import { LIMITS } from "../../../meta/limits.ts";
import { show, showShape } from "../../../meta/show.ts";
import { constant as denseConstant } from "../../graph/constants.ts";
import { holdsOperand } from "../../tensor/operand.ts";
import { dtypeOfArray, isTypedArray, type NaturalDType, type TensorLike } from "../../tensor/values.ts";
import type { MaybeRagged, RaggedTensor } from "../composite/ragged_tensor.ts";
import { maybeRaggedOf, raggedOf } from "../composite/rows.ts";
import { define, refuse } from "../define.ts";
import { oneOf, tensorOf } from "../operands.ts";
import type { DType, IndexDType } from "../types.ts";

/** The options of `ragged.constant`. */
export interface RaggedConstantOptions<D extends DType = DType> {
  dtype?: D | null;
  /** How many axes are ragged. By default, all but the first and those of `innerShape`. */
  raggedRank?: number | null;
  /** The shape of each innermost value. */
  innerShape?: readonly number[] | null;
  rowSplitsDtype?: IndexDType;
}

type Rows = readonly (readonly unknown[] | ArrayBufferView)[];

interface Constant {
  <D extends DType>(values: Rows, options: RaggedConstantOptions<D> & { dtype: D }): RaggedTensor<D>;
  <V extends Rows & TensorLike>(
    values: V,
    options?: RaggedConstantOptions<never>,
  ): RaggedTensor<NaturalDType<V>>;
  (values: TensorLike, options?: RaggedConstantOptions): MaybeRagged;
}

/**
 * A ragged tensor of nested arrays. With no ragged axis, as for a flat array, the result is dense.
 *
 * @example
 * ```ts
 * tf.ragged.constant([["a"], ["b", "c"]]).shape; // [2, -1]
 * ```
 */
export const constant: Constant = define(
  "ragged.constant",
  ["dtype", "raggedRank", "innerShape", "rowSplitsDtype"],
  (values: unknown, options: RaggedConstantOptions = {}) => fromArrays(values, options),
);

/** An argument as a new reference. Arrays whose rows differ in length are ragged. */
export function raggedArgument(value: unknown, dtype?: DType): MaybeRagged {
  const isNested = Array.isArray(value) && Array.isArray(value[0]) && !holdsOperand(value);
  const isJagged =
    isNested && levelsOf(value, dtype).some((rows) => rows.some((row) => row.length !== rows[0]!.length));
  return isJagged ? fromArrays(value, { dtype }) : maybeRaggedOf(value, dtype);
}

/** The arrays at each depth, starting with `[value]`. */
function levelsOf(value: unknown, dtype: DType | null | undefined): ArrayLike<unknown>[][] {
  const isRow = (item: unknown) =>
    Array.isArray(item) || (isTypedArray(item) && !(dtype === "string" && item instanceof Uint8Array));
  const levels: ArrayLike<unknown>[][] = [];
  for (let items = [value]; items.some(isRow); items = itemsOf(levels.at(-1)!)) {
    const stray = items.findIndex((item) => !isRow(item));
    if (stray >= 0)
      refuse(`all values must be nested equally deep, but ${show(items[stray])} stands beside an array`);
    if (levels.push(items as ArrayLike<unknown>[]) > LIMITS.rank)
      refuse(`the arrays are nested more than ${LIMITS.rank} deep, or hold themselves`);
  }
  return levels;
}

function itemsOf(rows: readonly ArrayLike<unknown>[]): unknown[] {
  if (rows.reduce((count, row) => count + row.length, 0) > LIMITS.arrayElements)
    refuse(
      `it has over ${LIMITS.arrayElements} elements. Pass a typed array to tf.RaggedTensor.fromRowSplits`,
    );
  return rows.flatMap((row) => Array.from(row));
}

function fromArrays(value: unknown, options: RaggedConstantOptions): MaybeRagged {
  const { innerShape, rowSplitsDtype = "int64" } = options;
  oneOf("rowSplitsDtype", rowSplitsDtype, ["int32", "int64"]);
  const levels = levelsOf(value, options.dtype);
  const elements = levels.length > 0 ? itemsOf(levels.at(-1)!) : [value];
  const raggedRank =
    options.raggedRank ??
    Math.max(0, levels.length - 1 - (elements.length > 0 ? (innerShape?.length ?? 0) : 0));
  if (
    !Number.isInteger(raggedRank) ||
    raggedRank < 0 ||
    raggedRank > LIMITS.rank ||
    (raggedRank > 0 && raggedRank >= levels.length && elements.length > 0)
  )
    refuse(`raggedRank cannot be ${show(raggedRank)} for arrays nested ${levels.length} deep`);
  const sample = levels.at(-1)?.[0];
  const dtype = options.dtype ?? (isTypedArray(sample) ? dtypeOfArray(sample) : undefined);
  if (raggedRank === 0) return denseConstant(value as TensorLike, { dtype, shape: innerShape ?? undefined });

  const innerLevels = levels.slice(raggedRank + 1);
  const found = innerLevels.map((rows) => rows[0]!.length);
  if (innerLevels.some((rows, axis) => rows.some((row) => row.length !== found[axis])))
    refuse(`the axes after the ${raggedRank} ragged ones must each have one size`);
  if (innerShape && elements.length > 0 && String(innerShape) !== String(found))
    refuse(`innerShape is ${showShape(innerShape)}, but the values have shape ${showShape(found)}`);
  const splits = Array.from({ length: raggedRank }, (_, level) => splitsOf(levels[level + 1] ?? []));
  const flat = denseConstant(elements as TensorLike, {
    dtype,
    shape: [splits.at(-1)!.at(-1)!, ...(innerShape ?? found)],
  });
  return splits.reduceRight<MaybeRagged>(
    (inner, own) => raggedOf(inner, tensorOf(own, rowSplitsDtype)),
    flat,
  );
}

function splitsOf(rows: readonly ArrayLike<unknown>[]): number[] {
  const splits = [0];
  for (const row of rows) splits.push(splits.at(-1)! + row.length);
  return splits;
}
