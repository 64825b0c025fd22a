import type { BundledOps } from "../../meta/ops.d.ts";
import { raw } from "./raw.ts";

/** The bitwise ops on integers, under short names. */
export interface Bitwise {
  /** `x & y`, element by element. */
  readonly and: BundledOps["BitwiseAnd"];
  /** `x | y`, element by element. */
  readonly or: BundledOps["BitwiseOr"];
  /** `x ^ y`, element by element. */
  readonly xor: BundledOps["BitwiseXor"];
  /** `~x`, element by element. */
  readonly invert: BundledOps["Invert"];
  /** `x << y`, element by element. */
  readonly leftShift: BundledOps["LeftShift"];
  /** `x >> y`: arithmetic for a signed dtype, logical for an unsigned one. */
  readonly rightShift: BundledOps["RightShift"];
  /** The number of set bits in each element, as uint8. */
  readonly populationCount: BundledOps["PopulationCount"];
}

/**
 * The bitwise ops on integers. Plain numbers are int32 where they fit.
 *
 * @example
 * ```ts
 * tf.bitwise.and([12, 10], 6).toArray(); // [4, 2]
 * ```
 */
export const bitwise: Bitwise = {
  and: raw.BitwiseAnd,
  or: raw.BitwiseOr,
  xor: raw.BitwiseXor,
  invert: raw.Invert,
  leftShift: raw.LeftShift,
  rightShift: raw.RightShift,
  populationCount: raw.PopulationCount,
} as Record<keyof Bitwise, unknown> as Bitwise;
