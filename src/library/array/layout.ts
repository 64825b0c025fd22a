import { dimsOf, int32, staticValues, times } from "../../graph/sizes.ts";
import type { PadOptions } from "../../ops/method_types.ts";
import { raw } from "../../ops/raw.ts";
import type { Operand } from "../../tensor/operand.ts";
import { tidy } from "../../tensor/scope.ts";
import { define, defineDirect, oneOp, refuse } from "../define.ts";
import { axesOf, axisOf, checkRank, integersOf, oneOf, tensorOf } from "../operands.ts";
import type { Data, Indices, Like, Size, Sizes } from "../types.ts";
import { searchsorted } from "./ordering.ts";

/** For each axis, how many places go before it and after it. */
export type Paddings = readonly (readonly Size[])[] | Operand;

/** Puts the axes in the order `perm`: by default reversed. */
export const transpose: <X extends Data>(
  a: X,
  options?: { perm?: Sizes | null; conjugate?: boolean },
) => Like<X> = defineDirect<typeof transpose>(
  "transpose",
  ["perm", "conjugate"],
  (a, { perm, conjugate } = {}) => {
    const op = conjugate ? raw.ConjugateTranspose : raw.Transpose;
    if (Array.isArray(perm))
      return op(
        a,
        perm.map((axis) => (typeof axis === "number" && axis < 0 ? axis + perm.length : axis)),
      );
    if (perm !== undefined && perm !== null) return op(a, perm);
    return tidy(() => {
      const x = tensorOf(a);
      return op(x, x.rank === null ? raw.Range(raw.Sub(raw.Rank(x), 1), -1, -1) : axesOf(x.rank).reverse());
    });
  },
);

/** Reverses the order along each of these axes. */
export const reverse: <X extends Data>(tensor: X, axis: Size | Sizes) => Like<X> = defineDirect<
  typeof reverse
>("reverse", [], (x, axis) => raw.ReverseV2(x, typeof axis === "number" ? [axis] : axis));

/** Reverses the start of each sequence along `seqAxis`, up to its length. `batchAxis` is by default 0. */
export const reverseSequence: <X extends Data>(
  input: X,
  seqLengths: Indices,
  options: { seqAxis: number; batchAxis?: number | null },
) => Like<X> = define<typeof reverseSequence>(
  "reverseSequence",
  ["seqAxis", "batchAxis"],
  (input, seqLengths, { seqAxis, batchAxis } = {} as never) => {
    const x = tensorOf(input);
    const from = (axis: number) => (axis < 0 ? axisOf(x, axis) : axis);
    return raw.ReverseSequence(x, seqLengths, {
      seq_dim: from(seqAxis ?? refuse("it needs a seqAxis")),
      batch_dim: from(batchAxis ?? 0),
    });
  },
);

/** Shifts elements along axes. Those that leave at one end come back at the other. */
export const roll: <X extends Data>(input: X, shift: Size | Sizes, axis: Size | Sizes) => Like<X> = oneOp(
  "roll",
  raw.Roll,
  3,
);
/** Repeats the whole tensor so many times along each axis. */
export const tile: <X extends Data>(input: X, multiples: Sizes) => Like<X> = oneOp("tile", raw.Tile, 2);

/** Repeats each slice along `axis`, all alike or each by its own count. With no axis, the input is flattened first. */
export const repeat: <X extends Data>(
  input: X,
  repeats: Size | Sizes,
  options?: { axis?: number | null },
) => Like<X> = define<typeof repeat>("repeat", ["axis"], (input, repeats, { axis } = {}) => {
  const given = tensorOf(input);
  const x = axis === undefined || axis === null || given.rank === 0 ? raw.Reshape(given, [-1]) : given;
  const at = axisOf(x, axis ?? 0);
  const counts = int32(integersOf(repeats));
  checkRank(counts, "repeats", 0, 1);
  const known = staticValues(counts);
  if (known?.some((count) => count < 0)) refuse("repeats must not be negative");
  if (counts.size === 1) {
    const [count, dims] = [known?.[0] ?? raw.Reshape(counts, []), dimsOf(x)];
    const copies = raw.BroadcastTo(raw.ExpandDims(x, at + 1), dims.toSpliced(at + 1, 0, count));
    return raw.Reshape(copies, dims.with(at, times(dims[at]!, count)));
  }
  const each = raw.BroadcastTo(counts, [x.dim(at)]);
  const sources = searchsorted(raw.Cumsum(each, 0), raw.Range(0, raw.Sum(each, 0), 1), { side: "right" });
  return raw.GatherV2(x, sources, at);
});

/** Pads with `constantValues`, or with a mirror image that leaves out the edge ("REFLECT") or repeats it ("SYMMETRIC"). */
export const pad: <X extends Data>(tensor: X, paddings: Paddings, options?: PadOptions) => Like<X> =
  defineDirect<typeof pad>(
    "pad",
    ["mode", "constantValues"],
    (x, paddings, { mode = "CONSTANT", constantValues } = {}) => {
      const kind = oneOf("mode", String(mode).toUpperCase(), ["CONSTANT", "REFLECT", "SYMMETRIC"]);
      if (kind !== "CONSTANT") return raw.MirrorPad(x, paddings, { mode: kind });
      return constantValues === undefined || constantValues === null
        ? raw.Pad(x, paddings)
        : raw.PadV2(x, paddings, constantValues);
    },
  );

/** Pads the axes after the first, and moves each place within their blocks to a batch of its own. */
export const spaceToBatch: <X extends Data>(input: X, blockShape: Sizes, paddings: Paddings) => Like<X> =
  oneOp("spaceToBatch", raw.SpaceToBatchND, 3);

/** Undoes `spaceToBatch`. One number for `blockShape` stands for both the height and the width. */
export const batchToSpace: <X extends Data>(
  input: X,
  blockShape: number | Sizes,
  crops: Paddings,
) => Like<X> = defineDirect<typeof batchToSpace>("batchToSpace", [], (x, block, crops) =>
  raw.BatchToSpaceND(x, typeof block === "number" ? [block, block] : block, crops),
);
