import { invalid } from "../../ffi/error.ts";
import type { DType } from "../../meta/dtypes.ts";
import { LIMITS } from "../../meta/limits.ts";
import type { Methods } from "../ops/method_types.ts";
import type { Tensor } from "./tensor.ts";

/** Key of the method by which an operand becomes an op's input. */
export const AS_TENSOR: unique symbol = Symbol("asTensor");

/** The chainable methods, which `library/methods.ts` installs. */
export interface Operand<D extends DType = DType> extends Methods<D> {}

/** What an op takes in a tensor's place: a Tensor or a Variable. */
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: the methods need ops, which are layers above.
export abstract class Operand<D extends DType = DType> {
  /** The element type. */
  abstract readonly dtype: D;
  /** The size of each axis: -1 where it is unknown while tracing. Throws if the rank is unknown. */
  abstract get shape(): readonly number[];
  /** The number of axes, or `null` where it is unknown while tracing. */
  abstract get rank(): number | null;
  abstract [AS_TENSOR](wantsResource: boolean): Tensor;

  /** The values, for `JSON.stringify`. A 64-bit integer that a number cannot hold is written as a string. */
  toJSON(): unknown {
    using value = this[AS_TENSOR](false);
    return jsonValues(value.toArray());
  }

  /** Arithmetic and comparisons in JS would else give NaN or false in silence. */
  [Symbol.toPrimitive](hint: string): string {
    return textOnly(this, hint);
  }
}

/** What a tensor of any kind gives as a JS primitive. */
export function textOnly(tensor: object, hint: string): string {
  if (hint !== "number") return tensor.toString();
  throw invalid(
    "Cannot use a tensor as a JS number: read it with item(), or use a method such as greater or mul",
  );
}

/** JSON has no bigints: each becomes a number, or its digits if a number would round it. */
export function jsonValues(values: unknown): unknown {
  if (Array.isArray(values)) return values.map(jsonValues);
  if (typeof values !== "bigint") return values;
  return Number.isSafeInteger(Number(values)) ? Number(values) : String(values);
}

/** Whether a value is an array with a tensor or a Variable somewhere in it. */
export function holdsOperand(value: unknown, depth = 0): value is unknown[] {
  if (!Array.isArray(value) || depth > DEEPEST_OPERAND || value.length > LIMITS.listLength) return false;
  for (let i = 0; i < value.length; i++) {
    const item: unknown = value[i];
    if (typeof item === "object" && (item instanceof Operand || holdsOperand(item, depth + 1))) return true;
    // Shapes and paddings are small, and a search of all of a huge array would slow its refusal.
    if (i === WIDEST_NESTING && Array.isArray(item)) break;
  }
  return false;
}

const DEEPEST_OPERAND = 3;
const WIDEST_NESTING = 32;
