/** `tfi inspect`: shows what a file holds. */
import { loadOpLibrary } from "../../../mod.ts";
import { stringifyJson } from "../../base/json.ts";
import { countFlag, expectAtMost } from "../arguments.ts";
import { type Command, UsageError } from "../command.ts";
import { inspectorFor } from "../inspect/mod.ts";
import { print } from "../terminal.ts";

const options = {
  json: { type: "boolean" },
  dot: { type: "boolean" },
  signature: { type: "string", short: "s" },
  tensor: { type: "string", short: "t" },
  limit: { type: "string", short: "n" },
  tags: { type: "string" },
  "op-library": { type: "string", multiple: true },
} as const;

export const command: Command<typeof options> = {
  usage: `Usage: tfi inspect PATH [options]

Shows what a SavedModel, a frozen graph, a checkpoint, a TFRecord file, an event
file, a log folder, a NumPy file or a CSV file holds. A model is not loaded, so
one that uses ops that your library lacks can be inspected too.

Options:
      --json             Print JSON
      --dot              Draw a model's graph, for Graphviz
  -s, --signature NAME   Show or draw one signature
      --tags A,B         The model's tag set, where it has several
  -t, --tensor NAME      Show one tensor of a checkpoint or a SavedModel
  -n, --limit N          How many records to show; 3 by default
      --op-library PATH  Load custom ops first; may be repeated

Examples:
  tfi inspect logs
  tfi inspect checkpoints --tensor dense/kernel
  tfi inspect models/mnist
  tfi inspect models/mnist --dot | dot -Tsvg > mnist.svg`,
  options,
  async run({ values, positionals }) {
    const [path] = positionals;
    if (path === undefined) throw new UsageError("Name a file or a folder to inspect.");
    expectAtMost(1, positionals);
    if (values.json && values.dot) throw new UsageError("Give --json or --dot, not both.");
    for (const library of values["op-library"] ?? []) loadOpLibrary(library);
    const narrowing = { ...values, limit: countFlag("--limit", values.limit) };
    const report = (await inspectorFor(path, narrowing))(path, narrowing);
    if (!values.dot) print(values.json ? stringifyJson(report.json()) : report.text().join("\n\n"));
    else if (report.dot) print(report.dot());
    else throw new UsageError(`--dot draws a model's graph, and ${path} holds none.`);
    if (report.fault) throw report.fault;
  },
};
