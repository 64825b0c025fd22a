/** Concurrent calls of a model, joined into one run. */
import { cannot } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";
import { checkInteger, checkOptions } from "../base/options.ts";
import { interruptible } from "../graph/session/interrupt.ts";
import { checkRunOptions } from "../graph/session/options.ts";
import { Model, type ModelInputs, type ModelRunAsyncOptions, partsOf } from "../model/model.ts";
import type { ModelOutputs } from "../model/run/signature_runner.ts";
import { findSignature, type ModelSignature, type Signature } from "../model/signature.ts";
import { raw } from "../ops/raw.ts";
import { dispose, group } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { type BatchLimits, BatchQueue } from "./batch_queue.ts";
import { hasRows, joinRows, type Rows, rowsOf } from "./rows.ts";

/** The options of `batched`. */
export interface BatchedOptions {
  /** The most rows in one run, by default 64. A call that has more runs alone. */
  maxBatch?: number;
  /** Milliseconds that a call may wait for a run in progress to end. By default, as long as that takes. */
  maxWait?: number;
  /** Unfinished calls, by default 1,024, beyond which more fail with `RESOURCE_EXHAUSTED`. */
  maxQueue?: number;
}

interface Caller extends Rows {
  isAbandoned: boolean;
  resolve(outputs: ModelOutputs): void;
  reject(error: unknown): void;
}

export const BATCH_OPTIONS: readonly string[] = ["maxBatch", "maxWait", "maxQueue"];
const RUN_OPTIONS = ["signature", "outputs", "signal", "timeout"];
const ATTEMPT = "run the model";

const company = new WeakMap<ModelOutputs, number>();

/** How many calls shared the run that gave these outputs. */
export const callsSharing = (outputs: ModelOutputs): number => company.get(outputs) ?? 1;

export function batchLimits(attempt: string, options: BatchedOptions): Required<BatchedOptions> {
  const { maxBatch = 64, maxWait = Infinity, maxQueue = 1024 } = options;
  checkInteger(attempt, "maxBatch", maxBatch, [1]);
  checkInteger(attempt, "maxQueue", maxQueue, [1]);
  if (typeof maxWait !== "number" || !(maxWait >= 0))
    throw cannot(attempt, `maxWait must be a number of milliseconds, not ${show(maxWait)}`);
  return { maxBatch, maxWait, maxQueue };
}

/** What `batched` returns. */
export class BatchedModel implements Disposable {
  /** Those of the model. */
  readonly signatures: Readonly<Record<string, Signature>>;
  readonly #model: Model;
  readonly #limits: BatchLimits & { maxQueue: number };
  readonly #queues = new Map<string, BatchQueue<Caller>>();
  /** By the `signature` option. It is `null` for one whose calls cannot be joined. */
  readonly #joinable = new Map<string | undefined, ModelSignature | null>();
  #unfinished = 0;
  #isDisposed = false;

  /** @internal */
  constructor(model: Model, options: BatchedOptions = {}) {
    const attempt = "batch a model";
    if (!(model instanceof Model))
      throw cannot(attempt, `it takes what tf.loadModel gives, not ${show(model)}`);
    checkOptions(attempt, options, BATCH_OPTIONS);
    this.#limits = batchLimits(attempt, options);
    this.#model = model;
    this.signatures = model.signatures;
  }

