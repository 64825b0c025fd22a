import { join } from "node:path";
import { localPath } from "../../base/paths.ts";
import { SummaryWriter } from "../../io/events/mod.ts";
import type { Epoch } from "./types.ts";

/** TensorBoard's runs `train` and `validation`. They share their tags, so that it draws them on one chart. */
export class EpochLog implements Disposable {
  readonly #dir: string;
  readonly #train: SummaryWriter;
  #validation: SummaryWriter | undefined;

  constructor(dir: string | URL) {
    this.#dir = localPath(dir, "write summaries");
    this.#train = new SummaryWriter(join(this.#dir, "train"));
  }

  write({ epoch, seconds: _, validation, ...scores }: Epoch): void {
    for (const [name, value] of Object.entries(scores)) this.#train.scalar(name, value, epoch);
    if (!validation) return;
    this.#validation ??= new SummaryWriter(join(this.#dir, "validation"));
    for (const [name, value] of Object.entries(validation)) this.#validation.scalar(name, value, epoch);
  }

  [Symbol.dispose](): void {
    this.#train.close();
    this.#validation?.close();
  }
}
