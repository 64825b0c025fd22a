import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import process from "node:process";
import { TensorFlowError } from "./error.ts";
import { CURRENT, cacheFolder, folderFromEnv, homeFolder, isBuildName } from "./install/cache.ts";
import { programOf } from "./package_files.ts";
import { supportedPlatform } from "./platform.ts";
import { native } from "./runtime/native.ts";

// Python's package has no libtensorflow: there the C API is part of libtensorflow_cc.
const FILE_NAMES = {
  linux: ["libtensorflow.so.2", "libtensorflow.so", "libtensorflow_cc.so.2"],
  darwin: ["libtensorflow.2.dylib", "libtensorflow.dylib", "libtensorflow_cc.2.dylib"],
} as const;

/**
 * The absolute path of the library to open. The first match wins: `explicit`, `LIBTENSORFLOW_PATH`, the
 * user's cache, the active conda prefix, Homebrew and system folders, then Python's packages.
 * A wrong explicit choice is an error, and the current directory is never searched.
 */
export function locateLibrary(explicit?: string): string {
  const { os } = supportedPlatform();
  if (explicit !== undefined) return chosenLibrary(explicit, "the library option");
  const fromEnv = process.env.LIBTENSORFLOW_PATH;
  if (fromEnv) return chosenLibrary(fromEnv, "LIBTENSORFLOW_PATH");

  const searched = new Set<string>();
  for (const folder of searchFolders()) {
    if (searched.has(folder)) continue;
    searched.add(folder);
    const library = libraryIn(folder);
    if (library) return library;
  }
  throw new TensorFlowError(
    "NOT_FOUND",
    [
      `Cannot find libtensorflow: LIBTENSORFLOW_PATH is not set, and there is no ${FILE_NAMES[os][0]} in`,
      ...[...searched].map((folder) => `  ${folder}`),
      installAdvice(),
    ].join("\n"),
  );
}

/** The library file that lies directly in a folder, if there is one. */
export function libraryIn(folder: string): string | undefined {
  const names: readonly string[] = FILE_NAMES[supportedPlatform().os];
  return names.map((name) => join(folder, name)).find((path) => kindOf(path) === "file");
}

function chosenLibrary(choice: string, source: string): string {
  if (typeof choice !== "string" || choice === "" || choice.includes("\0")) {
    throw new TensorFlowError("INVALID_ARGUMENT", `Cannot find libtensorflow: ${source} must be a path`);
  }
  const path = resolve(choice);
  const entry = kindOf(path);
  if (entry === "file") return path;
  const library = libraryIn(path) ?? libraryIn(join(path, "lib"));
  if (library) return library;
  const [name] = FILE_NAMES[supportedPlatform().os];
  const found = entry ? `which has no ${name}, in itself or in lib/` : "which does not exist";
  throw new TensorFlowError(
    "NOT_FOUND",
    `Cannot find libtensorflow: ${source} is ${JSON.stringify(path)}, ${found}. ` +
      "Point it at the library, its folder or its prefix; or leave it out and run `tfi install`",
  );
}

/** Spelt out in full, because `tfi` is not on PATH in a clone, or where the package is a dependency. */
export function installAdvice(): string {
  const main = programOf("cli");
  if (!main) {
    return (
      "Set LIBTENSORFLOW_PATH to a library that you have, or get one that is found with no setting: " +
      "`pip install tensorflow`, `brew install libtensorflow`, or `tfi install` from the package tensorflow-ffi. " +
      "This program could also install it itself, by calling `installLibrary()`"
    );
  }
  const quoted = /^[\w@/:.+-]+$/.test(main) ? main : `'${main.replaceAll("'", "'\\''")}'`;
  return `Set LIBTENSORFLOW_PATH to a library that you have, or run \`tfi install\`:\n  ${native.command} ${quoted} install`;
}

/** Lazy, because this runs at every start-up and the first folder is nearly always the last. */
function* searchFolders(): Generator<string> {
  const cache = cacheFolder();
  if (cache) {
    yield join(cache, CURRENT, "lib");
    for (const build of newestFirst(cache).filter(isBuildName)) yield join(cache, build, "lib");
  }
  const conda = folderFromEnv("CONDA_PREFIX");
  if (conda) yield join(conda, "lib");
  yield* systemFolders();
  for (const packages of pythonPackageFolders()) yield join(packages, "tensorflow");
}

function* systemFolders(): Generator<string> {
  const { os, arch } = supportedPlatform();
  const homebrew = folderFromEnv("HOMEBREW_PREFIX");
  if (homebrew) yield join(homebrew, "lib");
  if (os === "darwin") {
    if (arch === "arm64") yield "/opt/homebrew/lib";
    yield* foldersFromEnv("DYLD_LIBRARY_PATH");
    yield* ["/usr/local/lib", "/opt/local/lib"];
  } else {
    yield "/home/linuxbrew/.linuxbrew/lib";
    yield* foldersFromEnv("LD_LIBRARY_PATH");
    yield* ["/usr/local/lib", "/usr/local/lib64"];
    yield* [`/usr/lib/${arch === "x64" ? "x86_64" : "aarch64"}-linux-gnu`, "/usr/lib64", "/usr/lib"];
  }
}

/** Where Python would look, worked out from its usual layouts: running it takes longer than our start-up. */
function* pythonPackageFolders(): Generator<string> {
  yield* foldersFromEnv("PYTHONPATH");
  for (const prefix of new Set(pythonPrefixes())) {
    for (const lib of [join(prefix, "lib"), join(prefix, "lib64")]) {
      for (const python of newestFirst(lib).filter((name) => /^python(3[\d.]*t?)?$/.test(name))) {
        const folders = ["site-packages", "dist-packages"].map((name) => join(lib, python, name));
        yield* folders.filter((folder) => kindOf(folder));
      }
    }
  }
}

function* pythonPrefixes(): Generator<string> {
  for (const active of [folderFromEnv("VIRTUAL_ENV"), folderFromEnv("CONDA_PREFIX")]) {
    if (active) yield active;
  }
  for (const bin of foldersFromEnv("PATH")) {
    if (kindOf(join(bin, "python3")) || kindOf(join(bin, "python"))) yield dirname(bin);
  }
  const home = homeFolder();
  if (home) {
    yield join(home, ".local");
    for (const versions of [join(home, "Library/Python"), join(home, ".pyenv/versions")]) {
      yield* newestFirst(versions).map((version) => join(versions, version));
    }
  }
  yield* ["/usr/local", "/usr"];
}

/** The folders of a list such as PATH. Empty and relative entries mean the current directory, and are dropped. */
export function foldersFromEnv(name: string): string[] {
  return (process.env[name] ?? "").split(delimiter).filter((entry) => isAbsolute(entry));
}

/** The names in a folder, with 2.19 before 2.9. */
function newestFirst(folder: string): string[] {
  const key = (name: string) => name.replace(/\d+/g, (digits) => digits.padStart(6, "0"));
  const names = ifReadable(() => process.getBuiltinModule("node:fs").readdirSync(folder)) ?? [];
  return names.sort((a, b) => (key(a) < key(b) ? 1 : -1));
}

function kindOf(path: string): "file" | "other" | undefined {
  return ifReadable(() => (native.isFile(path) ? "file" : "other"));
}

function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    // Deno's own message names the flag that is missing, which "not found" would hide.
    if ((error as Error).name === "NotCapable") throw error;
    return undefined;
  }
}
