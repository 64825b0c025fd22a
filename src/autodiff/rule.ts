/** What a gradient rule is given, and what it gives back. */
import type { Attrs } from "../../meta/op_def.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { IndexedSlices } from "./indexed_slices.ts";

/** A gradient: dense, or a few rows of one. */
export type Gradient = Tensor | IndexedSlices;

/** A flat list of tensors that destructures with no `undefined`. */
export type Tensors = readonly [
  Tensor,
  Tensor,
  Tensor,
  Tensor,
  Tensor,
  Tensor,
  Tensor,
  Tensor,
  Tensor,
  Tensor,
  ...Tensor[],
];

/** One call of an op. Lists are spread out in their place, among the inputs and the outputs alike. */
export interface RuleContext {
  readonly inputs: Tensors;
  readonly outputs: Tensors;
  /** The gradient of each output. For one that has none, reading it gives zeros. */
  readonly grads: Tensors;
  /** Which outputs have a gradient. */
  readonly seeded: readonly boolean[];
  /** Which inputs need one. */
  readonly wanted: readonly boolean[];
  /** Every attr, with the defaults. */
  readonly attrs: Attrs;
}

/** An input's gradient, `null` for none, or a function that is called only if the gradient is wanted. */
export type Lazy = Gradient | null | undefined | (() => Gradient | null | undefined);

/** Gives a gradient for each input, in order. Those at the end may be left out. */
export type Rule = (context: RuleContext) => readonly Lazy[];

/** Rules by op name. `null` says that no gradient flows through the op. */
export type Rules = Readonly<Record<string, Rule | null>>;
