// Rolldown's configuration, for scripts/build.js. Loading hundreds of files costs more than opening TensorFlow,
// so all that mod.ts imports goes in one, core.js, which every entry shares.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";

const ROOT = process.cwd();
const MAIN = join(ROOT, "mod.ts");
const LAZY_PACKAGES = join(ROOT, "meta/lazy_packages.ts");

/** The source of each dist/NAME.js that a program imports. */
export const IMPORTED = { mod: "mod.ts", tfjs: "src/tfjs/mod.ts" };
/** Those that run as a process: see ffi/package_files.ts. */
const PROGRAMS = {
  cli: "src/cli/main.ts",
  server_process: "src/distribute/cluster/server_process.ts",
  trial_process: "ffi/install/trial_process.ts",
};

/** In an ES module, esbuild leaves the packages' own `require("node:zlib")` to a global, which only Bun has. */
const ONCE = `const once = (load, loaded) => () => (loaded ??= withBuiltins(load));
function withBuiltins(load) {
  if ("require" in globalThis) return load();
  globalThis.require = process.getBuiltinModule;
  try {
    return load();
  } finally {
    delete globalThis.require;
  }
}
`;

/** Only in CommonJS does every bundler follow a `require`, and still run it no sooner than it is called. */
const lazyPackagesAsCommonJs = {
  name: "lazy packages",
  load(id) {
    if (id !== LAZY_PACKAGES) return undefined;
    const declared = [...readFileSync(id, "utf8").matchAll(/^export const (\w+).*?lazily\(\s*("[^"]+")/gms)];
    const loaders = declared.map(([, name, from]) => `exports.${name} = once(() => require(${from}));\n`);
    this.emitFile({ type: "asset", fileName: "packages.cjs", source: ONCE + loaders.join("") });
    const names = declared.map(([, name]) => `export const ${name} = packages.${name};\n`);
    return `import packages from "./packages.cjs";\n${names.join("")}`;
  },
  resolveId: (id) => (id === "./packages.cjs" ? { id, external: true } : undefined),
};

let core;

function chunkOf(id, graph) {
  if (!core) {
    core = new Set([MAIN]);
    for (const file of core) for (const next of graph.getModuleInfo(file)?.importedIds ?? []) core.add(next);
  }
  return core.has(id) || id.startsWith("\0") ? "core" : undefined;
}

export default {
  input: Object.fromEntries(
    Object.entries({ ...IMPORTED, ...PROGRAMS }).filter(([, file]) => existsSync(file)),
  ),
  platform: "node",
  external: (id) => /^(?!@oxc-project\/runtime)[@a-z]/.test(id),
  plugins: [lazyPackagesAsCommonJs],
  transform: { target: "node20" },
  preserveEntrySignatures: "strict",
  logLevel: "warn",
  output: {
    format: "esm",
    chunkFileNames: "[name].js",
    codeSplitting: { groups: [{ debugName: "core", name: chunkOf }] },
    // Users see the names of classes and functions, in summaries and stack traces.
    keepNames: true,
    comments: false,
    // With this line Bun runs a file as it is, untranspiled, and reads it as Latin-1.
    postBanner: "// @bun",
    charset: "ascii",
  },
};
