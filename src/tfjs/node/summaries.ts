/** The event files of `tf.node`. */
import { resolve } from "node:path";
import type { Tensor as TfjsTensor } from "@tensorflow/tfjs-core";
import { localPath } from "../../base/paths.ts";
import { SummaryWriter } from "../../io/events/summary_writer.ts";
import { fromTfjs } from "../exchange.ts";
import { isolated } from "../register.ts";

/** Logs values for TensorBoard. Each is in the file by the time its call returns. */
export class SummaryFileWriter {
  readonly #writer: SummaryWriter;

  /** @internal */
  constructor(folder: string) {
    this.#writer = new SummaryWriter(folder);
  }

  scalar(name: string, value: TfjsTensor | number, step: number, _description?: string): void {
    isolated(() => this.#writer.scalar(name, typeof value === "number" ? value : fromTfjs(value), step));
  }

  histogram(name: string, data: TfjsTensor, step: number, buckets?: number, _description?: string): void {
    isolated(() => this.#writer.histogram(name, fromTfjs(data), step, { buckets }));
  }

  flush(): void {
    this.#writer.flush();
  }
}

/** These have no `close`, so a folder has only one. */
const writers = new Map<string, SummaryFileWriter>();

/** The writer for a folder. Nothing is queued, and the file's name ends in `.v2`, whatever the other arguments say. */
export function summaryFileWriter(
  logdir: string,
  _maxQueue?: number,
  _flushMillis?: number,
  _filenameSuffix?: string,
): SummaryFileWriter {
  const folder = resolve(localPath(logdir, "write summaries"));
  if (!writers.has(folder)) writers.set(folder, new SummaryFileWriter(folder));
  return writers.get(folder)!;
}
