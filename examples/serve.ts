// Serves a SavedModel over HTTP on this machine, running requests that arrive together as one batch.
//
//   bun examples/serve.ts MODEL [--port 8501] [--max-batch 32] [--max-body 8388608] [--no-warm-up]
//   deno run -A examples/serve.ts MODEL
//
//   curl localhost:8501/                                 the signatures
//   curl localhost:8501/run -d '{"x": [[1, 2, 3]]}'      inputs by name in, outputs by name out
//   curl localhost:8501/run/SIGNATURE -d '{}'
//
// Batching takes each row of a result to depend on that row of the inputs alone, and warm-up runs the
// default signature on zeros. For a model that mixes rows or keeps state: --max-batch 1 --no-warm-up.
import { Buffer, isUtf8 } from "node:buffer";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import * as tf from "../mod.ts";

/** How long the first request waits for company. Later ones gather while the model is busy. */
const GATHER_MS = 2;
/** Requests in progress, past which more are turned away. */
const MAX_ACTIVE = 1024;
/** How long a shutdown waits for slow clients. */
const GRACE_MS = 5000;

type Tensors = Record<string, tf.Tensor>;
type Reply = { outputs: Record<string, unknown>; batchSize: number };
type Job = { inputs: Tensors; rows: number; resolve(reply: Reply | Promise<Reply>): void };

class HttpError extends Error {
  readonly status: number;
  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

function mapValues<A, B>(record: Readonly<Record<string, A>>, f: (value: A, name: string) => B) {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, f(value, name)]));
}

// Exact JSON. What it has no room for is spelt "9007199254740993", "NaN", "-Infinity" or {"b64": "..."}.

function parseJson(body: Buffer): unknown {
  const keepDigits = (_: string, value: unknown, { source = "" }: { source?: string } = {}) =>
    /^-?\d{16,20}$/.test(source) ? BigInt(source) : value;
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(body) || "{}", keepDigits);
  } catch (error) {
    throw new HttpError(400, `The body is not JSON: ${(error as Error).message}`);
  }
}

function fromJson(json: unknown, dtype: tf.DType): unknown {
  if (Array.isArray(json)) return json.map((item) => fromJson(item, dtype));
  if (dtype === "string") {
    const { b64 } = Object(json);
    return typeof b64 === "string" && /^[\w+/-]*={0,2}$/.test(b64) ? Buffer.from(b64, "base64") : json;
  }
  if (typeof json !== "string" && typeof json !== "bigint") return json;
  if (dtype.includes("int")) return /^-?\d{1,20}$/.test(`${json}`) ? BigInt(json) : json;
  return /^(NaN|-?Infinity|-?\d+)$/.test(`${json}`) ? Number(json) : json;
}

function toJson(x: tf.Tensor): unknown {
  const strings = x.dtype === "string" ? x.byteStrings().values() : undefined;
  const spell = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(spell);
    if (strings) {
      const bytes = Buffer.from(strings.next().value!);
      return isUtf8(bytes) ? bytes.toString() : { b64: bytes.toString("base64") };
    }
    if (typeof value === "object") return mapValues({ ...value }, spell);
    if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : `${value}`;
    return typeof value === "number" && !Number.isFinite(value) ? `${value}` : value;
  };
  return spell(x.toArray());
}

// The model.

async function runAlone(signature: string, inputs: Tensors): Promise<Reply> {
  using outputs = await model.runAsync(inputs, { signature });
  return { outputs: mapValues(outputs, toJson), batchSize: 1 };
}

/** Joins the jobs' rows, runs the model once, and gives each job its own rows of the results. */
async function runTogether(signature: string, jobs: Job[]): Promise<Reply[]> {
  using made = new DisposableStack();
  const join = (parts: tf.Tensor[]) => made.use(tf.ops.ConcatV2(parts, 0));
  const inputs = mapValues(jobs[0]!.inputs, (_, name) => join(jobs.map((job) => job.inputs[name]!)));
  const outputs = made.use(await model.runAsync(inputs, { signature }));
  const rows = jobs.map((job) => job.rows);
  const parts = mapValues(outputs, (y) => made.use(tf.ops.SplitV(y, rows, 0, { num_split: jobs.length })));
  return jobs.map((_, i) => ({ outputs: mapValues(parts, (y) => toJson(y[i]!)), batchSize: jobs.length }));
}

/** The request's number of rows, or 0 if it cannot share a run. */
function batchableRows(signature: string, given: Tensors): number {
  const { inputs, outputs } = model.signatures[signature]!;
  const shapes = (specs: typeof inputs | typeof outputs) => Object.values(specs).map((spec) => spec.shape);
  const hasRows = [...shapes(inputs), ...shapes(outputs)].every((shape) => shape?.[0] === null);
  // An open size that no input sets is padding to the longest row, which would depend on the batch.
  const isOpen = (specs: typeof outputs) => shapes(specs).some((shape) => shape?.includes(null, 1));
  const [rows = 0, ...others] = new Set(Object.values(given).map((x) => x.shape[0] ?? 0));
  return hasRows && (isOpen(inputs) || !isOpen(outputs)) && others.length === 0 ? rows : 0;
}

/** Waiting jobs, by their signature and the shapes of their rows. */
const queues = new Map<string, Job[]>();

