/** `tfi server`: one task of a cluster, in the foreground. */
import process from "node:process";
import { freePort } from "../../distribute/cluster/ports.ts";
import { START, serve } from "../../distribute/cluster/serve.ts";
import {
  addressOf,
  type Cluster,
  portOf,
  readCluster,
  requireOpenPort,
  serverDefOf,
  taskName,
} from "../../distribute/cluster/spec.ts";
import { countFlag, expectAtMost } from "../arguments.ts";
import { type Command, UsageError } from "../command.ts";
import { print } from "../terminal.ts";

const OPT_IN = "allow-unauthenticated-network-access";

const options = {
  cluster: { type: "string", multiple: true },
  job: { type: "string" },
  task: { type: "string" },
  [OPT_IN]: { type: "boolean" },
} as const;

export const command: Command<typeof options> = {
  usage: `Usage: tfi server --${OPT_IN} [options]

Runs one task of a cluster until it is interrupted. The server listens on every
interface, has no authentication and runs whatever it is sent.

Options:
  --${OPT_IN}
                     Accept that. Required
  --cluster JOB=HOST:PORT,...
                     A job and its tasks. Repeat it for each job. By default,
                     the cluster and the task in TF_CONFIG
  --job NAME         This task's job, if there are several
  --task N           This task's index, if its job has several`,
  options,
  async run({ values, positionals }) {
    expectAtMost(0, positionals);
    requireOpenPort(START, { allowUnauthenticatedNetworkAccess: values[OPT_IN] }, `--${OPT_IN}`);
    const cluster = values.cluster && parseCluster(values.cluster);
    const spec = readCluster({ cluster, job: values.job, task: countFlag("--task", values.task) }, START);
    await freePort(START, portOf(addressOf(spec)));
    serve(serverDefOf(spec));
    const stopped = untilSignal();
    print(`Serving ${taskName(spec)} at grpc://${addressOf(spec)}, on every interface`);
    await stopped;
  },
};

function parseCluster(flags: readonly string[]): Cluster {
  const jobs = new Map<string, string[]>();
  for (const flag of flags) {
    const [, job, addresses] = /^([^=]+)=(.+)$/.exec(flag) ?? [];
    if (!job || !addresses)
      throw new UsageError(`--cluster looks like worker=host:2222,host:2223, not ${JSON.stringify(flag)}.`);
    jobs.set(job, [...(jobs.get(job) ?? []), ...addresses.split(",")]);
  }
  return Object.fromEntries(jobs);
}

async function untilSignal(): Promise<void> {
  // Neither TensorFlow's threads nor a signal's listener keep the event loop alive.
  const alive = setInterval(() => {}, 2 ** 30);
  await new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
  clearInterval(alive);
}
