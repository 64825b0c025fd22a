import { readlinkSync, rmSync, symlinkSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";

/**
 * Waits until no other installer on this machine is working in a folder. This only saves a second download
 * and keeps conda clients off each other's package cache: an install is safe without it, so a rare race
 * over a dead owner's lock does no harm.
 */
export async function lock(folder: string, onWait: (message: string) => void): Promise<Disposable> {
  // A link is made together with its text, so a lock is never seen without its owner.
  const path = join(folder, `lock-${localName()}`);
  const release = () => rmSync(path, { force: true });
  for (let told = false; ; ) {
    try {
      symlinkSync(String(process.pid), path);
      return { [Symbol.dispose]: release };
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    }
    const owner = ownerOf(path);
    if (owner === undefined) continue;
    if (!isRunning(owner)) {
      release();
      continue;
    }
    if (!told) onWait(`Waiting for another install (process ${owner}). If there is none, remove ${path}`);
    told = true;
    await sleep(100);
  }
}

/** This machine's name, fit for a file name. A process id means nothing to another that shares the cache. */
export function localName(): string {
  return hostname().replace(/[^\w.]/g, "_");
}

/** Whether another process with this id is alive. In a container, a dead one may have had our own id. */
export function isRunning(pid: number): boolean {
  if (!(pid > 0) || pid === process.pid) return false;
  try {
    process.kill(pid, 0);
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function ownerOf(path: string): number | undefined {
  try {
    return Number(readlinkSync(path));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}
