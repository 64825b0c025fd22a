/** Runs a model on a `Session`, which holds its state. */
import { dtypeOfCode } from "../../../meta/dtypes.ts";
import type { NodeDef } from "../../../meta/protos/mod.ts";
import type { Session } from "../../graph/session/session.ts";
import { byName } from "../../graphdef/nodes.ts";
import { raw } from "../../ops/raw.ts";
import { Writes } from "../../ops/writes.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { ModelGraph } from "../graph/load_graph.ts";
import { repair } from "../graph/repairs.ts";
import { signaturesUsing, writesVariable } from "../graph/state_ops.ts";
import { traceable } from "../graph/traceable.ts";
import { decodeNeeded } from "../graph/used_functions.ts";
import type { ModelSignature } from "../signature.ts";
import { LiveRunner } from "./live/runner.ts";
import type { Callable, Computation, Runner } from "./runner.ts";
import { fetchData, sessionCallable } from "./session_calls.ts";

export class SessionRunner implements Runner {
  readonly session: Session;
  readonly #source: ModelGraph;
  readonly #signatures: readonly ModelSignature[];

  /** The signature of each `runAsync` that has not ended. */
  readonly #inFlight = new Map<Promise<unknown>, ModelSignature>();
  /** The runs of each prepared signature. They count as writes if it turns out to write. */
  readonly #runs: { name: string; runs: Writes }[] = [];
  #writers: ReadonlySet<string> | undefined;
  /** The tensor that reads each variable. */
  readonly #reads = new Map<string, string>();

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
    const callable = sessionCallable(this.session, signature);
    const runs = new Writes();
    this.#runs.push({ name: signature.name, runs });
    return {
      run(feeds) {
        runs.begin();
        try {
          return callable.run(feeds);
        } finally {
          runs.end();
        }
      },
      runAsync: async (feeds, limits) => {
        const run = callable.runAsync(feeds, limits);
        this.#inFlight.set(run, signature);
        runs.begin();
        try {
          return await run;
        } catch (error) {
          // A run that was given up goes on, and nothing says when it ends.
          if (limits.signal?.aborted || (error as { code?: string }).code === "DEADLINE_EXCEEDED")
            runs.begin();
          throw error;
        } finally {
          runs.end();
          this.#inFlight.delete(run);
        }
      },
      version: () => this.#versionBeside(runs),
      computation: () => this.#computationOf(signature),
    };
  }

  dispose(): void {
    this.session.dispose();
    this.session.graph.dispose();
  }

  /** A signature that writes is never copied, so its own runs need not count. Most models then need no search. */
  #versionBeside(own: Writes): number {
    let version = 0;
    for (const { name, runs } of this.#runs) {
      if (runs === own) continue;
      this.#writers ??= signaturesUsing(this.#source.outline, this.#signatures, writesVariable);
      if (this.#writers.has(name)) version += runs.version;
    }
    return version;
  }

  #computationOf(signature: ModelSignature): Computation {
    const graph = decodeNeeded(this.#source.outline, [signature]);
    repair(graph);
    const nodes = byName(graph.node);
    const read = (names: readonly string[]) =>
      fetchData(
        this.session,
        names.map((name) => this.#readOf(nodes.get(name)!)),
      );
    return { graph, signature, read };
  }

  /** Nodes cannot be removed, so each is added once. */
  #readOf({ name, op, attr }: NodeDef): string {
    if (op !== "VarHandleOp") return name;
    if (!this.#reads.has(name)) {
      const { graph } = this.session;
      const dtype = dtypeOfCode(attr.dtype!.type!)!;
      const value = graph.build(() => raw.ReadVariableOp(graph.tensor(name), { dtype }));
      this.#reads.set(name, graph.operation(value as Tensor).name);
    }
    return this.#reads.get(name)!;
  }
}
