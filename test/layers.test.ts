import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { ROOT } from "./support/process.ts";

const CONCEPTS =
  "base context tensor ops graphdef graph variable autodiff function library io data nn model distribute train serve diagnostics tfjs";
/** A layer imports only itself and those before it. The command may use the public surface. */
const LAYERS = ["ffi/", "meta/", ...CONCEPTS.split(" ").map((name) => `src/${name}/`), "mod.ts", "src/cli/"];
const KNOWS_THE_RUNTIME = /^ffi\/runtime\//;
const SLOW_TO_LOAD = /^(?!\.|node:)|^node:(zlib|child_process|crypto|https?|worker_threads)$/;

const layerOf = (path) => LAYERS.findIndex((prefix) => path.startsWith(prefix));

const TEMPLATE = /`(?:\\.|[^\\`])*`/s;
const STRING = /"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*'/;
const REGEX = /(?<=[(,=:] ?)\/(?![/*])(?:\\.|\[(?:\\.|[^\]\n])*\]|[^\\/\n])+\//;
const COMMENT = /\/\/[^\n]*|\/\*.*?\*\//s;
const TOKENS = new RegExp([COMMENT, TEMPLATE, STRING, REGEX].map((part) => part.source).join("|"), "gs");

/** The source without comments and templates, and with only those strings that could name a module. */
function codeOf(source) {
  return source.replace(TOKENS, (token) => (/^"[\w@.:/-]*"$/.test(token) ? token : " "));
}

/** What a file loads when it runs. Under `verbatimModuleSyntax`, `import { type X }` loads its module too. */
function importsOf(code) {
  const statements = /^(?:import|export)\s+(?!type\b)(?:[\w\s*,{}$]*?\bfrom\s+)?"([^"]+)"/gm;
  const calls = /(?<!typeof |\.)\bimport\(\s*"([^"]+)"/g;
  const found = (pattern) => [...code.matchAll(pattern)].map((match) => match[1]);
  return { eager: found(statements), lazy: found(calls) };
}

function runtimeUsesOf(code) {
  const uses =
    /\b(?:Bun|Deno)\s*[.?[]|(?:typeof |globalThis\.)(?:Bun|Deno)\b|"(?:Bun|Deno)" in |"bun(?::\w+)?"\)|from "bun\b|versions\.(?:bun|deno)\b|import\.meta\.(?:dir|path|file|require)\b/g;
  return code.match(uses) ?? [];
}

const resolve = (path, specifier) => posix.join(posix.dirname(path), specifier);

const files = new Map(
  ["ffi", "meta", "src"]
    .flatMap((folder) =>
      readdirSync(join(ROOT, folder), { recursive: true }).map((name) => `${folder}/${name}`),
    )
    .concat("mod.ts")
    .filter((path) => path.endsWith(".ts") && !path.endsWith(".d.ts"))
    .map((path) => [path, codeOf(readFileSync(join(ROOT, path), "utf8"))]),
);

describe("the layers", () => {
  test("hold every source file", () => {
    expect([...files.keys()].filter((path) => layerOf(path) < 0)).toEqual([]);
  });

  test("import only what is below them", () => {
    const wrong = [...files].flatMap(([path, code]) =>
      Object.values(importsOf(code))
        .flat()
        .filter((specifier) => specifier.startsWith(".") && specifier.endsWith(".ts"))
        .map((specifier) => resolve(path, specifier))
        .filter((target) => layerOf(target) < 0 || layerOf(target) > layerOf(path))
        .map((target) => `${path} imports ${target}`),
    );
    expect(wrong).toEqual([]);
  });

  test("have no circle of imports that carry values", () => {
    const importsFrom = (path) =>
      importsOf(files.get(path) ?? "").eager.map((specifier) => resolve(path, specifier));
    const done = new Set();
    const circles = [];
    const visit = (path, trail) => {
      if (trail.includes(path)) circles.push([...trail.slice(trail.indexOf(path)), path].join(" > "));
      else if (!done.has(path)) for (const next of importsFrom(path)) visit(next, [...trail, path]);
      done.add(path);
    };
    for (const path of files.keys()) visit(path, []);
    expect(circles).toEqual([]);
  });

  test("leave the choice of runtime to the shim", () => {
    const wrong = [...files]
      .filter(([path]) => !KNOWS_THE_RUNTIME.test(path))
      .flatMap(([path, code]) => runtimeUsesOf(code).map((use) => `${path} has ${use}`));
    expect(wrong).toEqual([]);
  });

  test("load no npm package or slow built-in when mod.ts, or a feature, is imported", () => {
    const loaded = new Set(
      [...files.keys()].filter((path) => /(^|^src\/.*\/)mod\.ts$/.test(path) && !path.startsWith("src/cli/")),
    );
    const wrong = [];
    for (const path of loaded) {
      for (const specifier of importsOf(files.get(path) ?? "").eager) {
        if (specifier.startsWith(".")) loaded.add(resolve(path, specifier));
        else if (SLOW_TO_LOAD.test(specifier)) wrong.push(`${path} imports ${specifier}`);
      }
    }
    expect(wrong).toEqual([]);
  });
});

test("the scan finds each kind of import and use, and none in comments or text", () => {
  const code = codeOf(`
import type { A } from "./types.ts";
import {
  type B,
  c,
} from "./values.ts";
import "./effect.ts";
export * as d from "./all.ts";
export type * from "./types.ts";
// import "./comment.ts"; Deno.exit()
const quote = /["']/; const hint = "Call Bun.gc() first"; Deno.cwd();
await import("./later.ts"); process.getBuiltinModule("bun:ffi");`);
  expect(importsOf(code)).toEqual({
    eager: ["./values.ts", "./effect.ts", "./all.ts"],
    lazy: ["./later.ts"],
  });
  expect(runtimeUsesOf(code)).toEqual(["Deno.", '"bun:ffi")']);
});
