import { cannot } from "../../../ffi/error.ts";
import { checkInteger } from "../../base/options.ts";
import { tensor } from "../../tensor/create.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { Optimizer } from "../optimizers/optimizer.ts";
import { Settings } from "../optimizers/settings.ts";
import { MONITOR_OPTIONS, Monitor, type MonitorOptions, type Watchable } from "./monitor.ts";
import type { Resumable } from "./resume.ts";
import type { Epoch } from "./types.ts";

/** The options of `fit`'s `reduceLROnPlateau`. Its `minDelta` is 0.0001 by default. */
export interface PlateauOptions extends MonitorOptions {
  /** What the rate is multiplied by. 0.1 by default. */
  factor?: number;
  /** The rate falls after this many epochs in a row with no improvement. 10 by default. */
  patience?: number;
  /** The epochs to wait after a fall, before counting again. */
  cooldown?: number;
  /** The rate falls no lower. */
  minLr?: number;
}

const OPTIONS = [...MONITOR_OPTIONS, "factor", "patience", "cooldown", "minLr"] as const;

/** Lowers the learning rate when training has stopped improving, by Keras's rule. */
export class Plateau implements Resumable {
  readonly #optimizer: Optimizer;
  readonly #monitor: Monitor;
  readonly #factor: number;
  readonly #patience: number;
  readonly #cooldown: number;
  readonly #least: number;
  #best: number;
  #waited = 0;
  #cooling = 0;

  constructor(optimizer: Optimizer, scores: Watchable, options: PlateauOptions) {
    const attempt = "reduce the learning rate on a plateau";
    const settings = new Settings(attempt, options, OPTIONS);
    if (!optimizer.namedVariables().has("learning_rate"))
      throw cannot(attempt, "it follows a schedule. Give the optimizer a number as its learningRate");
    this.#optimizer = optimizer;
    this.#monitor = new Monitor(settings, scores, 1e-4);
    this.#best = this.#monitor.worst;
    this.#factor = settings.number("factor", "between 0 and 1", 0.1);
    this.#patience = checkInteger(attempt, "patience", options.patience ?? 10);
    this.#cooldown = checkInteger(attempt, "cooldown", options.cooldown ?? 0);
    this.#least = settings.number("minLr", "of at least 0", 0);
  }

  observe(result: Epoch<string>): void {
    const value = this.#monitor.read(result);
    if (this.#cooling > 0) this.#cooling--;
    if (this.#monitor.improves(value, this.#best)) [this.#best, this.#waited] = [value, 0];
    else if (this.#cooling === 0 && ++this.#waited >= this.#patience) this.#reduce();
  }

  save(): Record<string, Tensor> {
    return { [this.#key]: tensor([this.#best, this.#waited, this.#cooling], { dtype: "float64" }) };
  }

  load(read: (name: string) => Tensor | undefined): void {
    const counts = read(this.#key)?.toArray<[number, number, number]>();
    if (counts) [this.#best, this.#waited, this.#cooling] = counts;
  }

  #reduce(): void {
    const rate = this.#optimizer.learningRate;
    if (rate <= this.#least) return;
    this.#optimizer.learningRate = Math.max(rate * this.#factor, this.#least);
    [this.#waited, this.#cooling] = [0, this.#cooldown];
  }

  get #key(): string {
    return `plateau/${this.#monitor.name}`;
  }
}
