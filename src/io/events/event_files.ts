/** Finds the event files of a log folder. */
import { readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileError } from "../../base/file_errors.ts";

/** Runs have few levels. Deeper than this, the folder is not a log. */
const MAX_DEPTH = 32;

/** Whether TensorBoard would read a file of this name. */
export function isEventFileName(name: string): boolean {
  return name.includes("tfevents") && !name.endsWith(".profile-empty");
}

/** The event files in and under `root`, by run and then by name, which starts with the time. */
export function* eventFilesIn(root: string): Generator<{ file: string; run: string }> {
  // Runs are often gathered with symbolic links, which may form a loop.
  const seen = new Set<string>();
  function* visit(run: string[]): Generator<{ file: string; run: string }> {
    const folder = join(root, ...run);
    const real = realpathSync(folder);
    if (seen.has(real) || run.length > MAX_DEPTH) return;
    seen.add(real);
    const folders: string[] = [];
    for (const entry of readdirSync(folder, { withFileTypes: true }).sort(byName)) {
      const file = join(folder, entry.name);
      const target = entry.isSymbolicLink() ? statSync(file, { throwIfNoEntry: false }) : entry;
      if (target?.isDirectory()) folders.push(entry.name);
      else if (target?.isFile() && isEventFileName(entry.name)) yield { file, run: run.join("/") || "." };
    }
    for (const name of folders) yield* visit([...run, name]);
  }
  try {
    yield* visit([]);
  } catch (cause) {
    throw fileError(`read ${(cause as NodeJS.ErrnoException).path ?? root}`, cause);
  }
}

const byName = (a: { name: string }, b: { name: string }) => (a.name < b.name ? -1 : 1);
