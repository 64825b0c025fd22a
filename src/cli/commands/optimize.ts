/** `tfi optimize`: freezes and optimizes a model, and reports what that changed. */

import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import {
  Graph,
  type GrapplerPass,
  loadOpLibrary,
  type ModelInfo,
  optimize,
  type Signature,
  type Tensor,
  tidy,
} from "../../../mod.ts";
import { writeFileAtomic } from "../../base/atomic.ts";
import { escapeLine } from "../../base/escape.ts";
import { stringifyJson } from "../../base/json.ts";
import { table } from "../../base/table.ts";
import { madeUpExample } from "../../diagnostics/profile/made_up_example.ts";
import { guesses, madeUpInputs } from "../../diagnostics/profile/made_up_inputs.ts";
import { Session } from "../../graph/session/session.ts";
import { identify } from "../../model/formats/registry.ts";
import { outlineGraph } from "../../model/graph_outline.ts";
import { partsOf } from "../../model/model.ts";
import { openModelFile } from "../../model/model_file.ts";
import { largestChange, latencyMs } from "../../model/optimize/comparison.ts";
import { checkPasses } from "../../model/optimize/grappler.ts";
import { touches } from "../../model/optimize/own_files.ts";
import { portNames } from "../../model/optimize/ports.ts";
import { expectAtMost } from "../arguments.ts";
import { type Command, UsageError } from "../command.ts";
import { parseModelInputs } from "../model_inputs.ts";
import { chooseSignature, entriesOf, inspectModel, loadModel } from "../models.ts";
import { print, printError } from "../terminal.ts";
import { showBytes } from "../wording.ts";

const options = {
  out: { type: "string", short: "o" },
  signature: { type: "string", short: "s" },
  output: { type: "string", multiple: true },
  passes: { type: "string" },
  quantize: { type: "boolean" },
  input: { type: "string", short: "i", multiple: true },
  json: { type: "boolean" },
  tags: { type: "string" },
  "op-library": { type: "string", multiple: true },
} as const;

export const command: Command<typeof options> = {
  usage: `Usage: tfi optimize MODEL --out FILE [options]

Freezes a model of any format that tf.loadModel takes, folds its batch norms, runs
Grappler, and writes one GraphDef. It reports nodes, bytes, latency and the
largest change in the outputs. MODEL is never changed.

Options:
  -o, --out FILE          Where to write the graph
  -s, --signature NAME    What to freeze (default: serving_default, or the only one)
      --output NAME       Keep only this output; may be repeated
      --passes A,B        Grappler's passes, such as constfold,arithmetic
      --quantize          Store the weights in 8 bits
  -i, --input NAME=VALUE  An input to measure with, as for "tfi run" (default: made up)
      --json              Print the report as JSON
      --tags A,B          The model's tag set, where it has several
      --op-library PATH   Load custom ops first; may be repeated

Example:
  tfi optimize models/mnist --out mnist.pb --quantize --input @digits.npy`,
  options,
  run({ values, positionals }) {
    const { out, signature, output, tags, quantize, input = [] } = values;
    const [path] = positionals;
    if (path === undefined) throw new UsageError("Name a model to optimize.");
    if (out === undefined) throw new UsageError("Give the file to write with --out.");
    expectAtMost(1, positionals);
    const passes =
      values.passes === undefined
        ? undefined
        : checkPasses(values.passes.split(",").map((pass) => pass.trim()));
    const { format } = identify(openModelFile(path));
    const own = entriesOf(path);
    if (touches(out, own))
      throw invalid(`Cannot write ${out}: it is part of the model ${path}. Give --out a path outside it`);
    for (const library of values["op-library"] ?? []) loadOpLibrary(library);

    using model = loadModel(path, { tags, outputs: output });
    // A graph with tables to fill is frozen again, with them.
    const frozen = format.kind === "graph_def" && partsOf(model).graph?.initializers.length === 0;
    const ports = chooseSignature(model.signatures, signature);
    const [inputs, outputs] = [Object.keys(ports.inputs), Object.keys(ports.outputs)];
    const nodes = frozen ? { inputs, outputs } : portNames(inputs, outputs);
    const kept = [...new Set(output ?? outputs)];
    const fetches = kept.map((name) => {
      if (outputs.includes(name)) return nodes.outputs[outputs.indexOf(name)]!;
      throw invalid(
        `Cannot optimize the model: it has no output ${show(name)}. The outputs are ${outputs.map(show).join(", ")}`,
      );
    });
    using whole = frozen ? Graph.from(path) : optimize.freeze(model, { signature });
    using graph = optimized(whole, { outputs: fetches, passes, quantize });
    const bytes = graph.toBytes();
    const outline = outlineGraph(bytes);

    const info = inspectModel(path, { tags });
    using session = new Session(graph);
    const measured = tidy(() => {
      const given = parseModelInputs(input, ports);
      const fed = (named: Inputs) =>
        Object.entries(named)
          .map(([name, value]) => [nodes.inputs[inputs.indexOf(name)]!, value] as const)
          .filter(([node]) => outline.nodes.some(({ name }) => name === node));
      const run = (named: Inputs) => model.run(named, { signature, outputs: kept });
      const named = acceptedInputs(given, { ports, info, run });
      if (!named) return undefined;
      const before = run(named);
      const feeds = fed(named);
      const step = session.prepare(
        fetches,
        feeds.map(([node]) => node),
      );
      const runAfter = () => step.run(feeds.map(([, value]) => value));
      const changes = runAfter().map((after, i) => largestChange(before[kept[i]!]!, after));
      return {
        before: latencyMs(() => run(named)),
        after: latencyMs(runAfter),
        change: Math.max(...changes),
      };
    });

    const report: Report = {
      out,
      before: {
        nodes: sum(Object.values(info.ops)),
        bytes: sum([...own.values()].map((entry) => (entry.isFile() ? Number(entry.size) : 0))),
        latencyMs: measured?.before ?? null,
      },
      after: {
        nodes: sum([...outline.ops.values()]),
        bytes: bytes.length,
        latencyMs: measured?.after ?? null,
      },
      largestChange: measured?.change ?? null,
    };
    writeFileAtomic(out, bytes);
    print(values.json ? stringifyJson(report) : showReport(report));
  },
};

