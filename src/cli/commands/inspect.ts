/** `tfi inspect`: shows what a file holds. */
import { loadOpLibrary } from "../../../mod.ts";
import { expectAtMost } from "../arguments.ts";
import { type Command, UsageError } from "../command.ts";
import { inspectorFor } from "../inspect/mod.ts";
import { stringifyJson } from "../json.ts";
import { print } from "../terminal.ts";

const options = {
  json: { type: "boolean" },
  dot: { type: "boolean" },
  signature: { type: "string", short: "s" },
  tags: { type: "string" },
  "op-library": { type: "string", multiple: true },
} as const;

export const command: Command<typeof options> = {
  usage: `Usage: tfi inspect PATH [options]

Shows what a SavedModel, a frozen graph or a NumPy file holds. A model is not
loaded, so one that uses ops that your library lacks can be inspected too.

Options:
      --json             Print JSON
      --dot              Draw a model's graph, for Graphviz
  -s, --signature NAME   Show or draw one signature
      --tags A,B         The model's tag set, where it has several
      --op-library PATH  Load custom ops first; may be repeated

Examples:
  tfi inspect models/mnist
  tfi inspect models/mnist --dot | dot -Tsvg > mnist.svg`,
  options,
  async run({ values, positionals }) {
    const [path] = positionals;
    if (path === undefined) throw new UsageError("Name a file or a folder to inspect.");
    expectAtMost(1, positionals);
    if (values.json && values.dot) throw new UsageError("Give --json or --dot, not both.");
    for (const library of values["op-library"] ?? []) loadOpLibrary(library);
    const report = (await inspectorFor(path))(path, values);
    if (!values.dot) return print(values.json ? stringifyJson(report.json()) : report.text().join("\n\n"));
    if (!report.dot) throw new UsageError(`--dot draws a model's graph, and ${path} holds none.`);
    print(report.dot());
  },
};
