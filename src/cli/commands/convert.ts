/** `tfi convert`: writes a model of any format as a SavedModel. */
import { invalid } from "../../../ffi/error.ts";
import { loadOpLibrary, saveModel } from "../../../mod.ts";
import { escapeLine } from "../../base/escape.ts";
import { identify } from "../../model/formats/registry.ts";
import { partsOf } from "../../model/model.ts";
import { openModelFile } from "../../model/model_file.ts";
import { touches } from "../../model/optimize/own_files.ts";
import { showSignature } from "../../model/signature.ts";
import { expectAtMost } from "../arguments.ts";
import { type Command, UsageError } from "../command.ts";
import { entriesOf, loadModel } from "../models.ts";
import { print } from "../terminal.ts";

const options = {
  output: { type: "string", multiple: true },
  tags: { type: "string" },
  "op-library": { type: "string", multiple: true },
} as const;

export const command: Command<typeof options> = {
  usage: `Usage: tfi convert IN OUT [options]

Writes a TensorFlow.js model, a Keras file, a frozen graph or a SavedModel as
a SavedModel, which Python and TensorFlow Serving load. OUT is a new folder, or
a SavedModel to replace. IN is never changed.

Options:
      --output NAME      Of a graph, keep only this output; may be repeated
      --tags A,B         The model's tag set, where it has several
      --op-library PATH  Load custom ops first; may be repeated

Example:
  tfi convert blazeface/model.json blazeface_saved`,
  options,
  run({ values, positionals }) {
    const [path, out] = positionals;
    if (path === undefined || out === undefined)
      throw new UsageError("Name a model, and the folder to write it to.");
    expectAtMost(2, positionals);
    const { format } = identify(openModelFile(path));
    if (values.output && !format.options.includes("outputs"))
      throw new UsageError(`--output is for a graph, and ${path} is ${format.description}.`);
    if (touches(out, entriesOf(path)))
      throw invalid(`Cannot write ${out}: it is part of the model ${path}. Give a path outside it`);
    for (const library of values["op-library"] ?? []) loadOpLibrary(library);

    using model = loadModel(path, { tags: values.tags, outputs: values.output });
    if (Object.keys(model.signatures).length === 0)
      throw invalid(`Cannot convert ${path}: it has no signature. Export it with one`);
    saveModel(out, model);
    print(`Wrote ${escapeLine(out)}`);
    for (const signature of partsOf(model).signatures) print(`  ${showSignature(signature)}`);
  },
};
