/** Shows or saves the tensors that a command has computed. */

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { TensorFlowError } from "../../ffi/error.ts";
import type { Tensor } from "../../mod.ts";
import { writeFileAtomic } from "../base/atomic.ts";
import { escapeLine } from "../base/escape.ts";
import { fileError } from "../base/file_errors.ts";
import { stringifyJson } from "../base/json.ts";
import { writeNpy, writeNpz } from "../io/npy/mod.ts";
import { tensorToJson } from "../io/tensor_json.ts";
import { extensionOf } from "./inputs.ts";
import { print } from "./terminal.ts";

/** Results by name. A list output is one entry. */
export type Outputs = Readonly<Record<string, Tensor | readonly Tensor[]>>;

const isList = (output: Outputs[string]): output is readonly Tensor[] => Array.isArray(output);

/** Does what `--out` and `--json` ask; with neither, prints a summary. */
export function emitOutputs(outputs: Outputs, { json, out }: { json?: boolean; out?: string }): void {
  if (out !== undefined) save(out, outputs);
  if (json) print(toJson(outputs));
  if (json || out !== undefined) return;
  for (const [name, x] of flatten(outputs)) print(`${escapeLine(name)}: ${inspect(x)}`);
}

/** Writes each output to a .npy file in `folder`, or a .json one if NumPy cannot hold it. Gives the paths. */
export function saveInFolder(folder: string, outputs: Readonly<Record<string, Tensor>>): string[] {
  try {
    mkdirSync(folder, { recursive: true });
  } catch (cause) {
    throw fileError(`create the folder ${folder}`, cause);
  }
  const stems = fileStems(Object.keys(outputs));
  return Object.values(outputs).map((x, i) => {
    const stem = join(folder, stems[i]!);
    try {
      writeNpy(`${stem}.npy`, x);
      return `${stem}.npy`;
    } catch (error) {
      // A fault of the file system has a cause, and would only happen again.
      if (!(error instanceof TensorFlowError) || error.cause) throw error;
      writeFileAtomic(`${stem}.json`, `${stringifyJson(tensorToJson(x))}\n`);
      return `${stem}.json`;
    }
  });
}

/** Safe file names that differ even where letter case is ignored. A name that is safe already is kept. */
export function fileStems(names: readonly string[]): string[] {
  const safe = (name: string) =>
    [...name.normalize().replace(/^[.-]|^$|[^\p{L}\p{N}_.-]/gu, "_")].slice(0, 60).join("");
  const suffixes = new Map<string, number>();
  const claim = (stem: string) => {
    const key = stem.toLowerCase();
    let [free, suffix] = [stem, suffixes.get(key) ?? 1];
    while (suffixes.has(free.toLowerCase())) free = `${stem}_${++suffix}`;
    suffixes.set(free.toLowerCase(), 1).set(key, suffix);
    return free;
  };
  const kept = names.map((name) =>
    safe(name) === name && !suffixes.has(name.toLowerCase()) ? claim(name) : undefined,
  );
  return names.map((name, i) => kept[i] ?? claim(safe(name)));
}

function toJson(outputs: Outputs): string {
  const entries = Object.entries(outputs).map(([name, output]) => [
    name,
    isList(output) ? output.map(tensorToJson) : tensorToJson(output),
  ]);
  return stringifyJson(Object.fromEntries(entries));
}

/** Names the tensors of a list `output_0`, `output_1` and so on. */
function flatten(outputs: Outputs): [string, Tensor][] {
  return Object.entries(outputs).flatMap(([name, output]): [string, Tensor][] =>
    isList(output) ? output.map((x, i) => [`${name}_${i}`, x]) : [[name, output]],
  );
}

function save(path: string, outputs: Outputs): void {
  const format = extensionOf(path);
  const named = flatten(outputs);
  const refuse = (reason: string) =>
    new TensorFlowError("INVALID_ARGUMENT", `Cannot write ${path}: ${reason}`);
  const only = () => {
    if (named.length === 1) return named[0]![1];
    throw refuse(`there are ${named.length} results, and it can hold one. Name a .npz or .json file`);
  };
  if (format === ".json") writeFileAtomic(path, `${toJson(outputs)}\n`);
  else if (format === ".npz") writeNpz(path, Object.fromEntries(named));
  else if (format === ".npy") writeNpy(path, only());
  else {
    const x = only();
    if (x.dtype !== "string" || x.shape.some((size) => size !== 1)) {
      throw refuse(
        `the result is ${x.dtype} [${x.shape.join(", ")}], not one string. Name a .npy, .npz or .json file`,
      );
    }
    writeFileAtomic(path, x.byteStrings());
  }
}
