/** CSV files as a Dataset. */
import { statSync } from "node:fs";
import { invalid } from "../../../ffi/error.ts";
import { expandPattern } from "../../io/records/paths.ts";
import { tensor } from "../../tensor/create.ts";
import { tidy } from "../../tensor/scope.ts";
import { Dataset } from "../dataset.ts";
import { readBlocks } from "./blocks.ts";
import { inferSchema, type Schema } from "./columns.ts";
import { type CsvElement, type CsvOptions, type CsvValue, checkCsvOptions } from "./options.ts";

/** Files up to this size are read at once, so that the stages after them run on tf.data's threads. */
const SMALL_BYTES = 2 ** 21;

/** One element for each row of the files that a path, a glob or a list of them names. */
export function csvDataset<const O extends CsvOptions = Record<never, never>>(
  pattern: string | readonly string[],
  given?: O,
): Dataset<CsvElement<O>> {
  checkCsvOptions(given === undefined ? {} : given);
  // Each pass reads the options again, and must not see the caller's later changes.
  const options: CsvOptions = structuredClone(given ?? {});
  const paths = expandPattern(pattern);
  if (paths.length === 0) throw invalid("Cannot read CSV: the list of files is empty");
  const bytes = paths.reduce((sum, path) => sum + sizeOf(path), 0);
  const schema = inferSchema(paths, options);
  const blocks = () => readBlocks(paths, schema.columns, options);
  const whole = bytes <= SMALL_BYTES ? gather(blocks()) : undefined;
  const dataset = whole?.length ? inMemory(schema, whole) : streamed(schema, blocks);
  return dataset as Dataset<CsvElement<O>>;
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

function inMemory(schema: Schema, blocks: readonly CsvValue[][][]): Dataset<unknown> {
  let dataset!: Dataset<unknown>;
  tidy(() => {
    const tensors = schema.columns.map(({ dtype }, at) =>
      tensor(
        blocks.flatMap((block) => block[at] ?? []),
        { dtype },
      ),
    );
    dataset = Dataset.fromTensorSlices(nest(schema, tensors));
  });
  return dataset;
}

function streamed(schema: Schema, blocks: () => Iterable<CsvValue[][]>): Dataset<unknown> {
  const spec = nest(
    schema,
    schema.columns.map(({ dtype }) => ({ dtype, shape: [null] })),
  );
  function* elements(): Generator<unknown> {
    for (const block of blocks()) yield nest(schema, block);
  }
  using batches = Dataset.fromIterable(elements, { spec });
  return batches.unbatch();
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
