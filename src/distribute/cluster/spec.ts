/** A cluster, and one task's place in it: read from options or `TF_CONFIG`, checked and serialized. */
import process from "node:process";
import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import { decode, encode, type Init, type Messages } from "../../../meta/protos/mod.ts";
import { show } from "../../../meta/show.ts";
import { didYouMean } from "../../../meta/suggest.ts";
import { checkInteger } from "../../base/options.ts";
import { baseConfig } from "../../context/settings.ts";

/** The "host:port" of each task, by job: `{ worker: ["10.0.0.1:2222", "10.0.0.2:2222"] }`. */
export type Cluster = Readonly<Record<string, readonly string[]>>;

/** What everything that takes part in a cluster is told. */
export interface ClusterOptions {
  /** By default, the cluster in `TF_CONFIG`, which then supplies `job` and `task` too. */
  cluster?: Cluster;
  /** The job of this task. */
  job?: string;
  /** The index of this task in its job. */
  task?: number;
  /**
   * Required. TensorFlow's server listens on every interface, whatever its address says, has no
   * authentication, and runs whatever it is sent.
   */
  allowUnauthenticatedNetworkAccess?: boolean;
}

/** A checked cluster, and one of its tasks. */
export interface ClusterSpec {
  readonly cluster: Cluster;
  readonly job: string;
  readonly task: number;
}

export const CLUSTER_OPTIONS = ["cluster", "job", "task", "allowUnauthenticatedNetworkAccess"] as const;

const JOB = /^[A-Za-z]\w*$/;
const ADDRESS = /^(?:[\w.-]+|\[[\dA-Fa-f:.]+\]):([1-9]\d{0,4})$/;

/** Refuses to go on unless the caller has opted in. `optIn` is how the error spells that. */
export function requireOpenPort(
  attempt: string,
  options: Pick<ClusterOptions, "allowUnauthenticatedNetworkAccess">,
  optIn = "allowUnauthenticatedNetworkAccess: true",
): void {
  if (options.allowUnauthenticatedNetworkAccess === true) return;
  throw new TensorFlowError(
    "PERMISSION_DENIED",
    `Cannot ${attempt}: this starts TensorFlow's server, which listens on every interface, has no ` +
      `authentication and runs whatever it is sent. On a network that you trust, pass ${optIn}`,
  );
}

/** The cluster and this task. `job` may be left out where there is one job, and `task` where it has one task. */
export function readCluster(options: ClusterOptions = {}, attempt = "read the cluster"): ClusterSpec {
  const { cluster, ...named } = readPartialCluster(options, attempt);
  const jobs = Object.keys(cluster);
  const job = named.job ?? (jobs.length === 1 ? jobs[0] : undefined);
  if (typeof job !== "string" || !jobs.includes(job)) {
    const found = job === undefined ? "no job is named" : `the cluster has no job ${show(job)}`;
    const advice = (typeof job === "string" && didYouMean(job, jobs)) || ` Its jobs are ${jobs.join(", ")}`;
    throw invalid(`Cannot ${attempt}: ${found}.${advice}`);
  }
  const last = cluster[job]!.length - 1;
  const task = checkInteger(attempt, "task", named.task ?? (last === 0 ? 0 : undefined), [0, last]);
  return { cluster, job, task };
}

/** The checked cluster, with whatever was said of this task. */
export function readPartialCluster(
  options: ClusterOptions,
  attempt: string,
): Partial<ClusterSpec> & { cluster: Cluster } {
  const source = options.cluster === undefined ? readEnvironment(attempt) : options;
  return {
    cluster: checkCluster(attempt, source.cluster),
    job: options.job ?? source.job,
    task: options.task ?? source.task,
  };
}

function readEnvironment(attempt: string): ClusterOptions {
  const text = process.env.TF_CONFIG;
  if (!text) throw invalid(`Cannot ${attempt}: no cluster is given. Name one, or set TF_CONFIG`);
  try {
    const { cluster, task } = JSON.parse(text);
    const index = task?.index;
    // Launchers write the index as text too.
    return { cluster, job: task?.type, task: /^\d+$/.test(index) ? Number(index) : index };
  } catch (cause) {
    throw new TensorFlowError(
      "INVALID_ARGUMENT",
      `Cannot ${attempt}: TF_CONFIG is not a JSON object. It looks like ` +
        '{"cluster": {"worker": ["host:2222"]}, "task": {"type": "worker", "index": 0}}',
      { cause },
    );
  }
}

function checkCluster(attempt: string, cluster: unknown): Cluster {
  const refuse = (fault: string) => invalid(`Cannot ${attempt}: ${fault}`);
  const jobs =
    typeof cluster === "object" && cluster && !Array.isArray(cluster) ? Object.entries(cluster) : [];
  if (jobs.length === 0) throw refuse(`a cluster looks like { worker: ["host:2222"] }, not ${show(cluster)}`);
  const seen = new Set<string>();
  for (const [job, addresses] of jobs) {
    if (!JOB.test(job)) throw refuse(`a job's name is a letter, then letters, digits or _, not ${show(job)}`);
    if (!Array.isArray(addresses) || addresses.length === 0)
      throw refuse(`the job ${job} must list one or more addresses, not ${show(addresses)}`);
    for (const address of addresses) {
      if (typeof address !== "string" || !(portOf(address) <= 65_535))
        throw refuse(
          `an address of ${job} must be "host:port", with a port from 1 to 65535, not ${show(address)}`,
        );
      if (seen.has(address))
        throw refuse(`two tasks have the address ${address}. Give each a port of its own`);
      seen.add(address);
    }
  }
  return Object.fromEntries(jobs.map(([job, addresses]) => [job, [...addresses]]));
}

/** The port of a "host:port", or NaN. */
export function portOf(address: string): number {
  return Number(ADDRESS.exec(address)?.[1]);
}

/** The "host:port" of the task. */
export function addressOf({ cluster, job, task }: ClusterSpec): string {
  return cluster[job]![task]!;
}

/** The task as device names spell it. */
export function taskName({ job, task }: Pick<ClusterSpec, "job" | "task">): string {
  return `/job:${job}/replica:0/task:${task}`;
}

/** The task's serialized ServerDef. The fields of `config` replace those that `tf.configure` set. */
export function serverDefOf(
  { cluster, job, task }: ClusterSpec,
  config: Init<Messages["ConfigProto"]> = {},
): Uint8Array {
  const jobs = Object.entries(cluster).map(([name, addresses]) => ({
    name,
    tasks: Object.fromEntries(addresses.entries()),
  }));
  return encode("ServerDef", {
    cluster: { job: jobs },
    job_name: job,
    task_index: task,
    protocol: "grpc",
    default_session_config: { ...decode("ConfigProto", baseConfig()), ...config },
  });
}
