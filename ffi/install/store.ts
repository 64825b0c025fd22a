// A conda prefix has its own path written into its files (where OpenSSL finds certificates, for one), so it
// cannot be built in one place and renamed. Each build is made where it will stay, and a link publishes it.
import { mkdirSync, readdirSync, readlinkSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import process from "node:process";
import { CURRENT } from "./cache.ts";
import { isRunning, localName } from "./lock.ts";

const STORE = "store";

/** A path for a new build, at which nothing exists yet. Its name says which process is filling it. */
export function reserve(cache: string): string {
  mkdirSync(join(cache, STORE), { recursive: true });
  return join(cache, STORE, `${localName()}-${process.pid}-${uniqueText()}`);
}

/** Makes a finished build visible under its name, in one step. */
export function publish(cache: string, build: { name: string; folder: string }): void {
  replaceLink(join(cache, build.name), join(STORE, basename(build.folder)));
}

/** Makes a published build the one that the search finds first. */
export function select(cache: string, name: string): void {
  // A cache that is already right may be read-only, as in a container image.
  if (linkText(join(cache, CURRENT)) !== name) replaceLink(join(cache, CURRENT), name);
}

/** Removes what no link leads to: what killed installers left, and builds whose link the user removed. */
export function sweep(cache: string): void {
  // In this order, so that an installer that finishes meanwhile has its link seen.
  const finished = readdirSync(join(cache, STORE)).filter((entry) => {
    const [machine, pid] = entry.split("-");
    return machine === localName() && !isRunning(Number(pid));
  });
  const published = new Set(readdirSync(cache).map((name) => linkText(join(cache, name))));
  for (const entry of finished) {
    if (!published.has(join(STORE, entry)))
      rmSync(join(cache, STORE, entry), { recursive: true, force: true });
  }
}

function replaceLink(path: string, target: string): void {
  const draft = `${path}.${uniqueText()}`;
  symlinkSync(target, draft);
  try {
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

function linkText(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

export function uniqueText(): string {
  return crypto.randomUUID().slice(0, 8);
}
