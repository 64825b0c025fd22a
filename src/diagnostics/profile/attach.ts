/**
 * Profiles a running process through a Unix socket in a folder that only its user can enter.
 * The request is a line with the milliseconds to record, and the answer is `ProfileData` as JSON.
 */
import { lstatSync, mkdirSync, rmSync } from "node:fs";
import type { Socket } from "node:net";
import { dirname, join } from "node:path";
import process from "node:process";
import { TensorFlowError } from "../../../ffi/error.ts";
import { startRecording } from "./profiler.ts";
import { Profile } from "./report.ts";

export const LONGEST_RECORDING_MS = 600_000;
/** How long past the recording's end a busy process may take to answer. */
const PATIENCE_MS = 30_000;
const LONGEST_REQUEST = 16;

/** The socket that `allowProfiling` listens on. Disposing it closes the socket. */
export interface ProfilingSocket extends Disposable {
  readonly path: string;
  dispose(): void;
}

let listening: Promise<ProfilingSocket> | undefined;

/**
 * Lets `tfi profile --pid` profile this process. It opens no port, only a Unix socket that no other user can
 * reach. It costs nothing until a profile is asked for, and does not keep the process alive.
 *
 * @example
 * ```ts
 * using socket = await tf.allowProfiling();
 * ```
 */
export function allowProfiling(): Promise<ProfilingSocket> {
  listening ??= listen().catch((error) => {
    listening = undefined;
    throw error;
  });
  return listening;
}

/** Where the process with this id listens. */
export function socketOf(pid: number): string {
  const uid = process.getuid?.();
  if (uid === undefined || uid === null)
    throw new TensorFlowError("UNIMPLEMENTED", "Cannot profile a running process: it needs Unix sockets");
  return join(process.getBuiltinModule("node:os").tmpdir(), `tfi-${uid}`, `profile-${pid}.sock`);
}

/** Asks the process that listens on `path` to record for `ms`. */
export function requestProfile(path: string, ms: number): Promise<Profile<undefined>> {
  const attempt = `profile the process at ${path}`;
  return new Promise((resolve, reject) => {
    const fail = (code: TensorFlowError["code"], reason: string, cause?: unknown) => {
      clearTimeout(timer);
      socket.destroy();
      reject(new TensorFlowError(code, `Cannot ${attempt}: ${reason}`, { cause }));
    };
    if (lstatSync(dirname(path), { throwIfNoEntry: false })) checkPrivate(attempt, dirname(path));
    const socket = process.getBuiltinModule("node:net").connect({ path });
    const late = "it did not answer. It can only when its event loop gets a turn";
    const timer = setTimeout(() => fail("DEADLINE_EXCEEDED", late), ms + PATIENCE_MS);
    let answer = "";
    socket.setEncoding("utf8");
    socket.on("connect", () => socket.write(`${ms}\n`));
    socket.on("data", (chunk) => (answer += chunk));
    socket.on("error", (cause) =>
      fail("UNAVAILABLE", "nothing listens there. The process must call tf.allowProfiling()", cause),
    );
    socket.on("end", () => {
      try {
        resolve(new Profile(undefined, JSON.parse(answer)));
        clearTimeout(timer);
      } catch (cause) {
        fail("UNAVAILABLE", "it hung up before it sent a profile", cause);
      }
    });
  });
}

async function listen(): Promise<ProfilingSocket> {
  const path = socketOf(process.pid);
  const clients = new Set<Socket>();
  const server = process.getBuiltinModule("node:net").createServer((client) => {
    clients.add(client.unref().on("close", () => clients.delete(client)));
    answer(client);
  });
  const remove = () => rmSync(path, { force: true });
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    checkPrivate("allow profiling", dirname(path));
    remove(); // A killed process with the same id may have left it.
    await new Promise<void>((resolve, reject) => server.on("error", reject).listen(path, resolve));
  } catch (cause) {
    if (cause instanceof TensorFlowError) throw cause;
    const message = `Cannot allow profiling: ${(cause as Error).message}. Set TMPDIR to a folder of your own`;
    throw new TensorFlowError("UNAVAILABLE", message, { cause });
  }
  server.unref();
  process.on("exit", remove);
  let isOpen = true;
  const dispose = () => {
    if (!isOpen) return;
    isOpen = false;
    listening = undefined;
    process.off("exit", remove);
    for (const client of clients) client.destroy();
    server.close();
    remove();
  };
  return { path, dispose, [Symbol.dispose]: dispose };
}

function answer(client: Socket): void {
  let request = "";
  const read = (chunk: string) => {
    request += chunk;
    if (!request.includes("\n") && request.length <= LONGEST_REQUEST) return;
    client.off("data", read);
    const ms = Number(request);
    if (!(ms > 0 && ms <= LONGEST_RECORDING_MS)) return void client.destroy();
    const stop = startRecording();
    const timer = setTimeout(() => client.end(JSON.stringify(stop())), ms).unref();
    client.on("close", () => {
      clearTimeout(timer);
      stop();
    });
  };
  client.setEncoding("utf8");
  client.on("data", read).on("error", () => client.destroy());
}

function checkPrivate(attempt: string, folder: string): void {
  const stats = lstatSync(folder);
  if (stats.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0) return;
  throw new TensorFlowError(
    "PERMISSION_DENIED",
    `Cannot ${attempt}: ${folder} is not a folder that only you can use. Remove it, or set TMPDIR`,
  );
}