function run(signature: string, inputs: Tensors): Promise<Reply> {
  const rows = batchableRows(signature, inputs);
  if (rows === 0 || maxBatch === 1) return runAlone(signature, inputs);
  const rowShapes = Object.entries(inputs).map(([name, x]) => [name, x.shape.slice(1)]);
  const key = JSON.stringify([signature, rowShapes.sort()]);
  return new Promise((resolve) => {
    const isIdle = !queues.has(key);
    if (isIdle) queues.set(key, []);
    queues.get(key)!.push({ inputs, rows, resolve });
    if (isIdle) drain(signature, key);
  });
}

async function drain(signature: string, key: string): Promise<void> {
  await sleep(GATHER_MS);
  for (const queue = queues.get(key)!; queue.length > 0; ) {
    const jobs = queue.splice(0, maxBatch);
    // If a batch fails, each of its jobs runs alone, so that only the one at fault gets an error.
    const replies = jobs.length > 1 ? await runTogether(signature, jobs).catch(() => []) : [];
    const answers = jobs.map((job, i) => replies[i] ?? runAlone(signature, job.inputs));
    for (const [i, job] of jobs.entries()) job.resolve(answers[i]!);
    await Promise.allSettled(answers);
  }
  queues.delete(key);
}

/** TensorFlow optimises a signature on its first run. Pay for that before any client does. */
async function warmUp(signature: string): Promise<void> {
  using made = new DisposableStack();
  const inputs = mapValues(model.signatures[signature]!.inputs, ({ dtype, shape }) => {
    const sizes = shape?.map((size) => size ?? 1) ?? [];
    const zero = dtype === "string" ? "" : dtype === "bool" ? false : 0;
    return made.use(tf.ops.Fill(Int32Array.from(sizes), made.use(tf.tensor(zero, { dtype }))));
  });
  await runAlone(signature, inputs);
}

// HTTP.

async function readBody(request: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  // The excess is read and dropped: a client that is cut off while sending never sees the reply.
  for await (const chunk of request) {
    size += chunk.length;
    if (size <= maxBody) chunks.push(chunk);
  }
  if (size > maxBody) throw new HttpError(413, `The body has ${size} bytes, and the limit is ${maxBody}`);
  return Buffer.concat(chunks);
}

function toInputs(signature: string, json: unknown, made: DisposableStack): Tensors {
  const specs = model.signatures[signature]!.inputs;
  const takes = `${signature} takes ${JSON.stringify(specs)}`;
  if (typeof json !== "object" || !json || Array.isArray(json)) {
    throw new HttpError(400, `The body must be an object of inputs by name. ${takes}`);
  }
  return mapValues({ ...json }, (value, name) => {
    if (!Object.hasOwn(specs, name)) throw new HttpError(400, `There is no input "${name}". ${takes}`);
    const { dtype } = specs[name]!;
    try {
      return made.use(tf.tensor(fromJson(value, dtype) as tf.TensorLike, { dtype }));
    } catch (error) {
      throw new HttpError(400, `Input "${name}": ${(error as Error).message}`);
    }
  });
}

async function answer(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
  const path = request.url!.split("?")[0]!;
  const signature = routes.get(path);
  if (signature === undefined && path !== "/") {
    throw new HttpError(404, `Nothing is at ${path}. POST to one of ${[...routes.keys()].join(", ")}`);
  }
  const method = signature === undefined ? "GET" : "POST";
  response.setHeader("allow", method);
  if (request.method !== method) throw new HttpError(405, `${path} takes ${method}`);
  if (signature === undefined) return { signatures: model.signatures };
  if (active > MAX_ACTIVE) throw new HttpError(503, "Too many requests are waiting. Try again");

  using made = new DisposableStack();
  const inputs = toInputs(signature, parseJson(await readBody(request)), made);
  const { outputs, batchSize } = await run(signature, inputs);
  response.setHeader("x-batch-size", batchSize);
  return outputs;
}

function statusOf(error: unknown): number {
  if (error instanceof HttpError) return error.status;
  const code = error instanceof tf.TensorFlowError ? error.code : undefined;
  if (code === "INVALID_ARGUMENT" || code === "OUT_OF_RANGE") return 400;
  return code === "RESOURCE_EXHAUSTED" ? 503 : 500;
}

async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
  active++;
  const body = await answer(request, response).catch((error) => {
    response.statusCode = statusOf(error);
    return { error: error.message };
  });
  response.setHeader("content-type", "application/json");
  if (!server.listening) response.setHeader("connection", "close");
  response.end(`${JSON.stringify(body)}\n`);
  active--;
}

// Start-up and shutdown.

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
  console.error("Usage: serve.ts MODEL [--port N] [--max-batch REQUESTS] [--max-body BYTES] [--no-warm-up]");
  process.exit(2);
}

const model = tf.loadSavedModel(positionals[0]!);
const names = Object.keys(model.signatures);
const routes = new Map(names.map((name) => [`/run/${encodeURIComponent(name)}`, name]));
const main = names.length === 1 ? names[0] : names.find((name) => name === "serving_default");
if (main !== undefined) routes.set("/run", main);
if (main !== undefined && !flags["no-warm-up"]) {
  // Zeros do not suit every model: an empty string is no JPEG.
  await warmUp(main).catch((error) =>
    console.error(`Warm-up stopped early: ${JSON.stringify(error.message)}`),
  );
}

let active = 0;
const server = createServer(handle).listen(port, "127.0.0.1", () => {
  console.log(`Listening on http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});

// Requests in progress are answered first. The process then ends by itself.
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, () => {
    server.close(() => model.dispose());
    server.closeIdleConnections();
    setTimeout(() => server.closeAllConnections(), GRACE_MS).unref();
  });
}
