/** Attention over any axes of [batch, ..., size], as attention over [batch, time, size]. Call it inside a `tidy`. */
import { cannot } from "../../../ffi/error.ts";
import { dimsOf, type Int, times } from "../../graph/sizes.ts";
import { axesOf } from "../../library/operands.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";

const total = (sizes: Int[]): Int => sizes.reduce(times, 1);

/** The attended axes merge into the time, and the others into the batch. */
export class AttendedAxes {
  /** Whether the input is [batch, time, size] already. */
  readonly isPlain: boolean;
  readonly #attended: number[];
  readonly #others: number[];

  constructor(rank: number, given: readonly number[] | undefined) {
    const inner = axesOf(rank - 1).slice(1);
    this.#attended = given?.map((axis) => (axis < 0 ? axis + rank : axis)) ?? inner;
    this.#others = [0, ...inner.filter((axis) => !this.#attended.includes(axis))];
    this.isPlain = rank === 3;
    if (this.#attended.length + this.#others.length !== rank - 1)
      throw cannot(
        "attend",
        `attentionAxes [${given?.join(", ")}] must be distinct axes between the first and the last of ${rank}`,
      );
  }

  /** For an input, or for its mask, which lacks the last axis. */
  fold(x: Tensor): Tensor {
    if (this.isPlain) return x;
    const last = axesOf(x.shape.length).slice(this.#order.length);
    const moved = x.transpose([...this.#order, ...last]);
    return raw.Reshape(moved, [
      total(sizes(x, this.#others)),
      total(sizes(x, this.#attended)),
      ...sizes(x, last),
    ]);
  }

  /** Gives `y` the axes of the queries again. */
  unfold(y: Tensor, queries: Tensor): Tensor {
    if (this.isPlain) return y;
    const order = this.#order;
    const moved = raw.Reshape(y, [...sizes(queries, order), y.dim(-1)]);
    return moved.transpose([...order.map((_, axis) => order.indexOf(axis)), order.length]);
  }

  /** [batch, ...others, heads, ...attended of the queries, ...attended of the keys] */
  scoresShape(queries: Tensor, keys: Tensor, heads: number): Int[] {
    return [
      ...sizes(queries, this.#others),
      heads,
      ...sizes(queries, this.#attended),
      ...sizes(keys, this.#attended),
    ];
  }

  /** From a mask of the scores, which may lack the axes just before the attended ones, to [batch, heads, queries, keys]. */
  foldPairs(mask: Tensor, shape: Int[]): Tensor {
    const [lead, attended] = [this.#others.length, this.#attended.length];
    let full = mask;
    while (full.shape.length < shape.length)
      full = full.expandDims(Math.max(full.shape.length - 2 * attended, 0));
    if (this.isPlain) return full;
    const parts = [
      shape.slice(0, lead),
      [shape[lead]!],
      shape.slice(lead + 1, -attended),
      shape.slice(-attended),
    ];
    return raw.Reshape(raw.BroadcastTo(full, shape), parts.map(total));
  }

  get #order(): number[] {
    return [...this.#others, ...this.#attended];
  }
}

function sizes(x: Tensor, axes: number[]): Int[] {
  const all = dimsOf(x);
  return axes.map((axis) => all[axis]!);
}
