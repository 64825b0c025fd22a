// Writes, from src/deferred/features.d.ts, a stand-in for each exported value and a table for the bundlers.
import { readFileSync, writeFileSync } from "node:fs";

export const FOLDER: URL = new URL("../src/deferred/", import.meta.url);
const NOTICE = "// Generated from features.d.ts by scripts/generate_deferred.ts. Do not edit.";

function standIn(name: string, value: unknown): string {
  if (typeof value !== "function")
    return `object("${name}", ${JSON.stringify(Object.keys(value as object))})`;
  return `${/^[A-Z]/.test(name) ? "class" : "function"}("${name}")`;
}

async function standInsOf(path: string): Promise<string> {
  const feature = `$${path.replace(/^\.\.\/|\/mod\.ts$/g, "").replaceAll("/", "_")}`;
  const exports = Object.entries(await import(new URL(path, FOLDER).href)).sort(([a], [b]) =>
    a < b ? -1 : 1,
  );
  const lines = exports.map(([name, value]) => `export const ${name} = ${feature}.${standIn(name, value)};`);
  return [`const ${feature} = new Feature("${path}");`, ...lines].join("\n");
}

/** The text of each file, by its name. */
export async function generateDeferred(): Promise<Record<string, string>> {
  const declarations = readFileSync(new URL("features.d.ts", FOLDER), "utf8");
  const paths = [...declarations.matchAll(/^export \* from "(.+)";$/gm)].map(([, path]) => path!);
  const features = [
    `// @ts-self-types="./features.d.ts"\n${NOTICE}\nimport { Feature } from "./stand_ins.ts";`,
    ...(await Promise.all(paths.map(standInsOf))),
    "if (!Feature.canDefer) await Feature.loadAll();\n",
  ];
  const routes = paths.map(
    (path) => `add("${path}", () => require("../${path}"), () => import("../${path}"));`,
  );
  const bundled = [
    NOTICE,
    "export const routes = {};",
    "const add = (path, load) => (routes[path] = load);",
    ...routes,
    "",
  ];
  return { "features.js": features.join("\n\n"), "bundled/routes.js": bundled.join("\n") };
}

if (import.meta.main) {
  for (const [name, text] of Object.entries(await generateDeferred()))
    writeFileSync(new URL(name, FOLDER), text);
}
