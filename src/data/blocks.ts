/**
 * Elements that arrive many at a time, as blocks: one tensor for each component, with a row for each element.
 * `shuffle` and `batch` work on whole blocks, so the rows never become tensors of their own.
 */
import { raw } from "../ops/raw.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { Layout } from "./element.ts";
import { Pipeline } from "./pipeline.ts";
import { consuming, free } from "./stream.ts";

/** The consumer owns each block. */
export type Blocks = Generator<Tensor[], void, void>;

/** The rows of the blocks. `layout` is that of one row, and has no unknown size. */
export function fromBlocks(layout: Layout, blocks: () => Blocks): Pipeline {
  const pipeline: Pipeline = new Pipeline({
    layout,
    blocks,
    *stream(pass) {
      for (const block of blocks()) yield* pipeline.reader.consume(sliced(block, layout), pass);
    },
  });
  return pipeline;
}

/** The tf.data dataset of a block's rows. It frees the block. */
export function sliced(block: Tensor[], { attrs: { output_shapes } }: Layout): Tensor {
  return consuming(block, () => raw.TensorSliceDataset(block, { output_shapes }));
}

/** Rows that wait for more to join them. */
class Backlog implements Disposable {
  readonly #blocks: Tensor[][] = [];
  rows = 0;

  add(block: Tensor[]): void {
    this.#blocks.push(block);
    this.rows += block[0]!.shape[0]!;
  }

  /** Empties it. `cut` makes the same parts of each component, and those are given as blocks. */
  drain(cut: (whole: Tensor) => Tensor[]): Tensor[][] {
    const blocks = this.#blocks.splice(0);
    this.rows = 0;
    const join = (parts: Tensor[]) => (parts.length > 1 ? raw.ConcatV2(parts, 0) : parts[0]!);
    const columns = consuming(blocks.flat(), () =>
      blocks[0]!.map((_, i) => {
        let parts!: Tensor[];
        tidy(() => (parts = cut(join(blocks.map((block) => block[i]!)))));
        return parts;
      }),
    );
    return columns[0]!.map((_, at) => columns.map((parts) => parts[at]!));
  }

  [Symbol.dispose](): void {
    this.#blocks.splice(0).forEach(free);
  }
}

/** The same rows, in blocks of `size`. */
export function* batchBlocks(input: Blocks, size: number, dropRemainder: boolean): Blocks {
  using backlog = new Backlog();
  let ready: Tensor[][] = [];
  try {
    for (const block of input) {
      backlog.add(block);
      if (backlog.rows < size) continue;
      const sizes = new Int32Array(Math.floor(backlog.rows / size) + 1)
        .fill(size)
        .with(-1, backlog.rows % size);
      ready = backlog.drain((whole) => raw.SplitV(whole, sizes, 0, { num_split: sizes.length })).reverse();
      backlog.add(ready.shift()!);
      while (ready.length > 0) yield ready.pop()!;
    }
    if (backlog.rows > 0 && !dropRemainder) yield* backlog.drain((whole) => [raw.Identity(whole)]);
  } finally {
    ready.forEach(free);
  }
}

/** The rows in the order that a buffer of `size` gives. `pick` takes one item out of it at random. */
export function* shuffleBlocks(input: Blocks, size: number, pick: (buffer: number[]) => number): Blocks {
  using backlog = new Backlog();
  let buffer: number[] = [];
  const draw = (isLast: boolean): Tensor[] => {
    const picked: number[] = [];
    for (let row = buffer.length; row < backlog.rows; row++)
      if (buffer.push(row) === size) picked.push(pick(buffer));
    while (isLast && buffer.length > 0) picked.push(pick(buffer));
    const parts = [picked, buffer].map((rows) => Int32Array.from(rows));
    const [drawn, left] = backlog.drain((whole) => parts.map((rows) => raw.GatherV2(whole, rows, 0)));
    backlog.add(left!);
    buffer = [...buffer.keys()];
    return drawn!;
  };
  for (const block of input) {
    backlog.add(block);
    // Each draw copies the buffer, so it waits for as many new rows.
    if (backlog.rows >= 2 * size) yield draw(false);
  }
  if (backlog.rows > 0) yield draw(true);
}
