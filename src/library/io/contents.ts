import { constant } from "../../graph/constants.ts";
import { tidy } from "../../tensor/scope.ts";
import type { Input, Tensor } from "../types.ts";

/** A string tensor, or a file's bytes. */
export type Contents = Input<"string"> | Uint8Array;

/** Bytes as one string, where an op would take them for a vector of numbers. */
export const contentsOf = (bytes: Uint8Array): Tensor => constant([bytes], { dtype: "string", shape: [] });

/** Runs a decoder on contents of either kind. */
export function decode<T>(
  op: (contents: unknown, attrs: object) => T,
  contents: Contents,
  attrs: object = {},
): T {
  return contents instanceof Uint8Array ? tidy(() => op(contentsOf(contents), attrs)) : op(contents, attrs);
}
