import { invalid } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { checkChoice } from "../../base/options.ts";
import { raw } from "../../ops/raw.ts";
import { isRecord } from "../../tensor/structure.ts";
import { Tensor } from "../../tensor/tensor.ts";
import type { EvaluateOptions, Measure, Predictor } from "./types.ts";

export const TASK_OPTIONS: readonly string[] = ["loss", "metrics", "signal", "xla"];
/** The other fields of an epoch's result. */
const RESERVED = ["loss", "epoch", "seconds", "validation"];

/** A model and how it is judged: what `fit` and `evaluate` have in common. */
export class Task {
  readonly attempt: string;
  /** "loss", then the metrics. */
  readonly names: readonly string[];
  readonly xla: boolean;
  readonly signal: AbortSignal | undefined;
  readonly #model: Predictor<unknown, unknown>;
  readonly #measures: ReadonlyMap<string, Measure<unknown, unknown>>;

  constructor(attempt: string, model: unknown, options: EvaluateOptions<never, never, string>) {
    const { loss, metrics = {}, signal, xla = false } = options;
    const refuse = (problem: string) => invalid(`Cannot ${attempt}: ${problem}`);
    if (typeof model !== "function" && typeof Object(model).forward !== "function")
      throw refuse(`it must have a forward method, or be a function, and it is ${show(model)}`);
    if (!isRecord(metrics))
      throw refuse(`metrics must be an object such as { accuracy: tf.nn.accuracy }, not ${show(metrics)}`);
    const taken = RESERVED.find((name) => Object.hasOwn(metrics, name));
    if (taken) throw refuse(`the result has its own "${taken}". Give that metric another name`);
    const measures = new Map<string, unknown>([["loss", loss], ...Object.entries(metrics)]);
    for (const [name, measure] of measures) {
      if (typeof measure !== "function")
        throw refuse(`${show(name)} must be a function of labels and predictions, not ${show(measure)}`);
    }
    if (signal !== undefined && !(signal instanceof AbortSignal))
      throw refuse(`signal must be an AbortSignal, not ${show(signal)}`);
    this.attempt = attempt;
    this.names = [...measures.keys()];
    this.xla = checkChoice(attempt, "xla", xla, [true, false]);
    this.signal = signal;
    this.#model = model as Predictor<unknown, unknown>;
    this.#measures = measures as Map<string, Measure<unknown, unknown>>;
  }

  predict(x: unknown, training: boolean): unknown {
    const model = this.#model;
    return typeof model === "function" ? model(x, { training }) : model.forward(x, { training });
  }

  /** The loss or a metric, as a scalar. */
  measure(name: string, labels: unknown, predictions: unknown): Tensor {
    const given = this.#measures.get(name)!(labels, predictions);
    if (!(given instanceof Tensor))
      throw invalid(`Cannot ${this.attempt}: ${show(name)} must return a Tensor, not ${show(given)}`);
    const value = given.dtype.includes("float") ? given : raw.Cast(given, { DstT: "float32" });
    return value.rank === 0 ? value : value.mean();
  }

  /** A batch's scores in the order of `names`, as one vector, so that a step has one result to read. */
  scores(loss: Tensor, labels: unknown, predictions: unknown): Tensor {
    const metrics = this.names.slice(1).map((name) => this.measure(name, labels, predictions));
    const scores = [loss, ...metrics];
    const DstT = scores.some(({ dtype }) => dtype === "float64") ? "float64" : "float32";
    return raw.Pack(scores.map((score) => (score.dtype === DstT ? score : raw.Cast(score, { DstT }))));
  }
}
