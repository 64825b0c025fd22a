/** Reads nested JS values into a shape and a flat run of elements. */

import { cannot, TensorFlowError } from "../../ffi/error.ts";
import type { DType } from "../../meta/dtypes.ts";
import { LIMITS } from "../../meta/limits.ts";
import { show, showShape } from "../../meta/show.ts";
import { isComposite } from "./composite.ts";
import { Operand } from "./operand.ts";
import {
  type Complex,
  dtypeOfArray,
  elementCount,
  isTypedArray,
  type Scalar,
  type TypedArray,
} from "./values.ts";

/** JS values whose dtype is not settled yet. */
export interface Flat {
  readonly shape: readonly number[];
  readonly elements: TypedArray | readonly Scalar[];
  /** The dtype that they take if nothing asks for another. Absent where there are no elements to tell. */
  readonly natural: DType | undefined;
  /** Whether `natural` comes from typed arrays. */
  readonly typed: boolean;
}

/** What is wrong with a value, for the caller to say what it was attempting. */
export class ValueError extends TensorFlowError {
  constructor(problem: string) {
    super("INVALID_ARGUMENT", problem);
  }
}

/** Gives a `ValueError` its context, and passes any other error on. */
export function inContext(error: unknown, attempt: string, op?: string): unknown {
  if (!(error instanceof ValueError)) return error;
  return cannot(attempt, error.message, { code: error.code, op });
}

function naturalDType(element: unknown): DType | undefined {
  switch (typeof element) {
    case "number":
      return "float32";
    case "bigint":
      return "int64";
    case "boolean":
      return "bool";
    case "string":
      return "string";
    default: {
      if (element instanceof Uint8Array) return "string";
      const parts = element as Partial<Complex> | null | undefined;
      return typeof parts?.re === "number" && typeof parts.im === "number" ? "complex64" : undefined;
    }
  }
}

/** Plain numbers go along with bigints and with complex numbers. */
function merge(a: DType | undefined, b: DType): DType | undefined {
  if (a === undefined || a === b) return b;
  const other = a === "float32" ? b : b === "float32" ? a : undefined;
  return other === "int64" || other === "complex64" ? other : undefined;
}

/** With `bytesAreStrings`, a Uint8Array is one element rather than a row. */
export function flatten(value: unknown, bytesAreStrings: boolean): Flat {
  const isRow = (item: unknown): item is ArrayLike<unknown> =>
    Array.isArray(item) || (isTypedArray(item) && !(bytesAreStrings && item instanceof Uint8Array));
  if (isRow(value) && isTypedArray(value)) {
    return { shape: [value.length], elements: value, natural: dtypeOfArray(value), typed: true };
  }

  const shape: number[] = [];
  for (let first = value; isRow(first); first = first[0]) {
    if (shape.push(first.length) > LIMITS.rank) {
      throw new ValueError(`the arrays are nested more than ${LIMITS.rank} deep, or hold themselves`);
    }
  }
  if (elementCount(shape.filter(Boolean)) > LIMITS.arrayElements) {
    throw new ValueError(
      `shape ${showShape(shape)} is over ${LIMITS.arrayElements} elements. Pass one typed array instead`,
    );
  }

  const elements: Scalar[] = [];
  const path: number[] = [];
  const rowTypes = new Set<DType | undefined>();
  let natural: DType | undefined;
  const at = (depth: number) => `[${path.slice(0, depth).join(", ")}]`;
  const origin = (depth: number) => `[${new Array(depth).fill(0).join(", ")}]`;

  const take = (item: unknown, depth: number): void => {
    if (typeof item !== "number" && isRow(item)) {
      throw new ValueError(`element ${at(depth)} is an array, but element ${origin(depth)} is not`);
    }
    const own = naturalDType(item);
    const merged = own && merge(natural, own);
    if (!merged)
      throw new ValueError(
        misfit(item, depth === 0 ? "the value" : `element ${at(depth)}`, own && elements[0]),
      );
    natural = merged;
    elements.push(item as Scalar);
  };
  const visit = (row: unknown, depth: number): void => {
    if (!isRow(row))
      throw new ValueError(`row ${at(depth)} is ${show(row)}, but row ${origin(depth)} is an array`);
    if (row.length !== shape[depth]) {
      const count = `${row.length} ${row.length === 1 ? "element" : "elements"}`;
      throw new ValueError(`row ${at(depth)} has ${count}, but row ${origin(depth)} has ${shape[depth]}`);
    }
    const innermost = depth === shape.length - 1;
    if (innermost) rowTypes.add(isTypedArray(row) ? dtypeOfArray(row) : undefined);
    for (let i = 0; i < row.length; i++) {
      path[depth] = i;
      if (innermost) take(row[i], depth + 1);
      else visit(row[i], depth + 1);
    }
  };
  if (shape.length === 0) take(value, 0);
  else visit(value, 0);

  const [rowType] = rowTypes.size === 1 ? rowTypes : [];
  return { shape, elements, natural: rowType ?? natural, typed: rowType !== undefined };
}

function misfit(item: unknown, where: string, first: unknown): string {
  if (item instanceof Operand)
    return `${where} is a tensor inside an array. Stack tensors with tf.stack or tf.ops.Pack`;
  if (isComposite(item))
    return `${where} is ${show(item)}, and this takes dense ones. Convert it with toTensor()`;
  if (isForeignOperand(item))
    return `${where} is ${show(item)} from another copy of tensorflow-ffi, or from another library. Use one copy, or pass its values`;
  if (first !== undefined) return `${where} is ${show(item)}, but the first element is ${show(first)}`;
  return `${where} is ${show(item)}, not a number, bigint, boolean, string or array`;
}

/** Each copy of the package has classes of its own. */
function isForeignOperand(item: unknown): boolean {
  return typeof item === "object" && item !== null && "dtype" in item && "shape" in item && "dispose" in item;
}
