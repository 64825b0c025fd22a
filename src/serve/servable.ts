/** One loaded version of a model, ready for requests. */

import { zeros } from "../library/array/fill.ts";
import { signaturesUsing } from "../model/graph/state_ops.ts";
import { type Model, type ModelInputs, partsOf } from "../model/model.ts";
import type { ModelOutputs } from "../model/run/signature_runner.ts";
import { defaultSignature, findSignature, type ModelSignature } from "../model/signature.ts";
import { group, tidy } from "../tensor/scope.ts";
import { BatchedModel, type BatchedOptions } from "./batched.ts";

const WRITES_STATE =
  /^(Assign|Resource(Apply|Scatter|SparseApply|StridedSliceAssign|CountUpTo)|Apply|SparseApply|CountUpTo|Scatter(Nd)?(Add|Sub|Mul|Div|Min|Max|Update)$|LookupTable(Insert|Import|Remove)|Queue(En|De)queue|Rng(ReadAnd)?Skip|IteratorGetNext|WriteFile|Save)/;

/** The names of the signatures that change the model, or a file, each time they run. */
function statefulSignatures(model: Model): Set<string> {
  const { graph, signatures } = partsOf(model);
  return graph ? signaturesUsing(graph.outline, signatures, (op) => WRITES_STATE.test(op)) : new Set();
}

export class Servable {
  readonly model: Model;
  readonly version: bigint;
  readonly signatures: readonly ModelSignature[];
  readonly #batched: BatchedModel;
  /** These run once for each request, and never else: no warm-up, and no batch that might be run again. */
  readonly #stateful: Set<string>;
  readonly #ownsModel: boolean;
  /** The requests in progress, and one for as long as it is served. */
  #users = 1;

  constructor(
    model: Model,
    version: bigint,
    { ownsModel, ...options }: BatchedOptions & { ownsModel: boolean },
  ) {
    this.model = model;
    this.version = version;
    this.signatures = partsOf(model).signatures;
    this.#batched = new BatchedModel(model, options);
    this.#stateful = statefulSignatures(model);
    this.#ownsModel = ownsModel;
  }

  signature(name: string | undefined): ModelSignature {
    return findSignature(this.signatures, name);
  }

  run(signature: ModelSignature, inputs: ModelInputs): Promise<ModelOutputs> {
    const runner = this.#stateful.has(signature.name) ? this.model : this.#batched;
    return runner.runAsync(inputs, { signature: signature.name });
  }

  /** Pays for each signature's first run, and for the default one's optimized copy, before any client does. */
  async warmUp(): Promise<void> {
    const signatures = this.signatures.filter(({ name }) => !this.#stateful.has(name));
    const usual = defaultSignature(this.signatures.map(({ name }) => name));
    for (const signature of signatures) {
      await this.#runOnZeros(signature);
      const optimizer = signature.name === usual && !this.model.disposed && partsOf(this.model).optimizer;
      if (optimizer && (await optimizer.optimizeNow(signature.name))) await this.#runOnZeros(signature);
    }
  }

  /** Keeps it loaded until the result is disposed. */
  hold(): Disposable {
    this.#users++;
    return { [Symbol.dispose]: () => this.release() };
  }

  release(): void {
    if (--this.#users > 0) return;
    this.#batched.dispose();
    if (this.#ownsModel) this.model.dispose();
  }

  async #runOnZeros({ name: signature, inputs: ports }: ModelSignature): Promise<void> {
    try {
      const blanks = () =>
        ports.map(({ name, dtype, shape }) => [name, zeros(shape?.map(Math.abs) ?? [], { dtype })]);
      using inputs = group(Object.fromEntries(tidy(blanks)));
      using _ = await this.model.runAsync(inputs, { signature, timeout: 60_000 });
    } catch {
      // Zeros do not suit every model: an empty string is no JPEG. TensorFlow has prepared the run even so.
    }
  }
}
