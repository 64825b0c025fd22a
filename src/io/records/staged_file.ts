/** A file that grows under a temporary name, and takes its real one in a single step. */
import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  fchmodSync,
  fsyncSync,
  lstatSync,
  openSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import process from "node:process";
import { writeAll } from "../atomic.ts";

/** As with `writeFileAtomic`, modes and symbolic links are kept, and pipes are written directly. */
export class StagedFile {
  readonly #descriptor: number;
  readonly #borrowed: boolean;
  #pending: { temporary: string; target: string } | undefined;

  constructor(path: string) {
    this.#borrowed = path === "/dev/stdout";
    const existing = statSync(path, { throwIfNoEntry: false });
    if (this.#borrowed || (existing && !existing.isFile())) {
      this.#descriptor = this.#borrowed ? 1 : openSync(path, "w");
      return;
    }
    if (existing) accessSync(path, constants.W_OK);
    const target = followLinks(resolve(path));
    const temporary = join(dirname(target), `.tfi-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
    this.#descriptor = openSync(temporary, "wx", existing ? 0o600 : 0o666);
    if (existing) fchmodSync(this.#descriptor, existing.mode & 0o777);
    this.#pending = { temporary, target };
  }

  /** Whether publishing would replace another file. */
  get replaces(): boolean {
    return this.#pending !== undefined && existsSync(this.#pending.target);
  }

  write(bytes: Uint8Array): void {
    writeAll(this.#descriptor, bytes);
  }

  /** Gives the file its name. Later writes go on at its end. */
  publish(): void {
    if (!this.#pending) return;
    if (this.replaces) fsyncSync(this.#descriptor);
    renameSync(this.#pending.temporary, this.#pending.target);
    this.#pending = undefined;
  }

  /** What was never published is deleted. */
  close(): void {
    if (!this.#borrowed) closeSync(this.#descriptor);
    if (this.#pending) rmSync(this.#pending.temporary, { force: true });
  }
}

function followLinks(path: string): string {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return followLinks(resolve(realpathSync(dirname(path)), readlinkSync(path)));
}
