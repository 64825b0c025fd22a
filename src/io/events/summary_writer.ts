/** Writes event files for TensorBoard. */

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import { type Event, encode, type Init, type Summary_Value } from "../../../meta/protos/mod.ts";
import { show } from "../../../meta/show.ts";
import { fileError } from "../../base/file_errors.ts";
import { checkInteger, checkOptions, refuseStray } from "../../base/options.ts";
import { localPath } from "../../base/paths.ts";
import { eagerly } from "../../ops/state.ts";
import type { Input } from "../../ops/types.ts";
import { tidy } from "../../tensor/scope.ts";
import { RecordWriter } from "../records/mod.ts";
import { histogramSummary, imageSummary, oneNumber, scalarSummary, textSummary } from "./encode_summary.ts";

const MAX_BUCKETS = 65536;

let filesMade = 0;

/**
 * Logs values for TensorBoard, to a new event file in a folder. Each is in the file by the time its call
 * returns, so nothing is lost if the writer is never closed.
 *
 * @example
 * ```ts
 * using log = new tf.SummaryWriter("logs/train");
 * log.scalar("loss", 0.25, 1);
 * log.histogram("weights", tf.tensor([0.1, -0.4, 0.3]), 1);
 * ```
 */
export class SummaryWriter implements Disposable {
  /** The event file. */
  readonly path: string;
  #records: RecordWriter | undefined;

  /** Makes the folder if it is not there. */
  constructor(dir: string | URL, ...extra: []) {
    refuseStray("create a SummaryWriter", [dir], extra);
    const folder = localPath(dir, "write summaries");
    try {
      mkdirSync(folder, { recursive: true });
    } catch (cause) {
      if ((cause as NodeJS.ErrnoException).code !== "EEXIST") throw fileError(`create ${folder}`, cause);
      throw invalid(`Cannot write summaries in ${folder}: it is a file. Name a folder`);
    }
    this.path = join(folder, newFileName());
    this.#records = new RecordWriter(this.path);
    this.#append({ file_version: "brain.Event:2", source_metadata: { writer: "tensorflow-ffi" } });
  }

  /** Logs one number, as a float32. */
  scalar(tag: string, value: Input, step: Input, ...extra: []): void {
    refuseStray("run SummaryWriter.scalar", [tag, value, step], extra);
    this.#log("scalar", tag, step, (attempt) => scalarSummary(value, attempt));
  }

  /** Logs how the finite elements of `values` are spread, over 30 buckets unless told otherwise. */
  histogram(tag: string, values: Input, step: Input, options: { buckets?: number } = {}, ...extra: []): void {
    refuseStray("run SummaryWriter.histogram", [tag, values, step, options], extra);
    this.#log("histogram", tag, step, (attempt) => {
      checkOptions(attempt, options, ["buckets"]);
      const buckets = checkInteger(attempt, "buckets", options.buckets ?? 30, [1, MAX_BUCKETS]);
      return histogramSummary(values, attempt, buckets);
    });
  }

  /**
   * Logs `[height, width]`, `[height, width, channels]`, a batch of the latter, or the bytes of an image
   * file. Floats run from 0 to 1, and integers from 0 to 255.
   */
  image(tag: string, image: Input, step: Input, ...extra: []): void {
    refuseStray("run SummaryWriter.image", [tag, image, step], extra);
    this.#log("image", tag, step, (attempt) => imageSummary(image, attempt));
  }

  /** Logs Markdown, or a table of it. */
  text(tag: string, text: Input, step: Input, ...extra: []): void {
    refuseStray("run SummaryWriter.text", [tag, text, step], extra);
    this.#log("text", tag, step, (attempt) => textSummary(text, attempt));
  }

  /** Has nothing left to do, as every value is written at once. Harmless after `close`. */
  flush(): void {
    this.#records?.flush();
  }

  /** Closes the file. Closing twice is harmless. */
  close(): void {
    const records = this.#records;
    this.#records = undefined;
    records?.close();
  }

  /** The same as `close`. */
  dispose(): void {
    this.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #log(kind: string, tag: string, step: Input, summarize: (attempt: string) => Init<Summary_Value>): void {
    const attempt = `log the ${kind} ${show(tag)}`;
    if (typeof tag !== "string" || tag === "")
      throw invalid(`Cannot ${attempt}: the tag must be a non-empty string`);
    if (!this.#records)
      throw new TensorFlowError("FAILED_PRECONDITION", `Cannot ${attempt}: the SummaryWriter is closed`);
    // Tapes and profiles should not see the ops that logging runs.
    eagerly(() =>
      tidy(() =>
        this.#append({ step: toStep(step, attempt), summary: { value: [{ tag, ...summarize(attempt) }] } }),
      ),
    );
  }

  #append(event: Init<Event>): void {
    this.#records!.write(encode("Event", { wall_time: Date.now() / 1000, ...event }));
    this.#records!.flush();
  }
}

function toStep(given: Input, attempt: string): number | bigint {
  const step = oneNumber(given, attempt, "the step");
  if (typeof step === "bigint" ? BigInt.asIntN(64, step) === step : Number.isSafeInteger(step)) return step;
  throw invalid(`Cannot ${attempt}: the step must be an integer that fits int64, not ${show(step)}`);
}

/** Readers take a run's files in order of name. The random part parts machines, processes and workers. */
function newFileName(): string {
  const now = Date.now();
  const order = `${now % 1000}`.padStart(3, "0") + `${filesMade++}`.padStart(6, "0");
  const unique = `${process.pid}.${Math.random().toString(36).slice(2, 10)}`;
  return `events.out.tfevents.${Math.floor(now / 1000)}.${order}.${unique}.v2`;
}
