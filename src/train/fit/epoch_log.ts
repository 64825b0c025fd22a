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
    writeScores(this.#train, scores, epoch);
    if (!validation) return;
    this.#validation ??= new SummaryWriter(join(this.#dir, "validation"));
    writeScores(this.#validation, validation, epoch);
  }

  [Symbol.dispose](): void {
    this.#train.close();
    this.#validation?.close();
  }
}

/** A metric with a value for each class gets a tag for each. */
function writeScores(run: SummaryWriter, scores: object, epoch: number): void {
  for (const [name, score] of Object.entries(scores) as [string, number | number[]][]) {
    if (typeof score === "number") run.scalar(name, score, epoch);
    else for (const [at, value] of score.entries()) run.scalar(`${name}/${at}`, value, epoch);
  }
}
