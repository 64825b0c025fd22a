/** Batches of elements of like length, which waste little on padding. */
import { invalid } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";
import { checkChoice, checkInteger, checkOptions, refuseAsync } from "../base/options.ts";
import { raw } from "../ops/raw.ts";
import { asTensor } from "../tensor/convert.ts";
import { retain, type Tensor } from "../tensor/tensor.ts";
import { checkGrouping, LARGEST_RESERVED, stackAlike, stackRows } from "./batching.ts";
import { Layout } from "./element.ts";
import { applyTo, type Callback, ElementFunction } from "./element_function.ts";
import { PADDING_OPTIONS, Padding } from "./padding.ts";
import { Pipeline } from "./pipeline.ts";
import { consuming, free } from "./stream.ts";
import type { BucketOptions } from "./types.ts";

const ATTEMPT = "bucket a dataset by length";
const BUCKET = { dtype: "int64", shape: [] } as const;

/** Bucket `i` has the lengths from `boundaries[i - 1]` up to but not including `boundaries[i]`. */
export interface Buckets {
  readonly lengthOf: Callback;
  readonly boundaries: readonly number[];
  readonly batchSizes: number | readonly number[];
}

export function bucketBySequenceLength(input: Pipeline, buckets: Buckets, options: BucketOptions): Pipeline {
  checkOptions(ATTEMPT, options, [...PADDING_OPTIONS, "padToBucketBoundary", "noPadding"]);
  const { padToBucketBoundary = false, noPadding = false } = options;
  checkChoice(ATTEMPT, "padToBucketBoundary", padToBucketBoundary, [true, false]);
  checkChoice(ATTEMPT, "noPadding", noPadding, [true, false]);
  const { dropRemainder } = checkGrouping(1, options);
  const sizes = checkBuckets(buckets);
  const longest = padToBucketBoundary ? buckets.boundaries.map((boundary) => boundary - 1) : undefined;
  const at = (values: readonly number[], bucket: Tensor) => raw.GatherV2(values.map(BigInt), bucket, 0);

  const key = new ElementFunction("bucket", input.layout, (components) => [
    bucketOf(input.layout.pack(components), buckets, padToBucketBoundary),
  ]);
  const padding = noPadding ? undefined : new Padding(input.layout, options);
  const layout = (padding?.layout ?? input.layout).withShapes((shape) => shape && [-1, ...shape]);
  const size = new ElementFunction("batch_size", new Layout(0, [BUCKET]), ([bucket]) => [at(sizes, bucket!)]);
  const group = new Layout([0, 1], [BUCKET, { dtype: "variant", shape: [] }]);
  const batch = new ElementFunction("batch", group, ([bucket, elements]) => [
    padding?.op(elements!, at(sizes, bucket!), dropRemainder, layout, longest && at(longest, bucket!)) ??
      raw.BatchDatasetV2(elements, at(sizes, bucket!), dropRemainder, layout.attrs),
  ]);
  return new Pipeline({
    layout,
    inputs: [input],
    owns: [key, size, batch, ...(padding ? [padding] : [])],
    op: (handle) =>
      raw.GroupByWindowDataset(handle, key.captures, batch.captures, size.captures, {
        ...layout.attrs,
        key_func: key.function,
        reduce_func: batch.function,
        window_size_func: size.function,
      }),
    *stream(pass) {
      const waiting = sizes.map((): Tensor[][] => []);
      const flush = (bucket: number) =>
        stackRows(
          waiting[bucket]!,
          (column, i) => padding?.stack(column, i, longest?.[bucket]) ?? stackAlike(column),
        );
      try {
        for (const item of input.open(pass)) {
          if (!Array.isArray(item)) {
            yield item;
            continue;
          }
          const found = yield* key.call(item.map(retain), pass);
          const bucket = consuming(found, () => Number(found[0]!.item()));
          if (waiting[bucket]!.push(item) === sizes[bucket]) yield flush(bucket);
        }
        for (const [bucket, rows] of waiting.entries())
          if (rows.length > 0 && !dropRemainder) yield flush(bucket);
      } finally {
        waiting.flat().forEach(free);
      }
    },
  });
}

/** Gives the batch size of each bucket. */
function checkBuckets({ lengthOf, boundaries, batchSizes }: Buckets): number[] {
  refuseAsync("bucketBySequenceLength", lengthOf);
  const rises = (boundary: number, i: number) =>
    Number.isSafeInteger(boundary) && boundary > (boundaries[i - 1] ?? 0);
  if (
    !Array.isArray(boundaries) ||
    boundaries.length === 0 ||
    !boundaries.every(rises) ||
    boundaries.at(-1) > 2 ** 31
  )
    throw invalid(
      `Cannot ${ATTEMPT}: the boundaries must be rising integers from 1 to 2^31, not ${show(boundaries)}`,
    );
  const count = boundaries.length + 1;
  const sizes: unknown[] = Array.isArray(batchSizes) ? batchSizes : Array(count).fill(batchSizes);
  if (sizes.length !== count)
    throw invalid(
      `Cannot ${ATTEMPT}: the boundaries make ${count} buckets, and there are ${sizes.length} batch sizes`,
    );
  return sizes.map((size) => checkInteger(ATTEMPT, "a batch size", size, [1, LARGEST_RESERVED]));
}

function bucketOf(element: unknown, { lengthOf, boundaries }: Buckets, isBounded: boolean): Tensor {
  const given = applyTo("bucketBySequenceLength", lengthOf, element);
  if (typeof given === "number" && given < 0)
    throw invalid(`Cannot ${ATTEMPT}: the function is traced, so shape has -1 for a length. Use x.dim(0)`);
  const length = raw.Cast(raw.Reshape(asTensor(given, ATTEMPT), []), { DstT: "int64" });
  if (isBounded) {
    const problem = "With padToBucketBoundary, each length must be below the last boundary, and one is";
    raw.Assert(raw.Less(length, BigInt(boundaries.at(-1)!)), [asTensor(problem, ATTEMPT), length]);
  }
  return raw.Sum(raw.Cast(raw.GreaterEqual(length, boundaries.map(BigInt)), { DstT: "int64" }), 0);
}
