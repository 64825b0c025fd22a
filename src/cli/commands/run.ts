/** `tfi run`: runs one signature of a model. */

import { loadOpLibrary, tidy } from "../../../mod.ts";
import { escapeLine } from "../../base/escape.ts";
import { expectAtMost } from "../arguments.ts";
import { type Command, UsageError } from "../command.ts";
import { parseModelInputs } from "../model_inputs.ts";
import { chooseSignature, loadModel } from "../models.ts";
import { emitOutputs, saveInFolder } from "../outputs.ts";
import { printError } from "../terminal.ts";

const options = {
  input: { type: "string", short: "i", multiple: true },
  signature: { type: "string", short: "s" },
  output: { type: "string", multiple: true },
  json: { type: "boolean" },
  out: { type: "string", short: "o" },
  tags: { type: "string" },
  "op-library": { type: "string", multiple: true },
} as const;

export const command: Command<typeof options> = {
  usage: `Usage: tfi run PATH --input NAME=VALUE... [options]

Runs a model, in any of its formats. Each value is a JSON literal, or @file: a
.npy or .json file as a tensor, and any other file as one string of bytes. It
is read as the dtype that the model takes. "tfi inspect PATH" lists the inputs.

Options:
  -i, --input NAME=VALUE  Give an input; NAME= is optional if there is only one
  -s, --signature NAME    What to run (default: serving_default, or the only one)
      --output NAME       Compute only this output; may be repeated
      --json              Print the outputs in full, as JSON
  -o, --out DIR           Write each output to DIR/NAME.npy
      --tags A,B          The model's tag set, where it has several
      --op-library PATH   Load custom ops first; may be repeated

Examples:
  tfi run models/mnist --input @digits.npy --out results
  tfi run models/ranker --input 'ids=[7,12]' --input 'query=["red shoes"]' --json
  tfi run frozen.pb --input 'x=[[1,2,3]]' --output hidden/Relu`,
  options,
  run({ values, positionals }) {
    const { input = [], signature, output: outputs, json, out, tags } = values;
    const [path] = positionals;
    if (path === undefined) throw new UsageError("Name a model to run.");
    expectAtMost(1, positionals);
    for (const library of values["op-library"] ?? []) loadOpLibrary(library);
    using model = loadModel(path, { tags, outputs });
    tidy(() => {
      const inputs = parseModelInputs(input, chooseSignature(model.signatures, signature));
      const results = model.run(inputs, { signature, outputs });
      const files = out === undefined ? [] : saveInFolder(out, results);
      if (json || out === undefined) emitOutputs(results, { json });
      else for (const file of files) printError(`Wrote ${escapeLine(file)}`);
    });
  },
};
