/**
 * TensorFlow's log messages. It calls a log listener from its own threads, where JS cannot run, so standard
 * error is pointed at a file instead.
 */

import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { TensorFlowError } from "../../../ffi/error.ts";
import { cString } from "../../../ffi/memory.ts";
import { descriptors } from "../../../ffi/symbols/descriptors.ts";
import { fileError } from "../../base/file_errors.ts";
import { callSync, refuseStray } from "../../base/options.ts";

/** One of TensorFlow's log messages. */
export interface LogMessage {
  readonly level: "info" | "warning" | "error";
  /** The place in TensorFlow's source that wrote it. */
  readonly file: string;
  readonly line: number;
  /** Its first line. */
  readonly message: string;
}

const ATTEMPT = "capture the logs";
const STDERR = 2;
const LEVELS = { I: "info", W: "warning", E: "error" } as const;
/** TensorFlow's own prefix, or Abseil's. */
const LINE =
  /^(?:\d{4}-\d\d-\d\d [\d:.]+: ([IWE])|([IWE])\d{4} [\d:.]+ +\d+) (?:\d+ )?(\S+):(\d+)\] (.*)\n?/gm;
const ABSEIL_NOTICE = /^WARNING: All log messages before absl::InitializeLog.*\n/m;

/**
 * Runs `callback`, and gives what TensorFlow logged meanwhile, in place of printing it. By default TensorFlow is
 * quiet: choose a `logLevel` with `tf.configure` first.
 *
 * @example
 * ```ts
 * const { result, logs } = tf.captureLogs(() => tf.tensor([1, 2]).neg());
 * for (const { level, message } of logs) console.log(level, message);
 * ```
 */
export function captureLogs<T>(callback: () => T, ...extra: []): { result: T; logs: LogMessage[] } {
  refuseStray("run tf.captureLogs", [callback], extra);
  const folder = temporaryFolder();
  const path = join(folder, "stderr");
  try {
    let result: T;
    try {
      result = withStderr(path, () => callSync("tf.captureLogs", callback));
    } catch (error) {
      // The messages may say why it failed.
      if (existsSync(path)) passOn(readFileSync(path, "utf8"));
      throw error;
    }
    const text = readFileSync(path, "utf8");
    passOn(text.replace(LINE, "").replace(ABSEIL_NOTICE, ""));
    const logs = Array.from(text.matchAll(LINE), ([, own, abseil, file, line, message]) => ({
      level: LEVELS[(own ?? abseil) as keyof typeof LEVELS],
      file: file!,
      line: Number(line),
      message: message!,
    }));
    return { result, logs };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function passOn(text: string): void {
  if (text) process.stderr.write(text);
}

function temporaryFolder(): string {
  try {
    return mkdtempSync(join(process.getBuiltinModule("node:os").tmpdir(), "tensorflow-logs-"));
  } catch (cause) {
    throw fileError(ATTEMPT, cause);
  }
}

function withStderr<T>(path: string, callback: () => T): T {
  const [saved, file] = [descriptors.dup(STDERR), descriptors.creat(cString(path), 0o600)];
  try {
    if (saved < 0 || file < 0 || descriptors.dup2(file, STDERR) < 0)
      throw new TensorFlowError(
        "UNAVAILABLE",
        `Cannot ${ATTEMPT}: standard error could not be pointed at ${path}`,
      );
    return callback();
  } finally {
    if (saved >= 0) descriptors.dup2(saved, STDERR);
    for (const descriptor of [saved, file]) if (descriptor >= 0) descriptors.close(descriptor);
  }
}
