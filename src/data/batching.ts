/** The stages that stack elements, and that take them apart again. */
import { invalid } from "../../ffi/error.ts";
import { showShape } from "../../meta/show.ts";
import { checkChoice, checkInteger, checkOptions } from "../base/options.ts";
import { RaggedTensor } from "../library/composite/ragged_tensor.ts";
import { raw } from "../ops/raw.ts";
import type { Composite } from "../tensor/composite.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { batchBlocks, sliced } from "./blocks.ts";
import { type ComponentType, decode, encode } from "./components.ts";
import { Layout } from "./element.ts";
import { withoutFirstAxis } from "./in_memory.ts";
import { recode } from "./mapping.ts";
import { Pipeline, type Stage } from "./pipeline.ts";
import { free, type Stream } from "./stream.ts";
import type { BatchOptions, RaggedBatchOptions } from "./types.ts";

/** For padded or full batches, tf.data reserves every slot up front, and aborts if it cannot. */
export const LARGEST_RESERVED = 100_000_000;

/** How elements are grouped. `stack` makes one component of a batch from that of each element. */
interface Grouping {
  readonly size: number;
  readonly dropRemainder: boolean;
  readonly stack: (column: Tensor[], index: number) => Tensor;
}

export function checkGrouping(
  size: number,
  { dropRemainder = false }: BatchOptions,
): Omit<Grouping, "stack"> {
  checkChoice("batch a dataset", "dropRemainder", dropRemainder, [true, false]);
  checkInteger("batch a dataset", "the batch size", size, [1, dropRemainder ? LARGEST_RESERVED : Infinity]);
  return { size, dropRemainder };
}

/** All of a batching stage but its op. `element` is what each row of a batch is. */
export function grouped(input: Pipeline, element: Layout, grouping: Grouping): Stage {
  const { size, dropRemainder } = grouping;
  return {
    layout: element.withShapes((shape) => shape && [dropRemainder ? size : -1, ...shape]),
    inputs: [input],
    count: (all) => (dropRemainder ? Math.floor : Math.ceil)(all / size),
    stream: (pass) => batches(input.open(pass), grouping),
  };
}

/** One batch of all the rows, which it takes out and frees. */
export function stackRows(rows: Tensor[][], stack: Grouping["stack"]): Tensor[] {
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
}

function* batches(input: Stream, { size, dropRemainder, stack }: Grouping): Stream {
  const rows: Tensor[][] = [];
  try {
    for (const item of input) {
      if (!Array.isArray(item)) yield item;
      else if (rows.push(item) === size) yield stackRows(rows, stack);
    }
    if (rows.length > 0 && !dropRemainder) yield stackRows(rows, stack);
  } finally {
    rows.forEach(free);
  }
}

export function batch(input: Pipeline, size: number, options: BatchOptions): Pipeline {
  checkOptions("batch a dataset", options, ["dropRemainder"]);
  const grouping = { ...checkGrouping(size, options), stack: stackAlike };
  const stage = grouped(input, input.layout, grouping);
  const { blocks } = input;
  return new Pipeline({
    ...stage,
    ...(blocks && { stream: () => batchBlocks(blocks(), size, grouping.dropRemainder) }),
    op: (handle) => raw.BatchDatasetV2(handle, size, grouping.dropRemainder, stage.layout.attrs),
  });
}

export function stackAlike(column: Tensor[]): Tensor {
  const { shape } = column[0]!;
  const odd = column.find((item) => item.rank !== shape.length || item.shape.some((n, i) => n !== shape[i]));
  if (!odd) return raw.Pack(column);
  throw invalid(
    `Cannot batch elements of shapes ${showShape(shape)} and ${showShape(odd.shape)}. Use paddedBatch or raggedBatch`,
  );
}

/** A component with a size that is unknown becomes ragged up to the last such axis. */
export function raggedBatch(input: Pipeline, size: number, options: RaggedBatchOptions): Pipeline {
  const attempt = "make ragged batches";
  checkOptions(attempt, options, ["dropRemainder", "rowSplitsDtype"]);
  const { dropRemainder } = checkGrouping(size, options);
  const rowSplitsDtype = checkChoice(attempt, "rowSplitsDtype", options.rowSplitsDtype ?? "int64", [
    "int32",
    "int64",
  ] as const);
  const types = input.layout.types.map((type): ComponentType => {
    if (!type.shape)
      throw invalid(`Cannot ${attempt}: a rank is unknown in ${input.layout}. Set it in a map`);
    const raggedRank = type.shape.lastIndexOf(-1);
    return type.kind || raggedRank < 0 ? type : { ...type, kind: "ragged", raggedRank, rowSplitsDtype };
  });
  const rows = recode(input, new Layout(input.layout.template, types), (component, i) => {
    const type = types[i]!;
    if (type.kind !== "ragged" || input.layout.types[i]!.kind) return component;
    const { raggedRank } = type;
    if (raggedRank > 0) return encode(RaggedTensor.fromTensor(component, { raggedRank, rowSplitsDtype }));
    return raw.RaggedTensorToVariant([], component, { batched_input: false, Tsplits: rowSplitsDtype });
  });
  return batch(rows, size, { dropRemainder });
}

export function unbatch(batches: Pipeline): Pipeline {
  const layout = withoutFirstAxis("unbatch a dataset", batches.layout);
  const byRows = (component: Tensor, i: number) =>
    encode(decode(batches.layout.types[i]!, component) as Tensor | Composite, true);
  const input = layout.isDense ? batches : recode(batches, batches.layout, byRows);
  const pipeline: Pipeline = new Pipeline({
    layout,
    inputs: [input],
    op: (handle) => raw.UnbatchDataset(handle, layout.attrs),
    *stream(pass) {
      for (const item of input.open(pass)) {
        if (Array.isArray(item)) yield* pipeline.reader.consume(sliced(item, layout), pass);
        else yield item;
      }
    },
  });
  return pipeline;
}
