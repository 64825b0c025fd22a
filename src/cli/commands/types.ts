/** `tfi types`: writes op signatures for the library in use. */
import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { userDeclarations } from "../../../meta/typegen/declarations.ts";
import { loadOpLibrary, opDef, opNames, version } from "../../../mod.ts";
import { writeFileAtomic } from "../../io/atomic.ts";
import { fileError } from "../../io/file_errors.ts";
import { type Command, UsageError } from "../command.ts";
import { escapeLine, printError } from "../terminal.ts";

const DEFAULT_OUT = "tensorflow-ops.d.ts";
const TYPES_MODULE = "src/ops/types.ts";

const options = {
  out: { type: "string", short: "o" },
  "op-library": { type: "string", multiple: true },
} as const;

export const command: Command<typeof options> = {
  usage: `Usage: tfi types [options]

Writes the types of your libtensorflow's ops. In a project that includes the
file, they take the place of the bundled types of tf.ops and tf.call.

Options:
  -o, --out FILE         Where to write (default: ${DEFAULT_OUT})
      --op-library PATH  Load custom ops first; may be repeated

Examples:
  tfi types
  tfi types --op-library ./zero_out.so --out types/ops.d.ts`,
  options,
  run({ values: { out = DEFAULT_OUT, "op-library": libraries = [] }, positionals }) {
    if (positionals.length > 0) throw new UsageError("tfi types takes no arguments. Name a file with --out.");
    if (out === "") throw new UsageError("--out needs a file name.");
    const builtIn = new Set(opNames());
    for (const path of libraries) loadOpLibrary(path);
    const names = opNames();
    const source = userDeclarations(
      names.map((name) => opDef(name)),
      {
        version: version(),
        typesModule: typesModuleFrom(createFolderOf(out)),
        custom: new Set(names.filter((name) => !builtIn.has(name))),
      },
    );
    writeFileAtomic(out, source);
    printError(`Wrote the types of ${names.length} ops to ${escapeLine(out)}.`);
    printError(`Have it among tsconfig.json's "include", or deno.json's "compilerOptions.types".`);
  },
};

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
function typesModuleFrom(folder: string): string {
  const own = new URL(`../../../${TYPES_MODULE}`, import.meta.url);
  const target = installedAbove(folder) ?? (own.protocol === "file:" ? fileURLToPath(own) : undefined);
  if (target === undefined) return own.href;
  const path = relative(folder, target);
  return path.startsWith("../") ? path : `./${path}`;
}

function installedAbove(folder: string): string | undefined {
  const candidate = join(folder, "node_modules/tensorflow-ffi", TYPES_MODULE);
  // TypeScript follows links for a package name but not for a relative path, and would see two copies.
  if (existsSync(candidate)) return realpathSync(candidate);
  return folder === dirname(folder) ? undefined : installedAbove(dirname(folder));
}
