/** Joining the eager context to a cluster. */
import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import { guardExit } from "../../../ffi/exit.ts";
import { checked } from "../../../ffi/status.ts";
import { cluster as api } from "../../../ffi/symbols/cluster.ts";
import { checkOptions } from "../../base/options.ts";
import { sync } from "../../context/async_execution.ts";
import { clearCaches, context } from "../../context/context.ts";
import { enterCluster, isInCluster } from "../../context/remote_ops.ts";
import { connectTimeoutOf } from "../../graph/session/options.ts";
import { checkReachable } from "../../graph/session/remote.ts";
import { freePort } from "./ports.ts";
import {
  addressOf,
  CLUSTER_OPTIONS,
  type ClusterOptions,
  type ClusterSpec,
  portOf,
  readCluster,
  readPartialCluster,
  requireOpenPort,
  serverDefOf,
  taskName,
} from "./spec.ts";

/** The options of `connectToCluster`. Without `job` and `task`, this process joins as the job "localhost". */
export interface ConnectOptions extends ClusterOptions {
  /** The "host:port" at which the tasks reach the job "localhost". By default, a free port of 127.0.0.1. */
  address?: string;
  /** Milliseconds that each task has to answer. 10,000 by default. */
  connectTimeout?: number;
}

const CONNECT = "connect to the cluster";
/** Seconds after which a task frees what it holds for a client that has gone silent. */
const KEEP_ALIVE = 600;

/**
 * Makes the devices of a cluster's tasks available to `withDevice`, for the rest of this process. That
 * opens a server's port in this process too.
 *
 * @example
 * ```ts
 * const options = { cluster: { worker: ["localhost:2222"] }, allowUnauthenticatedNetworkAccess: true };
 * await using server = await tf.Server.start(options); // or `tfi server`
 * await tf.connectToCluster(options);
 * tf.withDevice("/job:worker/task:0", () => tf.ops.AddV2(1, 2)).item(); // 3
 * ```
 */
export async function connectToCluster(options: ConnectOptions = {}): Promise<void> {
  checkOptions(CONNECT, options, [...CLUSTER_OPTIONS, "address", "connectTimeout"]);
  requireOpenPort(CONNECT, options);
  const connectTimeout = connectTimeoutOf(CONNECT, options);
  refuseSecondCluster();
  const spec = await placeInCluster(options);
  await freePort(CONNECT, portOf(addressOf(spec)));
  refuseSecondCluster();
  checkOtherTasks(spec, connectTimeout);
  sync();
  const serverDef = serverDefOf(spec);
  clearCaches();
  guardExit(() => true);
  try {
    checked(CONNECT, (status) =>
      api.TFE_ContextSetServerDef(context(), KEEP_ALIVE, serverDef, serverDef.length, status),
    );
    enterCluster();
  } finally {
    clearCaches();
  }
}

function refuseSecondCluster(): void {
  if (!isInCluster()) return;
  throw new TensorFlowError(
    "FAILED_PRECONDITION",
    `Cannot ${CONNECT}: this process has already joined one, and cannot leave it. Use another process`,
  );
}

async function placeInCluster(options: ConnectOptions): Promise<ClusterSpec> {
  const { cluster, job, task } = readPartialCluster(options, CONNECT);
  if (job === undefined && task === undefined && !cluster.localhost) {
    const address = options.address ?? `127.0.0.1:${await freePort(CONNECT, 0)}`;
    return readCluster({ cluster: { ...cluster, localhost: [address] }, job: "localhost" }, CONNECT);
  }
  if (options.address !== undefined)
    throw invalid(
      `Cannot ${CONNECT}: this process is a task of the cluster, which has its address. Leave address out`,
    );
  return readCluster({ cluster, job: job ?? (cluster.localhost && "localhost"), task }, CONNECT);
}

/** TensorFlow would wait for a missing task for ever. */
function checkOtherTasks(own: ClusterSpec, connectTimeout: number): void {
  for (const [job, addresses] of Object.entries(own.cluster)) {
    for (const [task, address] of addresses.entries()) {
      if (job === own.job && task === own.task) continue;
      const name = taskName({ job, task });
      const config = { device_filters: [name] };
      checkReachable(`connect to ${name}`, { target: `grpc://${address}`, config, connectTimeout });
    }
  }
}
