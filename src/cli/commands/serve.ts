/** `tfi serve`: `tf.serveModel` behind a port. */
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "srvx";
import { cannot } from "../../../ffi/error.ts";
import { loadOpLibrary, serveModel } from "../../../mod.ts";
import { countFlag, expectAtMost } from "../arguments.ts";
import { type Command, UsageError } from "../command.ts";
import { print } from "../terminal.ts";

/** How long a shutdown waits for requests in progress. Kubernetes allows 30 seconds. */
const GRACE_MS = 25_000;

const options = {
  port: { type: "string", short: "p" },
  host: { type: "string" },
  name: { type: "string" },
  "max-batch": { type: "string" },
  "max-wait": { type: "string" },
  "max-queue": { type: "string" },
  "max-body": { type: "string" },
  "no-warm-up": { type: "boolean" },
  tags: { type: "string" },
  "op-library": { type: "string", multiple: true },
} as const;

export const command: Command<typeof options> = {
  usage: `Usage: tfi serve MODEL [options]

Serves a model over HTTP, with TensorFlow Serving's REST protocol. Given a
folder of numbered versions, it moves to each new one as it appears. On SIGTERM
or Ctrl-C it answers the requests in progress, and then ends.

Options:
  -p, --port N           By default 8501; 0 takes any free port
      --host ADDRESS     By default 127.0.0.1. There is no authentication
      --name NAME        The name in /v1/models/NAME (default: that of MODEL)
      --max-batch ROWS   The most rows that share a run (default: 64)
      --max-wait MS      The longest wait for a run in progress to end
      --max-queue N      Requests in progress, past which it answers 503 (default: 1024)
      --max-body BYTES   The largest request, past which it answers 413 (default: 8 MiB)
      --no-warm-up       Do not run the model on zeros first
      --tags A,B         The model's tag set, where it has several
      --op-library PATH  Load custom ops first; may be repeated

Example:
  tfi serve models/ranker
  curl localhost:8501/v1/models/ranker:predict -d '{"instances": [[1, 2, 3]]}'`,
  options,
  async run({ values, positionals }) {
    const [path] = positionals;
    if (path === undefined) throw new UsageError("Name a model to serve.");
    expectAtMost(1, positionals);
    const [port = 8501, maxBatch, maxWait, maxQueue, maxBody] = (
      ["port", "max-batch", "max-wait", "max-queue", "max-body"] as const
    ).map((flag) => countFlag(`--${flag}`, values[flag]));
    if (port > 65535) throw new UsageError(`--port is at most 65535, not ${port}.`);
    for (const library of values["op-library"] ?? []) loadOpLibrary(library);
    const { name, tags, host = "127.0.0.1" } = values;
    using handler = serveModel(path, {
      name,
      maxBatch,
      maxWait,
      maxQueue,
      maxBody,
      warmUp: !values["no-warm-up"],
      load: { tags },
    });
    await handler.ready;

    const stopped = new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
    const server = await listen(handler, host, port);
    print(`Listening on ${server.url?.replace(/\/$/, "")}`);
    await stopped;
    // Closing first would, under Deno, cut off a body that is still arriving.
    const isLate = await Promise.race([
      handler.drain().then(() => server.close()),
      sleep(GRACE_MS, true, { ref: false }),
    ]);
    if (isLate) process.exit(1);
  },
};

async function listen(
  fetch: (request: Request) => Promise<Response>,
  hostname: string,
  port: number,
): Promise<ReturnType<typeof serve>> {
  try {
    // Bun would else hang up on a run of over ten seconds, and answer a large body with no reason.
    const bun = { idleTimeout: 255, maxRequestBodySize: 2 ** 32 };
    return await serve({ fetch, hostname, port, silent: true, gracefulShutdown: false, bun }).ready();
  } catch (cause) {
    throw cannot(`listen on ${hostname}:${port}`, (cause as Error).message, { code: "UNAVAILABLE", cause });
  }
}
