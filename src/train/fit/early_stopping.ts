import { checkInteger } from "../../base/options.ts";
import { tensor } from "../../tensor/create.ts";
import { dispose, keep } from "../../tensor/scope.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { Settings } from "../optimizers/settings.ts";
import { MONITOR_OPTIONS, Monitor, type MonitorOptions, type Watchable } from "./monitor.ts";
import type { Resumable } from "./resume.ts";
import type { Task } from "./task.ts";
import type { Epoch } from "./types.ts";

/** The options of `fit`'s `earlyStopping`. */
export interface EarlyStoppingOptions extends MonitorOptions {
  /** It stops after this many epochs in a row with no improvement. By default, after the first. */
  patience?: number;
  /** Whether the model ends with the weights of its best epoch, even if it ran them all. */
  restoreBestWeights?: boolean;
  /** An improvement restarts the count only if it is better than this too. */
  baseline?: number;
  /** How many of the first epochs are not judged. */
  startFromEpoch?: number;
}

const OPTIONS = [...MONITOR_OPTIONS, "patience", "restoreBestWeights", "baseline", "startFromEpoch"] as const;

/** Tells when training has stopped improving, by Keras's rule, and keeps the best weights. */
export class EarlyStopping implements Resumable, Disposable {
  readonly #task: Task;
  readonly #monitor: Monitor;
  readonly #patience: number;
  readonly #restores: boolean;
  readonly #baseline: number;
  readonly #warmUp: number;
  #best: number;
  #bestEpoch = 0;
  #waited = 0;
  /** One for each of the task's variables. */
  #weights: Tensor[] = [];

  constructor(task: Task, scores: Watchable, options: EarlyStoppingOptions) {
    const settings = new Settings("stop early", options, OPTIONS);
    this.#task = task;
    this.#monitor = new Monitor(settings, scores, 0);
    this.#best = this.#monitor.worst;
    this.#patience = checkInteger(settings.attempt, "patience", options.patience ?? 0);
    this.#warmUp = checkInteger(settings.attempt, "startFromEpoch", options.startFromEpoch ?? 0);
    this.#restores = settings.flag("restoreBestWeights");
    this.#baseline =
      options.baseline === undefined ? this.#best : settings.number("baseline", "that is finite");
  }

  get monitored(): string {
    return this.#monitor.name;
  }

  observe(result: Epoch<string>): void {
    if (result.epoch <= this.#warmUp) return;
    const value = this.#monitor.read(result);
    this.#waited++;
    if (!this.#monitor.improves(value, this.#best)) return;
    [this.#best, this.#bestEpoch] = [value, result.epoch];
    if (this.#monitor.improves(value, this.#baseline)) this.#waited = 0;
    if (!this.#restores) return;
    dispose(this.#weights);
    this.#weights = this.#task.state().map((variable) => variable.read());
  }

  /** Whether to stop after this epoch, the last that it observed. */
  isDue(epoch: number): boolean {
    return epoch > 1 && epoch !== this.#bestEpoch && this.#waited >= Math.max(1, this.#patience);
  }

  /** Gives the model its best weights, if it keeps them, and tells their epoch. */
  restore(): number | undefined {
    if (this.#weights.length === 0) return undefined;
    const variables = this.#task.state();
    for (const [at, weight] of this.#weights.entries()) variables[at]!.assign(weight);
    return this.#bestEpoch;
  }

  save(): Record<string, Tensor> {
    const counts = tensor([this.#best, this.#bestEpoch, this.#waited], { dtype: "float64" });
    const weights = this.#weights.map((weight, at) => [`${this.#key}/${at}`, weight]);
    return { [this.#key]: counts, ...Object.fromEntries(weights) };
  }

  load(read: (name: string) => Tensor | undefined): void {
    const counts = read(this.#key)?.toArray<[number, number, number]>();
    if (!counts) return;
    [this.#best, this.#bestEpoch, this.#waited] = counts;
    if (this.#restores)
      this.#weights = keep(this.#task.state().flatMap((_, at) => read(`${this.#key}/${at}`) ?? []));
  }

  /** A run that monitors another score starts afresh. */
  get #key(): string {
    return `early_stopping/${this.#monitor.name}`;
  }

  [Symbol.dispose](): void {
    dispose(this.#weights);
  }
}
