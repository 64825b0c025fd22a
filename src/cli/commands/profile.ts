/** `tfi profile`: measures a model, or a running process. */
import { TensorFlowError } from "../../../ffi/error.ts";
import { showShape } from "../../../meta/show.ts";
import { loadOpLibrary, type Signature, type Tensor, tidy } from "../../../mod.ts";
import { table } from "../../base/table.ts";
import { LONGEST_RECORDING_MS, requestProfile, socketOf } from "../../diagnostics/profile/attach.ts";
import { showAmount, showMs, summary, tables } from "../../diagnostics/profile/format.ts";
import { madeUpExample } from "../../diagnostics/profile/made_up_example.ts";
import { guesses, madeUpInputs } from "../../diagnostics/profile/made_up_inputs.ts";
import { countParameters } from "../../diagnostics/profile/parameters.ts";
import { profile } from "../../diagnostics/profile/profile.ts";
import type { Profile } from "../../diagnostics/profile/report.ts";
import { countFlag, expectAtMost } from "../arguments.ts";
import { type Command, UsageError, type Values } from "../command.ts";
import { parseModelInputs } from "../model_inputs.ts";
import { chooseSignature, inspectModel, loadModel } from "../models.ts";
import { print } from "../terminal.ts";

const options = {
  input: { type: "string", short: "i", multiple: true },
  signature: { type: "string", short: "s" },
  batch: { type: "string" },
  runs: { type: "string" },
  tags: { type: "string" },
  "op-library": { type: "string", multiple: true },
  pid: { type: "string" },
  attach: { type: "string" },
  seconds: { type: "string" },
  top: { type: "string" },
  trace: { type: "string" },
  json: { type: "boolean" },
} as const;

type Flags = Values<typeof options>;
type Inputs = Record<string, Tensor>;

interface Report {
  readonly profile: Profile;
  readonly heading: string;
  readonly figures?: object;
}

const MODEL_FLAGS = ["input", "signature", "batch", "runs", "tags", "op-library"] as const;
/** A prepared run settles on how to execute at its eighth run. */
const WARM_UP = { runs: 9, ms: 1000 };

export const command: Command<typeof options> = {
  usage: `Usage: tfi profile PATH [options]
       tfi profile --pid PID [options]

Measures a model, in any of its formats: its latency, slowest ops, parameters,
FLOPs and peak memory. Inputs that are not given are made up from the signature.
Or records the ops of a running process that has called tf.allowProfiling().

Options for a model:
  -i, --input NAME=VALUE  Give an input, as to "tfi run"
  -s, --signature NAME    What to run (default: serving_default, or the only one)
      --batch N           The first size of made-up inputs, where it is unknown (default: 1)
      --runs N            How many runs to time (default: 50)
      --tags A,B          The model's tag set, where it has several
      --op-library PATH   Load custom ops first; may be repeated

Options for a process:
      --pid PID           The process
      --attach SOCKET     Or the path of its socket
      --seconds N         How long to record (default: 2)

Options for both:
      --top N             How many ops and nodes to list (default: 10)
      --trace FILE        Write a Chrome trace, which Perfetto opens
      --json              Print every figure, as JSON

Examples:
  tfi profile models/mnist --batch 64 --trace mnist.json
  tfi profile --pid 4242 --seconds 5`,
  options,
  async run({ values, positionals }) {
    expectAtMost(1, positionals);
    const [path] = positionals;
    if ([path, values.pid, values.attach].filter((target) => target !== undefined).length !== 1)
      throw new UsageError("Name one thing to profile: a model, --pid or --attach.");
    const top = positiveFlag("--top", values.top) ?? 10;
    const report = path === undefined ? await ofProcess(values) : tidy(() => ofModel(path, values));
    if (values.json) print(JSON.stringify({ ...report.figures, ...report.profile.toJSON() }, null, 2));
    else print([report.heading, ...tables(report.profile, top)].join("\n\n"));
    if (values.trace !== undefined) report.profile.save(values.trace);
  },
};

async function ofProcess(flags: Flags): Promise<Report> {
  const stray = MODEL_FLAGS.find((name) => flags[name] !== undefined);
  if (stray) throw new UsageError(`--${stray} is for a model, not a process.`);
  const ms = Number(flags.seconds ?? 2) * 1000;
  if (!(ms >= 1 && ms <= LONGEST_RECORDING_MS))
    throw new UsageError(`--seconds takes 0.001 to ${LONGEST_RECORDING_MS / 1000}, not "${flags.seconds}".`);
  const profile = await requestProfile(
    flags.attach ?? socketOf(positiveFlag("--pid", flags.pid)!),
    Math.round(ms),
  );
  return { profile, heading: summary(profile) };
}

