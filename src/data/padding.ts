/** Batches of elements that differ in size, padded at their ends. */
import { invalid } from "../../ffi/error.ts";
import { checkPartialShape } from "../../meta/attrs.ts";
import { show, showShape } from "../../meta/show.ts";
import { checkInteger, checkOptions } from "../base/options.ts";
import { raw } from "../ops/raw.ts";
import { asTensor } from "../tensor/convert.ts";
import { isRecord } from "../tensor/structure.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { checkGrouping, grouped, LARGEST_RESERVED } from "./batching.ts";
import type { Layout } from "./element.ts";
import { building, Pipeline } from "./pipeline.ts";
import type { PaddedBatchOptions } from "./types.ts";

const ATTEMPT = "pad batches";
export const PADDING_OPTIONS: readonly string[] = ["paddedShapes", "paddingValues", "dropRemainder"];
/** tf.data aborts where the size of a batch overflows. With the largest batch, this does not. */
const MOST_VALUES = 2 ** 32;

/** How each component is padded. A size of -1 is the longest in the batch. */
export class Padding implements Disposable {
  /** That of one row of a batch. */
  readonly layout: Layout;
  readonly #fillers: Tensor[];

  constructor(input: Layout, { paddedShapes, paddingValues }: PaddedBatchOptions) {
    this.layout = paddedLayout(input, paddedShapes);
    this.#fillers = building(() => paddingFor(input, paddingValues));
  }

  /** The tf.data dataset of batches. `longest` stands in for each size of -1. */
  op(handle: Tensor, size: unknown, dropRemainder: boolean, batches: Layout, longest?: Tensor): Tensor {
    const shapes = this.layout.types.map(({ shape }) => {
      const sizes = asTensor(shape, ATTEMPT, "int64");
      return longest ? raw.SelectV2(raw.Less(sizes, 0n), longest, sizes) : sizes;
    });
    const { output_shapes } = batches.attrs;
    return raw.PaddedBatchDatasetV2(handle, size, shapes, this.#fillers, dropRemainder, { output_shapes });
  }

  /** Does the same for one component of one batch. */
  stack(column: Tensor[], index: number, longest = -1): Tensor {
    const shape = this.layout.types[index]!.shape!.map((size) => (size < 0 ? longest : size));
    return stackPadded(column, shape, this.#fillers[index]!);
  }

  [Symbol.dispose](): void {
    for (const filler of this.#fillers) filler.dispose();
  }
}

export function paddedBatch(input: Pipeline, size: number, options: PaddedBatchOptions): Pipeline {
  checkOptions(ATTEMPT, options, PADDING_OPTIONS);
  const { dropRemainder } = checkGrouping(size, options);
  checkInteger(ATTEMPT, "the batch size", size, [1, LARGEST_RESERVED]);
  const padding = new Padding(input.layout, options);
  const stage = grouped(input, padding.layout, {
    size,
    dropRemainder,
    stack: (column, i) => padding.stack(column, i),
  });
  return new Pipeline({
    ...stage,
    owns: [padding],
    op: (handle) => padding.op(handle, size, dropRemainder, stage.layout),
  });
}

function paddedLayout(layout: Layout, given: unknown): Layout {
  const asked = given === undefined ? [] : layout.leavesOf(given, "pad batches: paddedShapes");
  return layout.withShapes((shape, i) => {
    const refuse = (problem: string): never => {
      throw invalid(`Cannot pad batches: a padded shape ${problem}`);
    };
    if (layout.types[i]!.kind)
      throw invalid(`Cannot ${ATTEMPT}: ${layout} has more than plain tensors. Use batch`);
    const wanted = typeof asked[i] === "number" ? [asked[i]] : (asked[i] ?? shape);
    const padded =
      checkPartialShape(wanted, refuse) ?? refuse("must be given for a component of unknown rank");
    if (shape && (shape.length !== padded.length || padded.some((n, axis) => n >= 0 && n < shape[axis]!)))
      refuse(`of ${showShape(padded)} cannot hold a component of shape ${showShape(shape)}`);
    if (padded.reduce((count, size) => count * Math.max(size, 1), 1) > MOST_VALUES)
      refuse(`of ${showShape(padded)} is over the limit of ${MOST_VALUES} values`);
    return padded;
  });
}

/** One scalar for each component. A single value serves them all. */
function paddingFor(layout: Layout, given: unknown): Tensor[] {
  const isNested = Array.isArray(given) || isRecord(given);
  const values = isNested
    ? layout.leavesOf(given, "pad batches: paddingValues")
    : layout.types.map(() => given);
  return layout.types.map(({ dtype }, i) => {
    const value = values[i] ?? (dtype === "string" ? "" : dtype === "bool" ? false : 0);
    const filler = asTensor(value, `pad ${dtype} batches`, dtype);
    if (filler.dtype === dtype && filler.rank === 0) return filler;
    throw invalid(`Cannot pad batches: a padding value must be one ${dtype}, not ${show(value)}`);
  });
}

function stackPadded(column: Tensor[], shape: readonly number[], filler: Tensor): Tensor {
  const odd = column.find(
    (item) => item.rank !== shape.length || shape.some((n, i) => n >= 0 && n < item.shape[i]!),
  );
  if (odd) throw invalid(`Cannot pad an element of shape ${showShape(odd.shape)} to ${showShape(shape)}`);
  if (shape.length === 0) return raw.Pack(column);
  const sizes = shape.map((n, axis) => column.reduce((most, item) => Math.max(most, item.shape[axis]!), n));
  return raw.Pack(
    column.map((item) =>
      raw.PadV2(
        item,
        sizes.map((n, axis) => [0, n - item.shape[axis]!]),
        filler,
      ),
    ),
  );
}
