/** Converts and checks what a layer is called with. Call these inside a `tidy`. */
import { invalid } from "../../../ffi/error.ts";
import { DTYPES, type DType } from "../../../meta/dtypes.ts";
import { showShape } from "../../../meta/show.ts";
import type { RaggedTensor } from "../../library/composite/ragged_tensor.ts";
import { raw } from "../../ops/raw.ts";
import type { Input } from "../../ops/types.ts";
import { asTensor, compatibleShapes } from "../../tensor/convert.ts";
import { partialShapeOf, type Tensor } from "../../tensor/tensor.ts";

interface Expected {
  /** A string names a size that is free, and a leading "..." stands for any number of them. */
  shape: readonly (number | string)[];
  dtype?: DType;
  name?: string;
}

/** A layer's input as a tensor of the expected type. */
export function checkInput(layer: string, given: Input, expected: Expected): Tensor {
  const { shape, dtype = "float32", name = "input" } = expected;
  const x = asTensor(given, `run ${layer}`, dtype);
  if (x.dtype !== dtype)
    throw invalid(`Cannot run ${layer}: its ${name} is ${x.dtype}, not ${dtype}. Cast it`);
  if (shape.length === 1 && shape[0] === "...") return x;
  const actual = partialShapeOf(x);
  const wanted = shape.map((size) => (typeof size === "number" ? size : -1));
  if (shape[0] === "...") {
    if (!actual) return x;
    wanted.splice(0, 1, ...actual.slice(shape.length - 1).map(() => -1));
  }
  if (!compatibleShapes(actual, wanted)) {
    const text = shape.map((size) => (size === -1 ? "?" : size)).join(", ");
    throw invalid(`Cannot run ${layer}: its ${name} has shape ${showShape(actual)}, and must be [${text}]`);
  }
  // What is unknown while tracing is checked as the function runs, lest it broadcast.
  const isSettled = actual?.every((size, axis) => size >= 0 || wanted[axis]! < 0);
  return isSettled ? x : raw.EnsureShape(x, { shape: wanted });
}

/** A mask of booleans, or of numbers with 0 for false, as booleans. */
export function asMask(layer: string, given: Input): Tensor {
  const mask = asTensor(given, `run ${layer}`);
  return mask.dtype === "bool" ? mask : raw.Cast(mask, { DstT: "bool" });
}

/** Ids or class numbers of any integer dtype, in one that ops take. */
export function asIndices(attempt: string, name: string, given: Input): Tensor {
  const indices = asTensor(given, attempt, "int64");
  const { dtype } = indices;
  if (dtype === "int32" || dtype === "int64") return indices;
  if (DTYPES[dtype].kind === "int") return raw.Cast(indices, { DstT: "int64" });
  throw invalid(`Cannot ${attempt}: the ${name} are ${dtype}, not integers. Cast them`);
}

/** The size of an axis, or -1 where it is unknown while tracing. */
export function staticSize(x: Tensor, axis: number): number {
  return partialShapeOf(x)?.at(axis) ?? -1;
}

/** True where `x.toTensor()` has a value of `x`, and false where it has padding. */
export function raggedMask(x: RaggedTensor): Tensor {
  return x.withFlatValues(raw.Fill([x.flatValues.dim(0)], true)).toTensor();
}
