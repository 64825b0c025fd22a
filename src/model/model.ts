/** A loaded model, whatever it was loaded from. */
import { TensorFlowError } from "../../ffi/error.ts";
import { checkOptions } from "../base/options.ts";
import { currentBuilder } from "../graph/builder.ts";
import { mode } from "../ops/state.ts";
import type { Operand } from "../tensor/operand.ts";
import type { TensorLike } from "../tensor/values.ts";
import type { HasVariables } from "../variable/stateful.ts";
import type { Variable } from "../variable/variable.ts";
import type { MetaGraph } from "./formats/saved_model/meta_graph.ts";
import { Endpoint, type ModelOutputs } from "./run/endpoint.ts";
import { type ModelFunction, savedFunctions } from "./run/live/functions.ts";
import { LiveRunner } from "./run/live/runner.ts";
import type { Runner } from "./run/runner.ts";
import type { SessionRunner } from "./run/session_runner.ts";
import {
  DEFAULT_SIGNATURE,
  noSuchSignature,
  publicSignatures,
  type Signature,
  type Wiring,
} from "./signature.ts";

/** A model's inputs by name. Plain values are converted to each input's dtype. */
export type ModelInputs = Readonly<Record<string, Operand | TensorLike | undefined>>;

/** The options of `Model.run`. */
export interface ModelRunOptions {
  /** By default `serving_default`, or the only one. */
  signature?: string;
  /** The outputs to compute. By default, all. */
  outputs?: readonly string[];
}

/** The options of `Model.runAsync`. */
export interface ModelRunAsyncOptions extends ModelRunOptions {
  /** Rejects the run when it aborts. */
  signal?: AbortSignal;
  /** Milliseconds after which the run fails with `DEADLINE_EXCEEDED`. */
  timeout?: number;
}

/** What a model is made of, for the rest of the package. */
export interface ModelParts {
  readonly wirings: readonly Wiring[];
  readonly runner: Runner;
  /** Absent for a frozen graph. */
  readonly metaGraph?: MetaGraph;
}

const RUN_OPTIONS = ["signature", "outputs"];
const ASYNC_OPTIONS = [...RUN_OPTIONS, "signal", "timeout"];
const ATTEMPT = "run the model";

/** The parts of a model that has not been disposed. */
export let partsOf: (model: Model) => ModelParts;

/** What `loadSavedModel` and `loadGraphModel` return. */
export class Model implements HasVariables, Disposable {
  /** The inputs and outputs of each signature. */
  readonly signatures: Readonly<Record<string, Signature>>;
  #parts: ModelParts | undefined;
  /** By the `signature` option, so the default one is under `undefined`. */
  readonly #endpoints = new Map<string | undefined, Endpoint>();
  #functions: Readonly<Record<string, ModelFunction>> | undefined;

  static {
    partsOf = (model) => model.#liveParts();
  }

  /** @internal */
  constructor(parts: ModelParts) {
    this.#parts = parts;
    this.signatures = publicSignatures(parts.wirings);
  }

  /** Each weight once. Every way of running or saving the model sees an assignment to one. */
  get variables(): Variable[] {
    return [...this.#liveRunner().state.variables];
  }

  /** Those of `variables` that are trainable. */
  get trainableVariables(): Variable[] {
    return this.variables.filter((variable) => variable.trainable);
  }

  /** The variables by name. A name that was used before gets a number. */
  namedVariables(): Map<string, Variable> {
    const named = new Map<string, Variable>();
    for (const variable of this.variables) {
      let name = variable.name;
      for (let count = 1; named.has(name); count++) name = `${variable.name}_${count}`;
      named.set(name, variable);
    }
    return named;
  }

  /** Each signature as a function of its named inputs, and the other functions that were saved with the model. */
  get functions(): Readonly<Record<string, ModelFunction>> {
    const runner = this.#liveRunner();
    this.#functions ??= Object.fromEntries([
      ...Object.keys(this.signatures).map((signature) => [
        signature,
        (inputs: ModelInputs) => this.run(inputs, { signature }),
      ]),
      ...savedFunctions(runner, () => this.#liveParts()),
    ]);
    return this.#functions!;
  }

  /** Runs a signature, and gives its outputs by name. Tapes record it, and compiled functions take it in. */
  run(inputs: ModelInputs = {}, options?: ModelRunOptions): ModelOutputs {
    if (options !== undefined) checkOptions(ATTEMPT, options, RUN_OPTIONS);
    if (mode.recorders.length > 0 || currentBuilder()) this.#liveRunner();
    const { route, feeds } = this.#endpoint(options?.signature).bind(inputs, options?.outputs);
    return route.name(route.call.run(feeds));
  }

  /** Runs a signature off the JS thread. The inputs, and the model, may be disposed meanwhile. */
  async runAsync(inputs: ModelInputs = {}, options: ModelRunAsyncOptions = {}): Promise<ModelOutputs> {
    checkOptions(ATTEMPT, options, ASYNC_OPTIONS);
    const { signature, outputs, signal, timeout } = options;
    const { route, feeds } = this.#endpoint(signature).bind(inputs, outputs);
    return route.name(await route.call.runAsync(feeds, { signal, timeout }));
  }

  /** Whether `dispose` has been called. */
  get disposed(): boolean {
    return this.#parts === undefined;
  }

  /** Frees the model. Runs in flight finish, and outputs stay valid. */
  dispose(): void {
    this.#parts?.runner.dispose();
    this.#parts = undefined;
    this.#endpoints.clear();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** A session is the fastest way to serve, but nothing else can reach its state. So the state moves, once. */
  #liveRunner(): LiveRunner {
    const parts = this.#liveParts();
    if (parts.runner instanceof LiveRunner) return parts.runner;
    const runner = new LiveRunner((parts.runner as SessionRunner).session, parts);
    this.#parts = { ...parts, runner };
    this.#endpoints.clear();
    parts.runner.dispose();
    return runner;
  }

  #endpoint(asked: string | undefined): Endpoint {
    const known = this.#endpoints.get(asked);
    if (known) return known;
    const { wirings, runner } = this.#liveParts();
    const wiring =
      asked === undefined && wirings.length === 1
        ? wirings[0]
        : wirings.find(({ name }) => name === (asked ?? DEFAULT_SIGNATURE));
    if (!wiring) throw noSuchSignature(asked, Object.keys(this.signatures));
    const endpoint = new Endpoint(wiring, runner);
    this.#endpoints.set(asked, endpoint);
    return endpoint;
  }

  #liveParts(): ModelParts {
    if (this.#parts) return this.#parts;
    throw new TensorFlowError("FAILED_PRECONDITION", "Cannot use this Model: it has been disposed");
  }
}
