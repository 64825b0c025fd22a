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
  writeSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import process from "node:process";

/** A file's content: text, bytes, or pieces of bytes that need not be joined first. */
export type FileData = string | Uint8Array | readonly Uint8Array[];

/** Linux writes under 2 GiB in one call, and the runtimes refuse to ask for more. */
const MAX_WRITE = 1 << 30;

/**
 * An existing file keeps its mode, and a symbolic link keeps pointing to it. Pipes and devices, such as
 * `/dev/stdout`, are written directly.
 */
export class StagedFile {
  readonly #descriptor: number;
  readonly #borrowed: boolean;
  #pending: { temporary: string; target: string } | undefined;

  constructor(path: string) {
    const borrowed = descriptorNamedBy(path);
    this.#borrowed = borrowed !== undefined;
    const existing = statSync(path, { throwIfNoEntry: false });
    if (this.#borrowed || (existing && !existing.isFile())) {
      this.#descriptor = borrowed ?? openSync(path, "w");
      return;
    }
    // A rename would get round the file's own write protection.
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

  write(data: FileData): void {
    writeAll(this.#descriptor, data);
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

/** Writes all of `data` to an open file, waiting where that is a full, non-blocking pipe. */
export function writeAll(descriptor: number, data: FileData): void {
  const bytes = typeof data === "string" ? new TextEncoder().encode(data) : data;
  for (const piece of bytes instanceof Uint8Array ? [bytes] : bytes) {
    for (let done = 0; done < piece.length; ) {
      try {
        done += writeSync(descriptor, piece.subarray(done, done + MAX_WRITE));
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
      }
    }
  }
}

/** Opening these again would fail on a socket, and would truncate a file opened for appending. */
function descriptorNamedBy(path: string): number | undefined {
  if (path === "/dev/stdout" || path === "/dev/fd/1") return 1;
  return path === "/dev/stderr" || path === "/dev/fd/2" ? 2 : undefined;
}

/** Unlike `realpath`, this also follows a link whose target does not exist yet. */
function followLinks(path: string): string {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return followLinks(resolve(realpathSync(dirname(path)), readlinkSync(path)));
}
