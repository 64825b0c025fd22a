/** Replaces files in one step, so that a failure never leaves half of one. */
import {
  accessSync,
  closeSync,
  constants,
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
import { fileError } from "../context/file_errors.ts";

/** A file's content: text, bytes, or pieces of bytes that need not be joined first. */
export type FileData = string | Uint8Array | readonly Uint8Array[];

/** Linux writes under 2 GiB in one call, and the runtimes refuse to ask for more. */
const MAX_WRITE = 1 << 30;

/**
 * Writes `data` beside `path`, then renames it into place. An existing file keeps its mode, and a
 * symbolic link keeps pointing to it. Pipes and devices, such as `/dev/stdout`, are written directly.
 */
export function writeFileAtomic(path: string, data: FileData): void {
  try {
    const descriptor = descriptorNamedBy(path);
    if (descriptor !== undefined) writeAll(descriptor, data);
    else writePath(path, data);
  } catch (cause) {
    throw fileError(`write ${path}`, cause);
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

function writePath(path: string, data: FileData): void {
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing && !existing.isFile()) {
    withOpen(openSync(path, "w"), (descriptor) => writeAll(descriptor, data));
    return;
  }
  // A rename would get round the file's own write protection.
  if (existing) accessSync(path, constants.W_OK);
  const target = followLinks(path);
  const temporary = join(dirname(target), `.tfi-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
  const opened = openSync(temporary, "wx", existing ? 0o600 : 0o666);
  try {
    withOpen(opened, (descriptor) => {
      writeAll(descriptor, data);
      if (existing) fchmodSync(descriptor, existing.mode & 0o777);
      fsyncSync(descriptor);
    });
    renameSync(temporary, target);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/** Unlike `realpath`, this also follows a link whose target does not exist yet. */
function followLinks(path: string): string {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return followLinks(resolve(realpathSync(dirname(path)), readlinkSync(path)));
}

function withOpen(descriptor: number, use: (descriptor: number) => void): void {
  try {
    use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
