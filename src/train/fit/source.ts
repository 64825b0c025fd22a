/** Where batches come from: a dataset, or examples in memory. */
import { cannot } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { checkChoice, checkInteger } from "../../base/options.ts";
import { Dataset } from "../../data/dataset.ts";
import { sparseSoftmaxCrossEntropy } from "../../nn/losses/aliases.ts";
import { Examples } from "./examples.ts";
import type { Batch } from "./rows.ts";
import type { Task } from "./task.ts";
import type { AnyFitOptions } from "./types.ts";

export interface Source extends Disposable {
  /** What errors call it. */
  readonly what: string;
  /** The batches in a pass, if that is known. */
  readonly length: number | null;
  /** Begins a pass. The caller owns each batch. */
  open(): Iterator<Batch> | AsyncIterator<Batch>;
}

type SourceOptions = Pick<
  AnyFitOptions,
  "batchSize" | "sampleWeight" | "shuffle" | "seed" | "validationSplit"
>;

/** What a dataset does in the place of each option for tensors. */
const DATASET_WAYS: Record<keyof SourceOptions, string> = {
  batchSize: "Use its batch method",
  sampleWeight: "Give it elements [x, y, weight]",
  shuffle: "Use its shuffle method",
  seed: "Give it to its shuffle method",
  validationSplit: "Split it with take and skip, and give one part as validation",
};

/** The passes that have been begun here. A seeded shuffle gives its nth order on its nth pass. */
const passesBegun = new WeakMap<Dataset<unknown>, number>();

export class DatasetSource implements Source {
  readonly what: string;
  readonly length: number | null;
  readonly #dataset: Dataset<Batch>;

  constructor(task: Task, dataset: Dataset<Batch>, { what, ...options }: SourceOptions & { what: string }) {
    for (const [name, way] of Object.entries(DATASET_WAYS)) {
      if (![undefined, false, 0].includes(Reflect.get(options, name)))
        throw task.error(`${name} is for tensors and arrays, and ${what} is a Dataset. ${way}`);
    }
    this.what = what;
    this.length = dataset.cardinality();
    this.#dataset = dataset;
  }

  get passes(): number {
    return passesBegun.get(this.#dataset) ?? 0;
  }

  open(): Iterator<Batch> | AsyncIterator<Batch> {
    const dataset = this.#dataset;
    passesBegun.set(dataset, this.passes + 1);
    // Waiting off the JS thread costs more than a small step, so it is kept for the sources that may need it.
    return this.length === null ? dataset[Symbol.asyncIterator]() : dataset[Symbol.iterator]();
  }

  /** The dataset is the caller's. */
  [Symbol.dispose](): void {}
}

export function batchSizeOf({ attempt }: Task, { batchSize = 32 }: SourceOptions): number {
  return checkInteger(attempt, "batchSize", batchSize, [1]);
}

/** A source of `[x, y]` or `[x, y, weight]`. `kind` is "" or "validation ". */
export function labelledSource(
  task: Task,
  data: unknown,
  options: SourceOptions & { loss: unknown },
  kind = "",
): Source {
  const isLabelled = (parts: unknown): parts is Batch =>
    Array.isArray(parts) && [2, 3].includes(parts.length);
  if (data instanceof Dataset) {
    const what = `the ${kind}dataset`;
    if (isLabelled(data.elementSpec)) return new DatasetSource(task, data, { ...options, what });
    throw task.error(
      `${what} must have elements [x, y] or [x, y, weight], and it is a ${data}. Pair two tensors, as in fromTensorSlices([tf.tensor(x), tf.tensor(y)]), or use map`,
    );
  }
  const what = `the ${kind}data`;
  if (!isLabelled(data))
    throw task.error(`${what} must be a Dataset, [x, y] or [x, y, weight], not ${show(data)}`);
  const { sampleWeight, shuffle = false, seed } = options;
  const [x, y, weight = sampleWeight] = data;
  if (sampleWeight !== undefined && weight !== sampleWeight)
    throw task.error(`${what} has weights, and sampleWeight is given too. Choose one`);
  checkChoice(task.attempt, "shuffle", shuffle, [true, false]);
  if (seed !== undefined) checkInteger(task.attempt, "seed", seed, [Number.MIN_SAFE_INTEGER]);
  const parts = weight === undefined ? [x, y] : [x, y, weight];
  const hasClasses = options.loss === sparseSoftmaxCrossEntropy;
  const examples = new Examples(task, parts, { what, batchSize: batchSizeOf(task, options), hasClasses });
  if (shuffle) examples.shuffle(seed);
  return examples;
}

/** Keras takes `x` and `y` as two arguments, which would put the labels in the place of the options. */
export function refuseUnpaired(attempt: string, options: unknown, extra: readonly unknown[]): void {
  if (Object(extra[0]).loss && !Object(options).loss)
    throw cannot(attempt, "it takes the inputs and the labels as one argument. Give [x, y]");
}
