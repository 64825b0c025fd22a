// Serves a model over HTTP on this machine, running requests that arrive together as one batch.
//
//   bun examples/serve.ts MODEL [--port 8501] [--max-batch 32] [--max-body 8388608] [--no-warm-up]
//   deno run -A examples/serve.ts MODEL
//
//   curl localhost:8501/                                 the signatures
//   curl localhost:8501/run -d '{"x": [[1, 2, 3]]}'      inputs by name in, outputs by name out
//   curl localhost:8501/run/SIGNATURE -d '{}'
//
// Batching takes each row of a result to depend on that row of the inputs alone. For a model that mixes
// rows, pass --max-batch 1.
import process from "node:process";
import { parseArgs } from "node:util";
import { serve } from "srvx"; // Bun.serve and Deno.serve take the handler too.
import * as tf from "../mod.ts";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    port: { type: "string", default: "8501" },
    "max-batch": { type: "string", default: "32" },
    "max-body": { type: "string", default: `${8 * 2 ** 20}` },
    "no-warm-up": { type: "boolean" },
  },
});
const port = Number(flags.port);
const maxBatch = Number(flags["max-batch"]);
const maxBody = Number(flags["max-body"]);
if (positionals.length !== 1 || ![port + 1, maxBatch, maxBody].every((n) => Number.isInteger(n) && n > 0)) {
  console.error("Usage: serve.ts MODEL [--port N] [--max-batch ROWS] [--max-body BYTES] [--no-warm-up]");
  process.exit(2);
}

const handler = tf.serveModel(positionals[0]!, { maxBatch, maxBody, warmUp: !flags["no-warm-up"] });
await handler.ready;
const server = await serve({
  fetch: handler,
  hostname: "127.0.0.1",
  port,
  silent: true,
  gracefulShutdown: false,
}).ready();
console.log(`Listening on ${new URL(server.url!).origin}`);

// Requests in progress are answered first, and slow clients get five seconds.
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, () => {
    handler.drain().then(() => server.close());
    setTimeout(() => process.exit(), 5000).unref();
  });
}
