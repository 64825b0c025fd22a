/** Runs a model on a `Session`, which holds its state. */
import { restate, TensorFlowError } from "../../../ffi/error.ts";
import type { Session } from "../../graph/session/session.ts";
import type { FeedValue } from "../../graph/session/values.ts";
import type { ModelGraph } from "../graph/load_graph.ts";
import { traceable } from "../graph/traceable.ts";
import { type ModelSignature, type NamedTensor, showName } from "../signature.ts";
import { LiveRunner } from "./live/runner.ts";
import type { Callable, Runner } from "./runner.ts";

export class SessionRunner implements Runner {
  readonly session: Session;
  readonly #source: ModelGraph;
  readonly #signatures: readonly ModelSignature[];

  /** The signature of each `runAsync` that has not ended. */
  readonly #inFlight = new Map<Promise<unknown>, ModelSignature>();

  /** Takes over the session and its graph. */
  constructor(session: Session, source: ModelGraph, signatures: readonly ModelSignature[]) {
    this.session = session;
    this.#source = source;
    this.#signatures = signatures;
  }

  toEager(): LiveRunner {
    return new LiveRunner(this.session, traceable(this.#source, this.#signatures), {
      signatures: this.#signatures,
      inFlight: [...this.#inFlight.values()],
    });
  }

  prepare(signature: ModelSignature): Callable {
    const { name, inputs, outputs, targets } = signature;
    const tensors = (named: readonly NamedTensor[]) => named.map(({ tensor }) => tensor);
    const prepared = this.session.prepare(tensors(outputs), tensors(inputs), { targets });
    // The user ran a signature, and knows of no session.
    const reworded = (error: unknown) =>
      error instanceof TensorFlowError && error.attempt === "run the session"
        ? restate(error, `run ${showName(name)}`)
        : error;
    return {
      run(feeds) {
        try {
          return prepared.run(feeds as FeedValue[]);
        } catch (error) {
          throw reworded(error);
        }
      },
      runAsync: async (feeds, limits) => {
        const run = prepared.runAsync(feeds as FeedValue[], limits);
        this.#inFlight.set(run, signature);
        try {
          return await run;
        } catch (error) {
          throw error === limits.signal?.reason ? error : reworded(error);
        } finally {
          this.#inFlight.delete(run);
        }
      },
    };
  }

  dispose(): void {
    this.session.dispose();
    this.session.graph.dispose();
  }
}
