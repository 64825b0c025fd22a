/** One loaded version of a model, ready for requests. */

import { zeros } from "../library/array/fill.ts";
import { calledBy, decodeUsed } from "../model/graph/used_functions.ts";
import { dependenciesIn } from "../model/graph_outline.ts";
import { type Model, type ModelInputs, partsOf } from "../model/model.ts";
import type { ModelOutputs } from "../model/run/signature_runner.ts";
import { findSignature, type ModelSignature } from "../model/signature.ts";
import { group, tidy } from "../tensor/scope.ts";
import { BatchedModel, type BatchedOptions } from "./batched.ts";

const WRITES_STATE =
  /^(Assign|Resource(Apply|Scatter|SparseApply|StridedSliceAssign|CountUpTo)|Apply|SparseApply|CountUpTo|Scatter(Nd)?(Add|Sub|Mul|Div|Min|Max|Update)$|LookupTable(Insert|Import|Remove)|Queue(En|De)queue|Rng(ReadAnd)?Skip|IteratorGetNext|WriteFile|Save)/;

/** The signatures that change the model, or a file, each time they run. */
function statefulSignatures(model: Model): Set<ModelSignature> {
  const { graph, signatures } = partsOf(model);
  if (!graph || ![...graph.outline.ops.keys()].some((op) => WRITES_STATE.test(op))) return new Set();
  const { node, library } = decodeUsed(graph.outline.bytes);
  const functions = new Map(library?.function.map((fn) => [fn.signature?.name, fn]));
  const dependencies = dependenciesIn(graph.outline);
  const writes = ({ outputs, targets }: ModelSignature) => {
    const needed = new Set(
      [...dependencies([...outputs.map(({ tensor }) => tensor), ...targets])].map(({ name }) => name),
    );
    const nodes = node.filter(({ name }) => needed.has(name));
    const called = [...calledBy(nodes, (name) => functions.get(name)).values()].flatMap((fn) => fn.node_def);
    return [...nodes, ...called].some(({ op }) => WRITES_STATE.test(op));
  };
  return new Set(signatures.filter(writes));
}

export class Servable {
  readonly model: Model;
  readonly version: bigint;
  readonly signatures: readonly ModelSignature[];
  readonly #batched: BatchedModel;
  /** These run once for each request, and never else: no warm-up, and no batch that might be run again. */
  readonly #stateful: Set<ModelSignature>;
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
    const runner = this.#stateful.has(signature) ? this.model : this.#batched;
    return runner.runAsync(inputs, { signature: signature.name });
  }

  /** TensorFlow optimises a signature on its first run. This pays for that before any client does. */
  async warmUp(): Promise<void> {
    for (const signature of this.signatures.filter((signature) => !this.#stateful.has(signature))) {
      try {
        const blanks = () =>
          signature.inputs.map(({ name, dtype, shape }) => [
            name,
            zeros(shape?.map(Math.abs) ?? [], { dtype }),
          ]);
        using inputs = group(Object.fromEntries(tidy(blanks)));
        using _ = await this.model.runAsync(inputs, { signature: signature.name, timeout: 60_000 });
      } catch {
        // Zeros do not suit every model: an empty string is no JPEG. The graph has been optimised even so.
      }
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
}
