/**
 * tf.data locks a cache while it writes it, and a process that is killed leaves the lock. It does not say
 * whose it is, so a note beside it does.
 */
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import process from "node:process";
import type { PassObserver } from "./stream.ts";

export function cacheLock(prefix: string): PassObserver {
  const [lock, note] = [`${prefix}_0.lockfile`, `${prefix}.writer`];
  return {
    start() {
      try {
        if (existsSync(lock) && isAbandoned(note)) removePartial(prefix);
        if (!existsSync(lock) && !existsSync(`${prefix}.index`))
          writeFileSync(note, `${process.pid} ${host()}`);
      } catch {
        // With no note, or a folder that cannot be written, tf.data's own error says what to do.
      }
    },
    end() {
      if (existsSync(note) && !existsSync(lock)) rmSync(note, { force: true });
    },
  };
}

const host = () => process.getBuiltinModule("node:os").hostname();

function isAbandoned(note: string): boolean {
  const [pid, machine] = readFileSync(note, "utf8").split(" ");
  if (machine !== host()) return false;
  // In a container, each run has the same process id.
  if (Number(pid) === process.pid) return statSync(note).mtimeMs < Date.now() - 1000 * process.uptime();
  try {
    return !process.kill(Number(pid), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

function removePartial(prefix: string): void {
  const [folder, shard] = [dirname(prefix), `${basename(prefix)}_0.`];
  for (const name of readdirSync(folder)) {
    if (name.startsWith(shard) && /^lockfile$|\.tempstate\d+$/.test(name.slice(shard.length)))
      rmSync(join(folder, name));
  }
}
