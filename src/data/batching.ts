/** The stages that stack elements, and that take them apart again. */
import { invalid } from "../../ffi/error.ts";
import { checkPartialShape } from "../../meta/attrs.ts";
import { show, showShape } from "../../meta/show.ts";
import { checkChoice, checkInteger, checkOptions } from "../base/options.ts";
import { raw } from "../ops/raw.ts";
import { asTensor } from "../tensor/convert.ts";
import { tidy } from "../tensor/scope.ts";
import { isRecord } from "../tensor/structure.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { Layout } from "./element.ts";
import { withoutFirstAxis } from "./in_memory.ts";
import { building, Pipeline, type Stage } from "./pipeline.ts";
import { consuming, free, type Stream } from "./stream.ts";
import type { BatchOptions, PaddedBatchOptions } from "./types.ts";

/** With `dropRemainder`, tf.data reserves a whole batch's slots up front, and aborts if it cannot. */
const LARGEST_FULL_BATCH = 100_000_000;

/** How elements are grouped. `stack` makes one component of a batch from that of each element. */
interface Grouping {
  readonly size: number;
  readonly dropRemainder: boolean;
  readonly stack: (column: Tensor[], index: number) => Tensor;
}

function checkGrouping(size: number, { dropRemainder = false }: BatchOptions): Omit<Grouping, "stack"> {
  checkChoice("batch a dataset", "dropRemainder", dropRemainder, [true, false]);
  checkInteger("batch a dataset", "the batch size", size, [1, dropRemainder ? LARGEST_FULL_BATCH : Infinity]);
  return { size, dropRemainder };
}

/** All of a batching stage but its op. `element` is what each row of a batch is. */
function grouped(input: Pipeline, element: Layout, grouping: Grouping): Stage {
  const { size, dropRemainder } = grouping;
  return {
    layout: element.withShapes((shape) => shape && [dropRemainder ? size : -1, ...shape]),
    inputs: [input],
    count: (all) => (dropRemainder ? Math.floor : Math.ceil)(all / size),
    stream: (pass) => batches(input.open(pass), grouping),
  };
}

function* batches(input: Stream, { size, dropRemainder, stack }: Grouping): Stream {
  const rows: Tensor[][] = [];
  const flush = () => {
    const batch = tidy(() =>
      rows[0]!.map((_, i) =>
        stack(
          rows.map((row) => row[i]!),
          i,
        ),
      ),
    );
    rows.splice(0).forEach(free);
    return batch;
  };
  try {
    for (const item of input) {
      if (!Array.isArray(item)) yield item;
      else if (rows.push(item) === size) yield flush();
    }
    if (rows.length > 0 && !dropRemainder) yield flush();
  } finally {
    rows.forEach(free);
  }
}

export function batch(input: Pipeline, size: number, options: BatchOptions): Pipeline {
  checkOptions("batch a dataset", options, ["dropRemainder"]);
  const grouping = { ...checkGrouping(size, options), stack: stackAlike };
  const stage = grouped(input, input.layout, grouping);
  return new Pipeline({
    ...stage,
    op: (handle) => raw.BatchDatasetV2(handle, size, grouping.dropRemainder, stage.layout.attrs),
  });
}

function stackAlike(column: Tensor[]): Tensor {
  const { shape } = column[0]!;
  const odd = column.find((item) => item.rank !== shape.length || item.shape.some((n, i) => n !== shape[i]));
  if (!odd) return raw.Pack(column);
  throw invalid(
    `Cannot batch elements of shapes ${showShape(shape)} and ${showShape(odd.shape)}. Use paddedBatch`,
  );
}

export function paddedBatch(input: Pipeline, size: number, options: PaddedBatchOptions): Pipeline {
  const attempt = "pad batches";
  checkOptions(attempt, options, ["paddedShapes", "paddingValues", "dropRemainder"]);
  const checked = checkGrouping(size, options);
  const element = paddedLayout(input.layout, options.paddedShapes);
  const shapes = element.types.map(({ shape }) => shape!);
  const fillers = building(() => paddingFor(element, options.paddingValues));
  const stack = (column: Tensor[], i: number) => stackPadded(column, shapes[i]!, fillers[i]!);
  const stage = grouped(input, element, { ...checked, stack });
  const { output_shapes } = stage.layout.attrs;
  return new Pipeline({
    ...stage,
    owns: fillers,
    op(handle) {
      const padded = shapes.map((shape) => asTensor(shape, attempt, "int64"));
      return raw.PaddedBatchDatasetV2(handle, size, padded, fillers, checked.dropRemainder, {
        output_shapes,
      });
    },
  });
}

function paddedLayout(layout: Layout, given: unknown): Layout {
  const asked = given === undefined ? [] : layout.leavesOf(given, "pad batches: paddedShapes");
  return layout.withShapes((shape, i) => {
    const refuse = (problem: string): never => {
      throw invalid(`Cannot pad batches: a padded shape ${problem}`);
    };
    const wanted = typeof asked[i] === "number" ? [asked[i]] : (asked[i] ?? shape);
    const padded =
      checkPartialShape(wanted, refuse) ?? refuse("must be given for a component of unknown rank");
    if (shape && (shape.length !== padded.length || padded.some((n, axis) => n >= 0 && n < shape[axis]!)))
      refuse(`of ${showShape(padded)} cannot hold a component of shape ${showShape(shape)}`);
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

export function unbatch(input: Pipeline): Pipeline {
  const layout = withoutFirstAxis("unbatch a dataset", input.layout);
  const { output_shapes } = layout.attrs;
  const pipeline: Pipeline = new Pipeline({
    layout,
    inputs: [input],
    op: (handle) => raw.UnbatchDataset(handle, layout.attrs),
    *stream(pass) {
      for (const item of input.open(pass)) {
        if (!Array.isArray(item)) yield item;
        else
          yield* pipeline.reader.consume(
            consuming(item, () => raw.TensorSliceDataset(item, { output_shapes })),
            pass,
          );
      }
    },
  });
  return pipeline;
}
