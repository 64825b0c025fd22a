/** `tfi types`: writes op signatures for the library in use, or the types of one model. */

import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { isBuilt, packageFile } from "../../../ffi/package_files.ts";
import { userDeclarations } from "../../../meta/typegen/declarations.ts";
import { loadOpLibrary, type ModelInfo, opDef, opNames, version } from "../../../mod.ts";
import { writeFileAtomic } from "../../base/atomic.ts";
import { escapeLine } from "../../base/escape.ts";
import { fileError } from "../../base/file_errors.ts";
import { type Command, UsageError } from "../command.ts";
import { modelTypes } from "../model_types.ts";
import { inspectModel } from "../models.ts";
import { printError } from "../terminal.ts";

const DEFAULT_OUT = "tensorflow-ops.d.ts";
const DEFAULT_MODEL_OUT = "tensorflow-model.ts";
const PACKAGE = "tensorflow-ffi";

const options = {
  model: { type: "string", short: "m" },
  tags: { type: "string" },
  out: { type: "string", short: "o" },
  "op-library": { type: "string", multiple: true },
} as const;

export const command: Command<typeof options> = {
  usage: `Usage: tfi types [options]

Writes the types of your libtensorflow's ops. In a project that includes the
file, they take the place of the bundled types of tf.ops and tf.call.

With --model, writes a module whose load() gives that model with its inputs,
outputs and signature names checked by the compiler.

Options:
  -m, --model PATH       A model, in any format
      --tags A,B         The model's tag set, where it has several
  -o, --out FILE         Where to write (default: ${DEFAULT_OUT}, or ${DEFAULT_MODEL_OUT})
      --op-library PATH  Load custom ops first; may be repeated

Examples:
  tfi types
  tfi types --op-library ./zero_out.so --out types/ops.d.ts
  tfi types --model models/mnist --out src/mnist.ts`,
  options,
  run({ values: { model, tags, out, "op-library": libraries = [] }, positionals }) {
    if (positionals.length > 0) throw new UsageError("tfi types takes no arguments. Name a file with --out.");
    if (model !== undefined) writeModelTypes(inspectModel(model, { tags }), out ?? DEFAULT_MODEL_OUT);
    else if (tags !== undefined) throw new UsageError("--tags needs --model.");
    else writeOpTypes(libraries, out ?? DEFAULT_OUT);
  },
};

function writeOpTypes(libraries: readonly string[], out: string): void {
  const builtIn = new Set(opNames());
  for (const path of libraries) loadOpLibrary(path);
  const names = opNames();
  const source = userDeclarations(
    names.map((name) => opDef(name)),
    {
      version: version(),
      typesModule: specifierOf("src/ops/types.ts", createFolderOf(out)),
      custom: new Set(names.filter((name) => !builtIn.has(name))),
    },
  );
  writeFileAtomic(out, source);
  printError(`Wrote the types of ${names.length} ops to ${escapeLine(out)}.`);
  printError(`Have it among tsconfig.json's "include", or deno.json's "compilerOptions.types".`);
}

function writeModelTypes(info: ModelInfo, out: string): void {
  const folder = createFolderOf(out);
  const from = installedAbove(folder, "mod.ts") ? PACKAGE : specifierOf("mod.ts", folder);
  writeFileAtomic(out, modelTypes(info, { from, typesOnly: /\.d\.[cm]?ts$/.test(out) }));
  printError(`Wrote the model's types to ${escapeLine(out)}.`);
}

/** The real path, as that is what TypeScript resolves a file's imports against. */
function createFolderOf(file: string): string {
  try {
    const folder = dirname(resolve(file));
    mkdirSync(folder, { recursive: true });
    return realpathSync(folder);
  } catch (cause) {
    throw fileError(`write ${file}`, cause);
  }
}

/**
 * The signatures must attach to the copy of the package that the project imports, which under `bunx`
 * or a global install is not this one. A relative path holds however the project spells its import.
 */
function specifierOf(module: string, folder: string): string {
  // An installed package's types are the declarations in dist/, which are imported as JavaScript.
  const declared = `dist/${module.replace(/\.ts$/, ".d.ts")}`;
  const own = packageFile(isBuilt ? declared : module);
  const target =
    installedAbove(folder, declared) ??
    installedAbove(folder, module) ??
    (own.protocol === "file:" ? fileURLToPath(own) : undefined);
  if (target === undefined) return own.href;
  const path = relative(folder, target).replace(/\.d\.ts$/, ".js");
  return path.startsWith("../") ? path : `./${path}`;
}

function installedAbove(folder: string, module: string): string | undefined {
  const candidate = join(folder, "node_modules", PACKAGE, module);
  // TypeScript follows links for a package name but not for a relative path, and would see two copies.
  if (existsSync(candidate)) return realpathSync(candidate);
  return folder === dirname(folder) ? undefined : installedAbove(dirname(folder), module);
}
