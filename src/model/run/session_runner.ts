/** Runs a model on a `Session`, which holds its state. */
import { restate, TensorFlowError } from "../../../ffi/error.ts";
import type { PreparedRun } from "../../graph/session/prepared_run.ts";
import type { Session } from "../../graph/session/session.ts";
import type { FeedValue } from "../../graph/session/values.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { ModelGraph } from "../graph/load_graph.ts";
import { type ModelSignature, type NamedTensor, showName } from "../signature.ts";
import { LiveRunner } from "./live/runner.ts";
import type { Callable, Feed, Limits, Runner } from "./runner.ts";

export class SessionRunner implements Runner {
  readonly session: Session;
  readonly #source: ModelGraph;
  readonly #signatures: readonly ModelSignature[];

  /** Takes over the session and its graph. */
  constructor(session: Session, source: ModelGraph, signatures: readonly ModelSignature[]) {
    this.session = session;
    this.#source = source;
    this.#signatures = signatures;
  }

  toEager(): LiveRunner {
    return new LiveRunner(this.session, this.#source, this.#signatures);
  }

  prepare({ name, inputs, outputs, targets }: ModelSignature): Callable {
    const tensors = (ports: readonly NamedTensor[]) => ports.map(({ tensor }) => tensor);
    return new SessionCallable(name, this.session.prepare(tensors(outputs), tensors(inputs), { targets }));
  }

  dispose(): void {
    this.session.dispose();
    this.session.graph.dispose();
  }
}

class SessionCallable implements Callable {
  readonly #name: string;
  readonly #prepared: PreparedRun;

  constructor(name: string, prepared: PreparedRun) {
    this.#name = name;
    this.#prepared = prepared;
  }

  run(feeds: Feed[]): Tensor[] {
    try {
      return this.#prepared.run(feeds as FeedValue[]);
    } catch (error) {
      throw this.#reworded(error);
    }
  }

  async runAsync(feeds: Feed[], limits: Limits): Promise<Tensor[]> {
    try {
      return await this.#prepared.runAsync(feeds as FeedValue[], limits);
    } catch (error) {
      throw error === limits.signal?.reason ? error : this.#reworded(error);
    }
  }

  /** The user ran a signature, and knows of no session. */
  #reworded(error: unknown): unknown {
    const isOfSession = error instanceof TensorFlowError && error.attempt === "run the session";
    return isOfSession ? restate(error, `run ${showName(this.#name)}`) : error;
  }
}
