import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import { guardExit } from "../../../ffi/exit.ts";
import { checked } from "../../../ffi/status.ts";
import { collectives } from "../../../ffi/symbols/collectives.ts";
import { show } from "../../../meta/show.ts";
import type { IndexedSlices } from "../../autodiff/indexed_slices.ts";
import { checkChoice, checkInteger, checkOptions } from "../../base/options.ts";
import { clearCaches, context } from "../../context/context.ts";
import { withDevice } from "../../context/devices.ts";
import { memory } from "../../tensor/eager_value.ts";
import { tidy } from "../../tensor/scope.ts";
import { disposable, type Structure } from "../../tensor/structure.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import type { HasVariables } from "../../variable/stateful.ts";
import type { Variable } from "../../variable/variable.ts";
import {
  addressOf,
  CLUSTER_OPTIONS,
  type ClusterOptions,
  readCluster,
  requireOpenPort,
  serverDefOf,
  taskName,
} from "../cluster/spec.ts";
import { checkTimeout, type Group } from "./group.ts";
import { allReduce, broadcast, type ReduceOp } from "./reduce.ts";

const ATTEMPT = "start a MultiWorker";
/** The jobs that train, in the order of their ranks. */
const JOBS = ["chief", "worker"];
/** Far from the small keys that users of the raw ops choose, and below those of MultiDevice. */
const GROUP_KEY = 0x7466_0000;

let hasStarted = false;

/** The options of a {@link MultiWorker}. */
export interface MultiWorkerOptions extends ClusterOptions {
  /** The seconds that a worker waits for the others before it throws. 60 by default. */
  timeout?: number;
}

/**
 * Joins this process to others that train the same model, as a strategy for `tf.fit` or in your own loop.
 * Make it before any tensor. It opens a port to anyone who can reach it, until the process ends.
 *
 * @example
 * ```ts
 * const workers = new tf.MultiWorker({ allowUnauthenticatedNetworkAccess: true }); // From TF_CONFIG.
 * workers.allReduce(tf.tensor(1)).item(); // workers.size
 * ```
 */
export class MultiWorker {
  /** How many workers there are. */
  readonly size: number;
  /** This worker's place among them, from 0. */
  readonly rank: number;
  /** In seconds. */
  readonly timeout: number;
  readonly #group: Group;
  readonly #device: string;

  constructor(options: MultiWorkerOptions = {}) {
    checkOptions(ATTEMPT, options, [...CLUSTER_OPTIONS, "timeout"]);
    requireOpenPort(ATTEMPT, options);
    this.timeout = checkTimeout(ATTEMPT, options.timeout);
    const spec = readCluster(options, ATTEMPT);
    const members = JOBS.flatMap((job) =>
      (spec.cluster[job] ?? []).map((_, task) => taskName({ job, task })),
    );
    this.size = members.length;
    this.rank = members.indexOf(taskName(spec));
    if (this.rank < 0)
      throw invalid(
        `Cannot ${ATTEMPT}: only the jobs "chief" and "worker" train, and this is ${show(spec.job)}`,
      );
    this.#group = { key: GROUP_KEY, size: this.size, timeout: this.timeout };
    this.#device = `${taskName(spec)}/device:CPU:0`;
    start(addressOf(spec), serverDefOf(spec, { experimental: { collective_group_leader: members[0]! } }));
  }

  /** Merges tensors with those that every other worker passes, eagerly or inside `tf.compile`. */
  allReduce<T extends Structure<Tensor | IndexedSlices | null>>(
    tensors: T,
    options: { op?: ReduceOp } = {},
  ): T {
    const attempt = "all-reduce";
    checkOptions(attempt, options, ["op"]);
    const op = checkChoice<ReduceOp>(attempt, "op", options.op ?? "sum", ["sum", "mean", "min", "max"]);
    return disposable(this.#collectively(() => allReduce(this.#group, tensors, op)) as T);
  }

  /** Gives variables the values that they have on the worker of rank `from`, by default 0. All must call it. */
  broadcast(
    variables: Variable | HasVariables | readonly (Variable | HasVariables)[],
    options: { from?: number } = {},
  ): void {
    checkOptions("broadcast", options, ["from"]);
    const from = checkInteger("broadcast", "from", options.from ?? 0, [0, this.size - 1]);
    this.#collectively(() => broadcast(this.#group, variables, from === this.rank));
  }

  #collectively<T>(callback: () => T): T {
    return reachingWorkers(this, () => tidy(() => withDevice(this.#device, callback)));
  }
}

const LOST = ["DEADLINE_EXCEEDED", "UNAVAILABLE", "ABORTED", "CANCELLED", "FAILED_PRECONDITION"];

/** Says what a failed collective means, and what to do. */
export function reachingWorkers<T>({ timeout }: MultiWorker, callback: () => T): T {
  try {
    return callback();
  } catch (cause) {
    if (!(cause instanceof TensorFlowError && LOST.includes(cause.code) && /collective/i.test(cause.message)))
      throw cause;
    throw new TensorFlowError(
      cause.code,
      `Cannot keep in step with the other workers: one has stopped, took over ${timeout} s, or sent tensors of another size. Restart them all`,
      { cause },
    );
  }
}

function start(address: string, serverDef: Uint8Array): void {
  const refuse = (problem: string) =>
    new TensorFlowError("FAILED_PRECONDITION", `Cannot ${ATTEMPT}: ${problem}`);
  if (hasStarted) throw refuse("this process has one, and its server cannot be stopped. Use that one");
  // The server brings its own devices, and the Variables on the old ones would be lost.
  if (memory().tensors > 0)
    throw refuse(
      "tensors or Variables exist already, on devices that it would replace. Create it before them",
    );
  checked(`${ATTEMPT} at ${address}`, (status) =>
    collectives.TFE_EnableCollectiveOps(context(), serverDef, serverDef.length, status),
  );
  hasStarted = true;
  // The server's threads never stop.
  guardExit(() => true);
  // The devices are now named for the task.
  clearCaches();
}
