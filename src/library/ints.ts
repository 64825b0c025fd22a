/** Sizes that a caller gave, as numbers wherever they are known, so that the result's shape is known too. */
import { showShape } from "../../meta/show.ts";
import { type Int, int32, staticValues } from "../graph/sizes.ts";
import { raw } from "../ops/raw.ts";
import { Operand } from "../tensor/operand.ts";
import { refuse } from "./define.ts";
import { checkRank, isInteger, knownIntegers, tensorOf } from "./operands.ts";

/** One integer of at least `least`. */
export function intOf(value: unknown, name: string, least = -Infinity): Int {
  if (Number.isInteger(value) && (value as number) >= least) return value as number;
  if (value instanceof Operand) {
    const scalar = tensorOf(value);
    checkRank(scalar, name, 0);
    if (!isInteger(scalar.dtype)) refuse(`${name} must be an integer, not a ${scalar.dtype} tensor`);
    const known = staticValues(scalar);
    return known ? intOf(known[0], name, least) : int32(scalar);
  }
  if (Array.isArray(value)) refuse(`${name} must be one integer, not an array`);
  const [known] = knownIntegers(value, name) as [number];
  return known >= least ? known : refuse(`${name} must be at least ${least}, not ${known}`);
}

/** `count` integers of at least `least`, from an array or a vector. */
export function intsOf(value: unknown, name: string, count: number, least = -Infinity): Int[] {
  if (Array.isArray(value) && value.length === count) return value.map((item) => intOf(item, name, least));
  if (value instanceof Operand) {
    const vector = tensorOf(value);
    if (vector.rank === 0 && count === 1) return [intOf(vector, name, least)];
    if (vector.rank !== null && (vector.rank !== 1 || ![count, -1].includes(vector.shape[0]!)))
      refuse(`${name} must be a vector of ${count}, but has shape ${showShape(vector.shape)}`);
    return intsOf(staticValues(vector) ?? [...raw.Unpack(vector, { num: count })], name, count, least);
  }
  const items = ArrayBuffer.isView(value)
    ? [...(value as Int32Array)]
    : Array.isArray(value)
      ? value
      : [value];
  if (items.length !== count) refuse(`${name} must have ${count} values, not ${items.length}`);
  return items.map((item) => intOf(item, name, least));
}

/** Whether a size is known, and passes a test. */
export const isKnownTo = (size: Int, test: (size: number) => boolean): boolean =>
  typeof size === "number" && test(size);
