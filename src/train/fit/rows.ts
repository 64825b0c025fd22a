/** Counting and picking the examples of a batch, be its tensors dense, ragged or sparse. */
import { decode, encode } from "../../data/components.ts";
import type { Int } from "../../graph/sizes.ts";
import { gatherRows, isRagged, rowCountOf } from "../../library/composite/rows.ts";
import { raw } from "../../ops/raw.ts";
import { type Composite, isComposite, partsOf, specOf } from "../../tensor/composite.ts";
import { leavesOf } from "../../tensor/structure.ts";
import { Tensor } from "../../tensor/tensor.ts";

/** `[x, y]` or `[x, y, weight]`, and for `predict`, `[x]`. */
export type Batch = readonly unknown[];
export type Leaf = Tensor | Composite;

/** The first of the labels, or else of the inputs, that is not a scalar. */
function sizedLeaf([x, labels = x]: Batch): Leaf | undefined {
  if (labels instanceof Tensor && labels.rank !== 0) return labels;
  return (leavesOf([labels, x], isComposite) as Leaf[]).find(({ rank }) => rank !== 0);
}

/** A batch of scalars is one example. */
export function examplesIn(batch: Batch): number {
  return sizedLeaf(batch)?.shape[0] ?? 1;
}

/** As `examplesIn`, for a batch whose size may not be known until it runs. */
export function tracedExamples(batch: Batch): Int {
  const sized = sizedLeaf(batch);
  if (!sized) return 1;
  return sized instanceof Tensor || isRagged(sized)
    ? rowCountOf(sized)
    : raw.GatherV2(partsOf(sized)[2], 0, 0);
}

/** The function that gives the rows at some indices. Call both inside a `tidy`, which owns `held`. */
export function rowPicker(leaf: Leaf): { held: Leaf; pick(indices: Tensor): Leaf } {
  if (leaf instanceof Tensor || isRagged(leaf))
    return { held: leaf, pick: (indices) => gatherRows(leaf, indices) };
  // No kernel gathers a sparse tensor, so each row is packed into a variant.
  const held = encode(leaf, true);
  const spec = specOf(leaf);
  const type = { ...spec, shape: [-1, ...spec.shape!.slice(1)] };
  return { held, pick: (indices) => decode(type, raw.GatherV2(held, indices, 0)) as Leaf };
}

export function splitRows(x: Tensor, sizes: readonly number[]): Tensor[] {
  return [...raw.SplitV(x, sizes, 0, { num_split: sizes.length })];
}
