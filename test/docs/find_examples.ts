// The ```ts blocks of the manual and of the source's JSDoc. One marked `ts ignore` is a fragment.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/process.ts";

const filesIn = (folder, ending) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => `${folder}/${name}`)
    .sort();

export const read = (file) => readFileSync(join(ROOT, file), "utf8");
export const PAGES = ["README.md", ...filesIn("docs", ".md")];
const SOURCES = ["mod.ts", ...["ffi", "meta", "src"].flatMap((folder) => filesIn(folder, ".ts"))];

function blocksOf(file, text) {
  return [...text.matchAll(/^```ts\n(.*?)^```$/gms)].map(({ 1: code, index }) => ({
    name: `${file}:${text.slice(0, index).split("\n").length}`,
    code,
  }));
}

/** Each example as `{ name, code }`, where the name is its file and line. */
export function findExamples() {
  return [
    ...PAGES.flatMap((file) => blocksOf(file, read(file))),
    ...SOURCES.flatMap((file) => blocksOf(file, read(file).replace(/^ *\* ?/gm, ""))),
  ];
}
