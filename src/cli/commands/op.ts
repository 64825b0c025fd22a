/** `tfi op`: runs one op. */
import { isList, type OpDef } from "../../../meta/op_def.ts";
import { call, loadOpLibrary, opDef, type Tensor, tidy } from "../../../mod.ts";
import type { Input } from "../../io/tensor_json.ts";
import { parseAttrs } from "../attrs.ts";
import { type Command, UsageError } from "../command.ts";
import { parseInput, parseInputList } from "../inputs.ts";
import { emitOutputs } from "../outputs.ts";

const options = {
  attr: { type: "string", short: "a", multiple: true },
  json: { type: "boolean" },
  out: { type: "string", short: "o" },
  "op-library": { type: "string", multiple: true },
} as const;

export const command: Command<typeof options> = {
  usage: `Usage: tfi op NAME [inputs...] [options]

Runs one op. Each input is a JSON literal, or @file: a .npy or .json file as a
tensor, and any other file as one string of bytes.

Options:
  -a, --attr NAME=VALUE  Set an attr; may be repeated
      --json             Print the outputs in full, as JSON
  -o, --out FILE         Write a .npy, .npz or .json file, or a string's bytes to any other
      --op-library PATH  Load custom ops first; may be repeated

Examples:
  tfi op MatMul '[[1,2],[3,4]]' '[[5],[6]]' --attr transpose_a=true
  tfi op TopKV2 '[3,1,4,1,5]' 2 --json
  tfi op ConcatV2 @a.npy @b.npy -1 --out both.npy
  tfi op DecodeJpeg @photo.jpg --out pixels.npy`,
  options,
  run({ values, positionals: [name, ...texts] }) {
    if (name === undefined) throw new UsageError(`Name an op. "tfi ops" lists them.`);
    for (const path of values["op-library"] ?? []) loadOpLibrary(path);
    const def = opDef(name);
    tidy(() => {
      const attrs = parseAttrs(def, values.attr ?? []);
      const results: readonly (Tensor | Tensor[])[] = call(def.name, parseInputs(def, texts), attrs);
      emitOutputs(Object.fromEntries(def.outputs.map((arg, i) => [arg.name, results[i]!])), values);
    });
  },
};

/** One text for each input; or more, if the op has exactly one list to take the surplus. */
function parseInputs(def: OpDef, texts: readonly string[]): (Input | Input[])[] {
  const surplus = texts.length - def.inputs.length;
  if (surplus < 0 || (surplus > 0 && def.inputs.filter(isList).length !== 1)) {
    const names = def.inputs.map((arg) => arg.name);
    const takes =
      names.length === 0
        ? "no inputs"
        : `${names.length} input${names.length > 1 ? "s" : ""} (${names.join(", ")})`;
    throw new UsageError(`${def.name} takes ${takes}, but got ${texts.length}.`);
  }
  const queue = [...texts];
  return def.inputs.map((arg) => {
    if (!isList(arg)) return parseInput(queue.shift()!, arg);
    if (surplus === 0) return parseInputList(queue.shift()!, arg);
    return queue.splice(0, surplus + 1).map((text) => parseInput(text, arg));
  });
}
