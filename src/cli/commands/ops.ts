/** `tfi ops`: searches the ops, or describes one. */
import { TensorFlowError } from "../../../ffi/error.ts";
import type { OpDef } from "../../../meta/op_def.ts";
import { didYouMean, fold } from "../../../meta/suggest.ts";
import { type Kernel, loadOpLibrary, opDef, opKernels, opNames } from "../../../mod.ts";
import { stringifyJson } from "../../base/json.ts";
import { expectAtMost } from "../arguments.ts";
import type { Command } from "../command.ts";
import { describeOp, section, signatureOf } from "../describe_op.ts";
import { print } from "../terminal.ts";

const options = {
  json: { type: "boolean" },
  "op-library": { type: "string", multiple: true },
} as const;

export const command: Command<typeof options> = {
  usage: `Usage: tfi ops [PATTERN | NAME] [options]

Lists the ops whose names contain PATTERN, in any letter case, with or without
underscores. With * or ?, the pattern must match the whole name. An op's NAME
shows its signature, attrs and kernels.

Options:
  --json             Print names, or the op's definition, as JSON
  --op-library PATH  Load custom ops first; may be repeated

Examples:
  tfi ops conv
  tfi ops 'Decode*'
  tfi ops MatMul`,
  options,
  run({ values, positionals }) {
    expectAtMost(1, positionals);
    for (const path of values["op-library"] ?? []) loadOpLibrary(path);
    const [pattern = ""] = positionals;
    const all = opNames().toSorted();
    const found = all.filter(matcher(pattern));
    if (found.length === 0) {
      throw new TensorFlowError("NOT_FOUND", `No op matches "${pattern}".${didYouMean(pattern, all)}`);
    }
    const named = found.find((name) => fold(name) === fold(pattern));
    // "conv" is a search, although there is an op called Conv; "Conv" and "top_k_v2" name one op.
    if (named && (named === pattern || found.length === 1)) describe(opDef(named), values);
    else if (values.json) print(stringifyJson(found));
    else print(found.map((name) => signatureOf(opDef(name))).join("\n"));
  },
};

function matcher(pattern: string): (name: string) => boolean {
  if (!/[*?]/.test(pattern)) return (name) => fold(name).includes(fold(pattern));
  const source = fold(pattern)
    .replace(/[^\w*?]/g, "\\$&")
    .replaceAll("?", ".")
    .replace(/\*+/g, ".*");
  const glob = new RegExp(`^${source}$`);
  return (name) => glob.test(fold(name));
}

function describe(def: OpDef, { json }: { json?: boolean }): void {
  const kernels = opKernels(def.name);
  if (json) print(stringifyJson({ ...def, kernels }));
  else print([...describeOp(def), section("Kernels", kernelRows(kernels))].join("\n\n"));
}

/** One row for each device, with the values that its kernels take for each attr. */
function kernelRows(kernels: Kernel[]): string[][] {
  const byDevice = Map.groupBy(kernels, (kernel) => kernel.device);
  return [...byDevice].map(([device, group]) => {
    const constraints = group.flatMap((kernel) => Object.entries(kernel.constraints));
    const byAttr = [...Map.groupBy(constraints, ([attr]) => attr)].map(([attr, entries]) => {
      const dtypes = new Set(entries.flatMap(([, allowed]) => allowed));
      return `${attr}: ${[...dtypes].sort().join(", ")}`;
    });
    return [device, byAttr.join("; ") || "any dtype"];
  });
}