function ofModel(path: string, flags: Flags): Report {
  const { input = [], signature, tags } = flags;
  if (flags.seconds !== undefined)
    throw new UsageError("--seconds is for a process. Use --runs for a model.");
  const runs = positiveFlag("--runs", flags.runs) ?? 50;
  const batch = positiveFlag("--batch", flags.batch);
  for (const library of flags["op-library"] ?? []) loadOpLibrary(library);
  using model = loadModel(path, { tags });
  const run = (inputs: Inputs) => model.run(inputs, { signature })[Symbol.dispose]();
  const chosen = chooseSignature(model.signatures, signature);
  const given = parseModelInputs(input, chosen);
  const info = inspectModel(path, { tags });
  const inputs = completed(given, chosen, { batch, example: madeUpExample(info), run });
  const latencyMs = latencyOf(() => run(inputs), runs);
  // The run of median length among a few, as one may be interrupted.
  const traced = Array.from({ length: Math.min(runs, 5) }, () => profile(() => run(inputs)));
  const typical = traced.sort((a, b) => a.opMs - b.opMs)[traced.length >> 1]!;
  const parameters = countParameters(info);
  const described = Object.entries(inputs).map(([name, { dtype, shape }]) => ({
    name,
    dtype,
    shape,
    madeUp: !Object.hasOwn(given, name),
  }));
  const latencies = Object.entries(latencyMs).map(([name, ms]) => `${name} ${showMs(ms)}`);
  const heading = table([
    ...described.map(({ name, dtype, shape, madeUp }) => [
      "Input",
      `${name}: ${dtype} ${showShape(shape)}${madeUp ? " (made up)" : ""}`,
    ]),
    ["Latency", `${latencies.join(", ")} (runs: ${runs})`],
    ["Parameters", `${parameters.total} (${parameters.trainable} trainable)`],
    ["FLOPs", `${showAmount(typical.flops)} per run`],
    ["Peak memory", `${showAmount(typical.peakBytes, "B")}, beside the weights and inputs`],
  ]);
  return { profile: typical, heading, figures: { inputs: described, runs, latencyMs, parameters } };
}

/** The given inputs, with the first made-up ones that the model accepts. */
function completed(
  given: Inputs,
  signature: Signature,
  { batch, example, run }: { batch?: number; example?: Uint8Array; run: (inputs: Inputs) => void },
): Inputs {
  const batched = Object.keys(given).find((name) => signature.inputs[name]!.shape?.[0] === null);
  const givenBatch = batched === undefined ? undefined : given[batched]!.shape[0];
  let first: TensorFlowError | undefined;
  for (const guess of guesses(batch ?? givenBatch ?? 1, example)) {
    const madeUp = madeUpInputs(signature, guess, given);
    try {
      run({ ...given, ...madeUp });
      return { ...given, ...madeUp };
    } catch (error) {
      if (!(error instanceof TensorFlowError) || Object.keys(madeUp).length === 0) throw error;
      for (const refused of Object.values(madeUp)) refused.dispose();
      first ??= error;
    }
  }
  const message = `Cannot make up inputs that the model accepts. Give them with --input.\n${first!.message}`;
  throw new TensorFlowError(first!.code, message, { cause: first });
}

function latencyOf(run: () => void, runs: number): Record<"min" | "p50" | "p90" | "p99" | "max", number> {
  const warmUntil = performance.now() + WARM_UP.ms;
  for (let i = 0; i < WARM_UP.runs && performance.now() < warmUntil; i++) run();
  const times: number[] = [];
  while (times.length < runs) {
    const start = performance.now();
    run();
    times.push(performance.now() - start);
  }
  times.sort((a, b) => a - b);
  const at = (percent: number) => times[Math.ceil((percent * runs) / 100) - 1]!;
  return { min: times[0]!, p50: at(50), p90: at(90), p99: at(99), max: at(100) };
}

function positiveFlag(flag: string, text: string | undefined): number | undefined {
  const count = countFlag(flag, text);
  if (count === 0) throw new UsageError(`${flag} must be at least 1.`);
  return count;
}