type Inputs = Record<string, Tensor>;
type Figures = { nodes: number; bytes: number; latencyMs: number | null };
type Report = { out: string; before: Figures; after: Figures; largestChange: number | null };

const sum = (counts: readonly number[]) => counts.reduce((total, count) => total + count, 0);

/** What is given, and the rest made up. With none given, a model that accepts no guess goes unmeasured. */
function acceptedInputs(
  given: Inputs,
  { ports, info, run }: { ports: Signature; info: ModelInfo; run: (inputs: Inputs) => Disposable },
): Inputs | undefined {
  const batched = Object.keys(given).find((name) => ports.inputs[name]!.shape?.[0] === null);
  let first: TensorFlowError | undefined;
  for (const guess of guesses(given[batched ?? ""]?.shape[0] ?? 1, madeUpExample(info))) {
    try {
      const inputs = { ...given, ...madeUpInputs(ports, guess, given) };
      run(inputs)[Symbol.dispose]();
      return inputs;
    } catch (error) {
      if (!(error instanceof TensorFlowError)) throw error;
      first ??= error;
    }
  }
  if (Object.keys(given).length > 0) throw first;
  printError(
    `Nothing was measured, as made-up inputs do not suit the model. Give --input. ${first!.message}`,
  );
  return undefined;
}

function optimized(
  whole: Graph,
  { outputs, passes, quantize }: { outputs: string[]; passes?: readonly GrapplerPass[]; quantize?: boolean },
): Graph {
  using stripped = optimize.strip(whole, outputs);
  using folded = optimize.foldBatchNorms(stripped, { keep: outputs });
  if (!quantize) return optimize.grappler(folded, { outputs, passes });
  using rewritten = optimize.grappler(folded, { outputs, passes });
  return optimize.quantizeWeights(rewritten, { keep: outputs });
}

function showReport({ out, before, after, largestChange }: Report): string {
  const row = (title: string, cell: (figures: Figures) => string) => [title, cell(before), cell(after)];
  const short = (value: number | null, unit = "") =>
    value === null ? "not measured" : `${Number(value.toPrecision(3))}${unit}`;
  const figures = table([
    ["", "Before", "After"],
    row("Nodes", ({ nodes }) => `${nodes}`),
    row("Bytes", ({ bytes }) => showBytes(bytes)),
    row("Latency", ({ latencyMs }) => short(latencyMs, " ms")),
  ]);
  return `${figures}\n\nLargest change in the outputs: ${short(largestChange)}\nWrote ${escapeLine(out)}`;
}
