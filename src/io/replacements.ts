/**
 * `using` does not tell a writer that a throw is what ended its block. So a file that is replaced then is
 * kept for a moment, and put back if that throw goes on to end the program.
 */
import { linkSync, realpathSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import process from "node:process";

/** A throw takes far less to reach the top. A later one is another. */
const UNWINDING_MS = 1000;

const kept: { path: string; link: string }[] = [];
let keptAt = 0;

/** Runs `replace`, which writes over the file at `path`, so that it can be undone. */
export function replaceOnTrial(path: string, replace: () => void): void {
  try {
    const target = realpathSync(path);
    const link = join(dirname(target), `.tfi-${process.pid}-${Math.random().toString(36).slice(2)}.old`);
    linkSync(target, link);
    kept.push({ path: target, link });
  } catch {
    // On a file system with no hard links, the replacement is final.
  }
  replace();
  keptAt = performance.now();
  // A runtime may run a timer that is due before it reports a throw, but not the next one too.
  later(() => later(confirmReplacements));
}

function later(action: () => void): void {
  process.getBuiltinModule("node:timers").setTimeout(action, 20).unref();
}

/** The program has gone on, so the blocks ended well. */
export function confirmReplacements(): void {
  for (const { link } of kept.splice(0)) rmSync(link, { force: true });
}

/** The program is ending in failure. */
export function undoReplacements(): void {
  if (performance.now() - keptAt < UNWINDING_MS) {
    for (const { path, link } of kept.toReversed()) {
      renameSync(link, path);
      console.error(`tensorflow-ffi: ${path} is left as it was, since the program failed while writing it`);
    }
  }
  confirmReplacements();
}
