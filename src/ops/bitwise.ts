import type { Ops } from "../../meta/ops.d.ts";
import { raw } from "./raw.ts";

/** The bitwise ops on integers, under short names. */
export interface Bitwise {
  /** `x & y`, element by element. */
  readonly and: Ops["BitwiseAnd"];
  /** `x | y`, element by element. */
  readonly or: Ops["BitwiseOr"];
  /** `x ^ y`, element by element. */
  readonly xor: Ops["BitwiseXor"];
  /** `~x`, element by element. */
  readonly invert: Ops["Invert"];
  /** `x << y`, element by element. */
  readonly leftShift: Ops["LeftShift"];
  /** `x >> y`: arithmetic for a signed dtype, logical for an unsigned one. */
  readonly rightShift: Ops["RightShift"];
  /** The number of set bits in each element, as uint8. */
  readonly populationCount: Ops["PopulationCount"];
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
