/** How the layers that make ids give them out: as they are, or as vectors with a place for each id. */
import { invalid } from "../../../ffi/error.ts";
import { DTYPES, type DType } from "../../../meta/dtypes.ts";
import { checkChoice, checkFlag } from "../../base/options.ts";
import { dimsOf, type Int, product, vector } from "../../graph/sizes.ts";
import type { RaggedTensor } from "../../library/composite/ragged_tensor.ts";
import { flatValuesOf, isRagged, rankOf, rowCountOf, withFlat } from "../../library/composite/rows.ts";
import { SparseTensor, withShape } from "../../library/composite/sparse_tensor.ts";
import { refuse } from "../../library/define.ts";
import { axesOf, knownRank } from "../../library/operands.ts";
import { raggedArgument } from "../../library/ragged/constant.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { checkDType } from "../../tensor/create.ts";
import type { Tensor } from "../../tensor/tensor.ts";

/**
 * "int" gives ids, and "one_hot" a vector for each id. The others give one vector for each example: whether it
 * has each id, how often, or how often times the id's inverse document frequency.
 */
export type OutputMode = "int" | "one_hot" | "multi_hot" | "count" | "tf_idf";

/** How a layer gives its ids. */
export interface EncodingOptions<Mode extends OutputMode = OutputMode> {
  outputMode?: Mode;
  /** Whether vectors come as a SparseTensor. By default, false. */
  sparse?: boolean;
  /** That of the output. By default int64 for ids, and float32 for vectors. */
  dtype?: DType;
}

export type Encoding = Required<EncodingOptions>;
export type AnyTensor = Tensor | RaggedTensor | SparseTensor;

/** The first of `modes` is the default. */
export function encodingOf(
  attempt: string,
  options: EncodingOptions,
  modes: readonly OutputMode[],
): Encoding {
  const outputMode = checkChoice(attempt, "outputMode", options.outputMode ?? modes[0], modes);
  const sparse = checkFlag(attempt, "sparse", options.sparse ?? false);
  if (sparse && outputMode === "int")
    throw invalid(`Cannot ${attempt}: only vectors can be sparse, and its outputMode is "int"`);
  const dtype = checkDType(options.dtype ?? (outputMode === "int" ? "int64" : "float32"));
  const kinds = outputMode === "tf_idf" ? ["float"] : ["int", "float"];
  if (!kinds.includes(DTYPES[dtype].kind))
    throw invalid(`Cannot ${attempt}: its output cannot be ${dtype} with the outputMode "${outputMode}"`);
  return { outputMode, sparse, dtype };
}

/** An argument as a new reference. Nested arrays of different lengths become ragged. */
export function featuresOf(given: unknown, dtype?: DType): AnyTensor {
  return given instanceof SparseTensor ? given.withValues(given.values) : raggedArgument(given, dtype);
}

/** The elements that `x` stores. */
export const valuesOf = (x: AnyTensor): Tensor => (x instanceof SparseTensor ? x.values : flatValuesOf(x));

export function mapValues(x: AnyTensor, f: (values: Tensor) => Tensor): AnyTensor {
  const values = raw.Identity(f(valuesOf(x)));
  return x instanceof SparseTensor ? x.withValues(values) : withFlat(x, values);
}

/** The elements of a batch in one vector, each with the number of its example. */
interface Examples {
  readonly values: Tensor;
  readonly owners: Tensor;
  /** How the examples are arranged. */
  readonly shape: Int[];
}

/** A vector is one example. Else an example lies along axis 1, as in Keras. */
export function examplesOf(x: AnyTensor): Examples {
  const rank = x instanceof SparseTensor ? (x.rank ?? 2) : rankOf(x);
  if (!(x instanceof SparseTensor || isRagged(x))) {
    const rows = rank > 2 ? x.transpose([0, ...axesOf(rank).slice(2), 1]) : x;
    const shape = dimsOf(rows).slice(0, -1);
    const count = product(vector(...shape));
    const owners = raw.BroadcastTo(raw.Range(0, count, 1).expandDims(1), [count, rank ? rows.dim(-1) : 1]);
    return { values: rows.reshape([-1]), owners: castTo(owners.reshape([-1]), "int64"), shape };
  }
  if (rank > 2) refuse(`a ragged or sparse batch must have two axes, not ${rank}`);
  if (isRagged(x))
    return { values: valuesOf(x), owners: castTo(x.valueRowids(), "int64"), shape: [rowCountOf(x)] };
  const first = x.indices.slice(":, 0");
  if (rank === 1) return { values: x.values, owners: raw.ZerosLike(first), shape: [] };
  return { values: x.values, owners: first, shape: [castTo(x.denseShape.slice("0"), "int32")] };
}

interface Target extends Encoding {
  /** The length of a vector. An id that has no place in it is left out. */
  readonly depth: number;
  /** What each id counts for, if not 1. It is arranged as the ids are. */
  readonly weights?: AnyTensor;
}

/** Call it inside a `tidy`, with ids of int64. */
export function encode(ids: AnyTensor, target: Target): AnyTensor {
  const { outputMode, dtype, sparse } = target;
  if (outputMode === "int") return mapValues(ids, (values) => castTo(values, dtype));
  if (outputMode !== "one_hot") return tally(examplesOf(ids), target);
  if (ids instanceof SparseTensor || (isRagged(ids) && sparse))
    refuse(`"one_hot" takes dense ids, or ragged ones where the output is not sparse`);
  const flat = flatValuesOf(ids);
  const each = knownRank(flat) > 1 && flat.shape.at(-1) === 1 ? flat.squeeze(-1) : flat;
  const values = each.reshape([-1]);
  const owners = castTo(raw.Range(0, values.dim(0), 1), "int64");
  const vectors = tally({ values, owners, shape: dimsOf(each) }, target);
  return vectors instanceof SparseTensor ? vectors : withFlat(ids, vectors);
}

/** Adds up the ids of each example. */
function tally({ values, owners, shape }: Examples, target: Target): Tensor | SparseTensor {
  const { outputMode, depth, dtype, sparse, weights } = target;
  const kept = raw.Where(values.greaterEqual(0).logicalAnd(values.less(depth))).reshape([-1]);
  const places = owners.mul(depth).add(values).gather(kept);
  // Half-precision floats and small integers cannot count far.
  const working = dtype === "float64" || dtype === "int64" ? dtype : "float32";
  const amounts = weights
    ? castTo(examplesOf(weights).values.gather(kept), working)
    : raw.Fill(raw.Shape(places), 1, { T: working });
  const finish = (sums: Tensor): Tensor => castTo(outputMode === "multi_hot" ? sums.minimum(1) : sums, dtype);
  const sizes = raw.Pack([...shape, depth], { T: "int32" });
  const denseShape = castTo(sizes, "int64");
  if (!sparse) {
    const sums = raw.UnsortedSegmentSum(amounts, places, denseShape.prod());
    const known = shape.map((size) => (typeof size === "number" ? size : -1));
    return withShape(raw.Reshape(finish(sums), sizes), [...known, depth]);
  }
  const order = places.argSort();
  const [distinct, slots] = raw.Unique(places.gather(order));
  const sums = raw.UnsortedSegmentSum(amounts.gather(order), slots, distinct.dim(0));
  const strides = raw.Cumprod(denseShape, 0, { exclusive: true, reverse: true });
  // UnravelIndex would refuse a batch with no ids.
  const indices = distinct.expandDims(1).floorDiv(strides).mod(denseShape);
  return new SparseTensor(indices, finish(sums), denseShape);
}
