/** A loaded model, whatever it was loaded from. */
import { cannot } from "../../ffi/error.ts";
import { checkOptions } from "../base/options.ts";
import { currentBuilder } from "../graph/builder.ts";
import { UniqueNames } from "../graphdef/unique_names.ts";
import { mode } from "../ops/state.ts";
import type { Composite } from "../tensor/composite.ts";
import type { Operand } from "../tensor/operand.ts";
import type { TensorLike } from "../tensor/values.ts";
import type { HasVariables } from "../variable/stateful.ts";
import type { Variable } from "../variable/variable.ts";
import type { ModelGraph } from "./graph/load_graph.ts";
import type { Optimizer } from "./optimize/auto/optimizer.ts";
import type { EagerRunner, ModelFunction, Runner } from "./run/runner.ts";
import { type ModelOutputs, SignatureRunner } from "./run/signature_runner.ts";
import { findSignature, type ModelSignature, publicSignatures, type Signature } from "./signature.ts";

/** A model's inputs by name. Plain values are converted to each input's dtype. */
export type ModelInputs = Readonly<Record<string, Operand | Composite | TensorLike | undefined>>;

/** The options of `Model.run`. */
export interface ModelRunOptions {
  /** By default the only one, or else `serving_default`. */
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
  readonly signatures: readonly ModelSignature[];
  readonly runner: Runner;
  /** For a model that was stored as a graph. */
  readonly graph?: ModelGraph;
  /** For a model that optimizes itself. */
  readonly optimizer?: Optimizer;
}

const RUN_OPTIONS = ["signature", "outputs"];
const ASYNC_OPTIONS = [...RUN_OPTIONS, "signal", "timeout"];
const ATTEMPT = "run the model";

/** The parts of a model that has not been disposed. */
export let partsOf: (model: Model) => ModelParts;
/** Has a model that has not run yet optimize itself. */
export let optimizeWith: (model: Model, optimizer: Optimizer) => void;

/** A loaded model, whatever its format. `loadModel` makes one. */
export class Model implements HasVariables, Disposable {
  /** The inputs and outputs of each signature. */
  readonly signatures: Readonly<Record<string, Signature>>;
  #parts: ModelParts | undefined;
  /** By the `signature` option, so the default one is under `undefined`. */
  readonly #signatureRunners = new Map<string | undefined, SignatureRunner>();
  #functions: Readonly<Record<string, ModelFunction>> | undefined;

  static {
    partsOf = (model) => model.#liveParts();
    optimizeWith = (model, optimizer) => {
      model.#parts = { ...model.#liveParts(), optimizer };
    };
  }

  /** @internal */
  constructor(parts: ModelParts) {
    if (!parts?.runner)
      throw cannot("create a Model", "it has no public constructor. Use tf.loadModel(path)");
    this.#parts = parts;
    this.signatures = publicSignatures(parts.signatures);
  }

  /** Each weight once. Every way of running or saving the model sees an assignment to one. */
  get variables(): Variable[] {
    return [...this.#eagerRunner().variables];
  }

  /** Those of `variables` that are trainable. */
  get trainableVariables(): Variable[] {
    return this.variables.filter((variable) => variable.trainable);
  }

  /** The variables by name. A name that was used before gets a number. */
  namedVariables(): Map<string, Variable> {
    const names = new UniqueNames();
    return new Map(this.variables.map((variable) => [names.claim(variable.name), variable]));
  }

  /** Each signature as a function of its named inputs, and the other functions that were saved with the model. */
  get functions(): Readonly<Record<string, ModelFunction>> {
    const runner = this.#eagerRunner();
    this.#functions ??= Object.fromEntries([
      ...Object.keys(this.signatures).map((signature) => [
        signature,
        (inputs: ModelInputs) => this.run(inputs, { signature }),
      ]),
      ...runner
        .functions()
        .map(([name, fn]) => [name, (...args: unknown[]) => this.#liveParts() && fn(...args)]),
    ]);
    return this.#functions!;
  }

  /** Runs a signature, and gives its outputs by name. Tapes record it, and compiled functions take it in. */
  run<Wholes = unknown>(inputs: ModelInputs = {}, options?: ModelRunOptions): ModelOutputs<NoInfer<Wholes>> {
    if (options !== undefined) checkOptions(ATTEMPT, options, RUN_OPTIONS);
    if (mode.recorders.length > 0 || currentBuilder()) this.#eagerRunner();
    const { prepared, feeds } = this.#signatureRunner(options?.signature).bind(inputs, options?.outputs);
    return prepared.name(prepared.callable.run(feeds)) as ModelOutputs<Wholes>;
  }

  /** Runs a signature off the JS thread. The inputs, and the model, may be disposed meanwhile. */
  async runAsync<Wholes = unknown>(
    inputs: ModelInputs = {},
    options: ModelRunAsyncOptions = {},
  ): Promise<ModelOutputs<NoInfer<Wholes>>> {
    checkOptions(ATTEMPT, options, ASYNC_OPTIONS);
    const { signature, outputs, signal, timeout } = options;
    const { prepared, feeds } = this.#signatureRunner(signature).bind(inputs, outputs);
    return prepared.name(
      await prepared.callable.runAsync(feeds, { signal, timeout }),
    ) as ModelOutputs<Wholes>;
  }

  /** Whether `dispose` has been called. */
  get disposed(): boolean {
    return this.#parts === undefined;
  }

  /** Frees the model. Runs in flight finish, and outputs stay valid. */
  dispose(): void {
    this.#parts?.optimizer?.[Symbol.dispose]();
    this.#parts?.runner.dispose();
    this.#parts?.graph?.metaGraph?.folder.release();
    this.#parts = undefined;
    this.#signatureRunners.clear();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** A session is the fastest way to serve, but nothing else can reach its state. So the state moves, once. */
  #eagerRunner(): EagerRunner {
    const parts = this.#liveParts();
    const runner = parts.runner.toEager();
    if (runner === parts.runner) return runner;
    this.#parts = { ...parts, runner };
    this.#signatureRunners.clear();
    parts.optimizer?.leaveSession();
    parts.runner.dispose();
    return runner;
  }

  #signatureRunner(asked: string | undefined): SignatureRunner {
    const known = this.#signatureRunners.get(asked);
    if (known) return known;
    const { signatures, runner, optimizer } = this.#liveParts();
    const signature = findSignature(signatures, asked);
    const prepare = (part: ModelSignature) =>
      optimizer?.wrap(part.name, runner.prepare(part)) ?? runner.prepare(part);
    const made = this.#signatureRunners.get(signature.name) ?? new SignatureRunner(signature, prepare);
    this.#signatureRunners.set(signature.name, made);
    this.#signatureRunners.set(asked, made);
    return made;
  }

  #liveParts(): ModelParts {
    if (this.#parts) return this.#parts;
    throw cannot("use this Model", "it has been disposed", { code: "FAILED_PRECONDITION" });
  }
}
