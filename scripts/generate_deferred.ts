// Writes src/deferred/features.js: a stand-in for each value that features.d.ts exports.
import { readFileSync, writeFileSync } from "node:fs";

const FOLDER = new URL("../src/deferred/", import.meta.url);
export const OUTPUT: URL = new URL("features.js", FOLDER);

function standIn(name: string, value: unknown): string {
  if (typeof value !== "function")
    return `object("${name}", ${JSON.stringify(Object.keys(value as object))})`;
  return `${/^[A-Z]/.test(name) ? "class" : "function"}("${name}")`;
}

export async function generateDeferred(): Promise<string> {
  const paths = [
    ...readFileSync(new URL("features.d.ts", FOLDER), "utf8").matchAll(/^export \* from "(.+)";$/gm),
  ];
  const blocks = paths.map(async ([, path]) => {
    const feature = `$${path!.replace(/^\.\.\/|\/mod\.ts$/g, "").replaceAll("/", "_")}`;
    const exports = Object.entries(await import(new URL(path!, FOLDER).href)).sort(([a], [b]) =>
      a < b ? -1 : 1,
    );
    return [
      `const ${feature} = new Feature("${path}", {`,
      `  required: () => require("${path}"),`,
      `  imported: () => import("${path}"),`,
      "});",
      ...exports.map(([name, value]) => `export const ${name} = ${feature}.${standIn(name, value)};`),
    ].join("\n");
  });
  const head = [
    '// @ts-self-types="./features.d.ts"',
    "// Generated from features.d.ts by scripts/generate_deferred.ts. Do not edit.",
    'import { Feature } from "./stand_ins.ts";',
  ].join("\n");
  return `${[head, ...(await Promise.all(blocks)), "if (!Feature.canDefer) await Feature.loadAll();"].join("\n\n")}\n`;
}

if (import.meta.main) writeFileSync(OUTPUT, await generateDeferred());
