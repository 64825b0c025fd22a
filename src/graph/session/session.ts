import { invalid } from "../../../ffi/error.ts";
import { relieve } from "../../../ffi/reclaim.ts";
import { checked } from "../../../ffi/status.ts";
import { sessions } from "../../../ffi/symbols/session.ts";
import { show } from "../../../meta/show.ts";
import { checkOptions } from "../../base/options.ts";
import { type Device, takeDeviceList } from "../../context/devices.ts";
import { Tensor } from "../../tensor/tensor.ts";
import { Graph, graphHandle } from "../graph.ts";
import { type Feeds, splitFeeds } from "./feeds.ts";
import { Frame } from "./frame.ts";
import { Inlining } from "./inlining.ts";
import {
  ASYNC_RUN_OPTIONS,
  type AsyncRunOptions,
  checkRunOptions,
  isRemote,
  maxPendingOf,
  RUN_OPTIONS,
  type RunOptions,
  SESSION_OPTIONS,
  type SessionOptions,
  withConfig,
  withSessionOptions,
} from "./options.ts";
import { configAgainstPadFusion } from "./pad_fusion.ts";
import { PartialRun } from "./partial_run.ts";
import { PreparedRun } from "./prepared_run.ts";
import { checkReachable, type ResetOptions, resetTarget } from "./remote.ts";
import { type RunRefs, RunSpec, type TargetRef, type TensorRef } from "./run_spec.ts";
import { type Fetched, Runner } from "./runner.ts";

/** The nodes that a run executes beside those that its fetches need. */
export interface Targets {
  targets?: readonly TargetRef[];
}

const CREATE = "create a session";
const RUN = "run the session";

/**
 * Runs a graph, and holds the state of its variables, tables and queues. It keeps the graph alive, and
 * sees the nodes that are added later.
 *
 * @example
 * ```ts
 * using graph = new tf.Graph();
 * graph.build(() => {
 *   const x = tf.ops.Placeholder({ dtype: "float32", shape: [null], name: "x" });
 *   tf.ops.Square(x, { name: "y" });
 * });
 * using session = new tf.Session(graph);
 * using results = session.run(["y:0"], { "x:0": [1, 2, 3] });
 * results[0]?.toArray(); // [1, 4, 9]
 * ```
 */
export class Session implements Disposable {
  readonly graph: Graph;
  readonly #runner: Runner;
  /** A config may set thread pools or a timeout, which running on the calling thread would bypass. */
  readonly #isPlain: boolean;

  constructor(graph: Graph, options: SessionOptions = {}) {
    if (!(graph instanceof Graph)) throw invalid(`Cannot ${CREATE}: it takes a Graph, not ${show(graph)}`);
    checkOptions(CREATE, options, SESSION_OPTIONS);
    const maxPending = maxPendingOf(CREATE, options);
    const parent = graphHandle(graph);
    if (isRemote(options.target)) checkReachable(CREATE, options);
    relieve();
    const pointer = withSessionOptions(CREATE, withConfig(options, configAgainstPadFusion(graph)), (native) =>
      checked(CREATE, (status) => sessions.TF_NewSession(parent.pointer, native, status)),
    );
    this.graph = graph;
    this.#isPlain = options.config === undefined && !options.target;
    this.#runner = new Runner(pointer, parent, maxPending);
  }

  /** @internal No pointer is public, so there is none that it could take. */
  static adopt(..._: unknown[]): never {
    throw invalid("Cannot adopt a native session: call new tf.Session(graph) instead");
  }

  /**
   * Clears the variables, tables and queues that a remote target's cluster holds, and ends every session
   * on that target.
   */
  static reset(target: string, options: ResetOptions = {}): void {
    resetTarget(target, options);
  }

  get disposed(): boolean {
    return this.#runner.handle.disposed;
  }

  /** Computes `fetches` from `feeds`. One fetch that is not in an array gives one Tensor. */
  run(fetches: readonly TensorRef[], feeds?: Feeds, options?: RunOptions & Targets): Fetched;
  run(fetch: TensorRef, feeds?: Feeds, options?: RunOptions & Targets): Tensor;
  run(
    fetches: TensorRef | readonly TensorRef[],
    feeds: Feeds = {},
    options: RunOptions & Targets = {},
  ): Fetched | Tensor {
    checkRunOptions(RUN, options, [...RUN_OPTIONS, "targets"]);
    const [frame, values] = this.#frame(fetches, feeds, options);
    const results = this.#runner.run(frame, values, options);
    return isOne(fetches) ? results[0]! : results;
  }

  /** The same, off the JS thread. Many may run at once. The feeds are read before it returns. */
  runAsync(
    fetches: readonly TensorRef[],
    feeds?: Feeds,
    options?: AsyncRunOptions & Targets,
  ): Promise<Fetched>;
  runAsync(fetch: TensorRef, feeds?: Feeds, options?: AsyncRunOptions & Targets): Promise<Tensor>;
  async runAsync(
    fetches: TensorRef | readonly TensorRef[],
    feeds: Feeds = {},
    options: AsyncRunOptions & Targets = {},
  ): Promise<Fetched | Tensor> {
    checkRunOptions(RUN, options, [...ASYNC_RUN_OPTIONS, "targets"]);
    const [frame, values] = this.#frame(fetches, feeds, options);
    const results = await this.#runner.runAsync(frame, values, options);
    return isOne(fetches) ? results[0]! : results;
  }

  /** Resolves the names of a run once, for one that is made many times. */
  prepare(
    fetches: readonly TensorRef[],
    feeds: readonly TensorRef[] = [],
    options: Targets = {},
  ): PreparedRun {
    checkOptions("prepare a run", options, ["targets"]);
    const spec = this.#spec({ fetches, feeds, targets: options.targets ?? [] });
    return new PreparedRun(this.#runner, spec, this.#isPlain ? new Inlining() : undefined);
  }

  /** Starts a run that is fed and fetched in stages. Declare here all that its stages will use. */
  partialRun(
    fetches: readonly TensorRef[],
    feeds: readonly TensorRef[] = [],
    options: Targets = {},
  ): PartialRun {
    checkOptions("start a partial run", options, ["targets"]);
    const whole = this.#spec({ fetches, feeds, targets: options.targets ?? [] });
    return new PartialRun(this.#runner.handle, whole, (refs) => this.#spec(refs));
  }

  /** The devices that it places nodes on. */
  devices(): Device[] {
    const { pointer } = this.#runner.handle;
    return takeDeviceList(
      checked("list the devices", (status) => sessions.TF_SessionListDevices(pointer, status)),
    );
  }

  /** Frees its state, once the async runs that are still awaited have ended. */
  dispose(): void {
    this.#runner.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #frame(
    fetches: TensorRef | readonly TensorRef[],
    feeds: Feeds,
    { targets = [] }: Targets,
  ): [Frame, unknown[]] {
    const [refs, values] = splitFeeds(feeds);
    return [
      new Frame(this.#spec({ fetches: isOne(fetches) ? [fetches] : fetches, feeds: refs, targets })),
      values,
    ];
  }

  #spec(refs: RunRefs): RunSpec {
    this.#runner.handle.pointer; // Throws once it is disposed.
    return new RunSpec(this.graph, refs);
  }
}

function isOne(fetches: unknown): fetches is TensorRef {
  return typeof fetches === "string" || fetches instanceof Tensor;
}