  /** As `Model.runAsync`, but it may share its run with other calls. */
  async runAsync(inputs: ModelInputs = {}, options: ModelRunAsyncOptions = {}): Promise<ModelOutputs> {
    checkRunOptions(ATTEMPT, options, RUN_OPTIONS);
    options.signal?.throwIfAborted();
    if (this.#isDisposed)
      throw cannot("use this BatchedModel", "it has been disposed", { code: "FAILED_PRECONDITION" });
    if (this.#unfinished >= this.#limits.maxQueue) {
      const reason = `${this.#unfinished} calls are unfinished, which is the most. Try again, or raise maxQueue`;
      throw cannot("queue the run", reason, { code: "RESOURCE_EXHAUSTED" });
    }
    const signature = this.#signature(options.signature);
    const rows = signature && rowsOf(inputs, signature);
    this.#unfinished++;
    try {
      return await (rows ? this.#enqueue(rows, signature, options) : this.#model.runAsync(inputs, options));
    } finally {
      this.#unfinished--;
    }
  }

  /** Takes no more calls, and starts those that wait. The model stays yours to dispose. */
  dispose(): void {
    this.#isDisposed = true;
    for (const queue of this.#queues.values()) queue.flush();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #signature(asked: string | undefined): ModelSignature | null {
    if (!this.#joinable.has(asked)) {
      const signature = findSignature(partsOf(this.#model).signatures, asked);
      this.#joinable.set(asked, hasRows(signature) && this.#limits.maxBatch > 1 ? signature : null);
    }
    return this.#joinable.get(asked)!;
  }

  #enqueue(rows: Rows, signature: ModelSignature, options: ModelRunAsyncOptions): Promise<ModelOutputs> {
    const key = `${rows.key} ${options.outputs === undefined ? "" : JSON.stringify(options.outputs)} ${signature.name}`;
    const queue = this.#queues.get(key) ?? this.#newQueue(key, signature, structuredClone(options.outputs));
    let caller: Caller;
    const result = new Promise<ModelOutputs>((resolve, reject) => {
      caller = { count: rows.count, key, parts: rows.parts, isAbandoned: false, resolve, reject };
      queue.add(caller);
    });
    if (!options.signal && options.timeout === undefined) return result;
    const abandon = () => {
      queue.remove(caller);
      caller.isAbandoned = true;
      return true;
    };
    return interruptible(result, options, { hasStarted: () => false, abandon });
  }

  #newQueue(
    key: string,
    signature: ModelSignature,
    outputs: ModelRunAsyncOptions["outputs"],
  ): BatchQueue<Caller> {
    const run = (callers: Caller[]) => this.#run(callers, signature, outputs);
    const queue: BatchQueue<Caller> = new BatchQueue(
      this.#limits,
      run,
      () => this.#queues.get(key) === queue && this.#queues.delete(key),
    );
    this.#queues.set(key, queue);
    return queue;
  }

  /** A run that fails is halved until only those at fault are left with the error. */
  async #run(
    callers: Caller[],
    signature: ModelSignature,
    outputs: ModelRunAsyncOptions["outputs"],
  ): Promise<void> {
    try {
      using inputs = group(joinRows(callers, signature));
      const results = await this.#model.runAsync(inputs, { signature: signature.name, outputs });
      const shares = callers.length === 1 ? [results] : splitRows(results, callers);
      for (const [i, caller] of callers.entries()) {
        if (caller.isAbandoned) dispose(shares[i]);
        else caller.resolve(shares[i]!);
      }
    } catch (error) {
      if (callers.length === 1) return callers[0]!.reject(error);
      const half = callers.length >> 1;
      await Promise.all(
        [callers.slice(0, half), callers.slice(half)].map((part) => this.#run(part, signature, outputs)),
      );
    }
  }
}

/** Each caller's rows of the outputs, which it disposes. It throws if their number is not that of the inputs'. */
function splitRows(outputs: ModelOutputs, callers: readonly Rows[]): ModelOutputs[] {
  using _ = outputs;
  const sizes = Int32Array.from(callers, ({ count }) => count);
  const columns: [string, Tensor[]][] = [];
  try {
    for (const [name, whole] of Object.entries(outputs))
      columns.push([name, raw.SplitV(whole, sizes, 0, { num_split: sizes.length })]);
  } catch (error) {
    dispose(columns);
    throw error;
  }
  return callers.map((_, i) => {
    const own: Record<string, Tensor> = { ...outputs };
    for (const [name, parts] of columns) own[name] = parts[i]!;
    company.set(group(own), callers.length);
    return own as ModelOutputs;
  });
}

/**
 * Lets concurrent calls of a model share runs. Each row of a result must depend on that row of the inputs
 * alone, and a run must change no state, as one that fails is run again in parts. A lone call does not wait.
 *
 * @example
 * ```ts
 * using model = tf.loadModel("models/sentiment");
 * using shared = tf.batched(model, { maxBatch: 32 });
 * const reviews = ["a fine film", "too long"];
 * const results = await Promise.all(reviews.map((review) => shared.runAsync({ text: [review] })));
 * ```
 */
export function batched(model: Model, options?: BatchedOptions): BatchedModel {
  return new BatchedModel(model, options);
}
