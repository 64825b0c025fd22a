/** CSV files as a pipeline. */
import { statSync } from "node:fs";
import { invalid } from "../../../ffi/error.ts";
import { expandPattern } from "../../io/records/paths.ts";
import { raw } from "../../ops/raw.ts";
import { tensor } from "../../tensor/create.ts";
import { group, tidy } from "../../tensor/scope.ts";
import { leavesOf } from "../../tensor/structure.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { fromBlocks } from "../blocks.ts";
import { Layout } from "../element.ts";
import { fromTensorSlices } from "../in_memory.ts";
import { refuseWhileTracing } from "../iterate.ts";
import type { Pipeline } from "../pipeline.ts";
import { readBlocks } from "./blocks.ts";
import { inferSchema, type Schema } from "./columns.ts";
import { type CsvDType, type CsvOptions, type CsvValue, checkCsvOptions } from "./options.ts";

/** Files up to this size are read at once, so that the stages after them run on tf.data's threads. */
const SMALL_BYTES = 2 ** 21;

/** One element for each row of the files that a path, a glob or a list of them names. */
export function fromCsv(pattern: string | readonly string[], given: CsvOptions = {}): Pipeline {
  checkCsvOptions(given);
  // Each pass reads the options again, and must not see the caller's later changes.
  const options = structuredClone(given);
  const paths = expandPattern(pattern);
  if (paths.length === 0) throw invalid("Cannot read CSV: the list of files is empty");
  const bytes = paths.reduce((sum, path) => sum + sizeOf(path), 0);
  const schema = inferSchema(paths, options);
  const blocks = () => readBlocks(paths, schema.columns, options);
  const whole = bytes <= SMALL_BYTES ? gather(blocks()) : undefined;
  return whole?.length ? inMemory(schema, whole) : streamed(schema, blocks);
}

function sizeOf(path: string): number {
  const stats = statSync(path);
  if (stats.isFile()) return stats.size;
  const advice = stats.isDirectory()
    ? `it is a folder. Name its files, as in ${path}/*.csv`
    : "it is not a regular file, and each pass must read it again. Save it to a file first";
  throw invalid(`Cannot read ${path}: ${advice}`);
}

/** All the blocks, unless they come to more than a small file holds, as a compressed one may. */
function gather(blocks: Iterable<CsvValue[][]>): CsvValue[][][] | undefined {
  const all: CsvValue[][][] = [];
  let size = 0;
  for (const block of blocks) {
    for (const values of block)
      for (const value of values) size += typeof value === "string" ? value.length + 1 : 2;
    if (size > SMALL_BYTES) return undefined;
    all.push(block);
  }
  return all;
}

function inMemory(schema: Schema, blocks: readonly CsvValue[][][]): Pipeline {
  const column = (at: number) => blocks.flatMap((block) => block[at]!);
  using tensors = group(tidy(() => schema.columns.map(({ dtype }, at) => vector(column(at), dtype))));
  return fromTensorSlices(nest(schema, tensors));
}

function streamed(schema: Schema, blocks: () => Iterable<CsvValue[][]>): Pipeline {
  refuseWhileTracing("stream a CSV file");
  const { columns } = schema;
  const template = nest(schema, [...columns.keys()]);
  const order = leavesOf(template) as number[];
  const types = order.map((at) => ({ dtype: columns[at]!.dtype, shape: [] }));
  return fromBlocks(new Layout(template, types), function* () {
    for (const block of blocks()) yield tidy(() => order.map((at) => vector(block[at]!, columns[at]!.dtype)));
  });
}

const ARRAYS = { int32: Int32Array, int64: BigInt64Array, float32: Float32Array, float64: Float64Array };

function vector(values: CsvValue[], dtype: CsvDType): Tensor {
  if (dtype === "bool") return tensor(values as boolean[]);
  if (dtype !== "string") {
    // V8's constructors take several times as long as this loop.
    const array = new ARRAYS[dtype](values.length);
    for (let i = 0; i < values.length; i++) array[i] = values[i] as never;
    return tensor(array);
  }
  // To encode one long string is far quicker than many short ones. No cell holds a NUL, but a default may.
  const split = raw.StringSplitV2(tensor([values.join("\0")]), "\0").values;
  return split.size === values.length ? split : tensor(values as string[]);
}

/** One item for each column, in the shape of an element. */
function nest<T>(
  { columns, label }: Schema,
  items: readonly T[],
): Record<string, T> | [Record<string, T>, T] {
  const entries = columns.map(({ name }, at) => [name, items[at] as T] as const);
  const features = Object.fromEntries(entries.filter((_, at) => at !== label));
  return label === undefined ? features : [features, items[label] as T];
}
