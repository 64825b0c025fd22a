/** TensorFlow's file system, one call at a time. Reading and matching are ops; the rest is in `env.h`. */
import { TensorFlowError } from "../../../ffi/error.ts";
import { cString, Slots } from "../../../ffi/memory.ts";
import { native } from "../../../ffi/runtime/native.ts";
import { check, checked, status, takeFailure } from "../../../ffi/status.ts";
import { files } from "../../../ffi/symbols/file_system.ts";
import { raw } from "../../ops/raw.ts";
import { eagerly } from "../../ops/state.ts";
import { tensor } from "../../tensor/create.ts";
import { inContext } from "../../tensor/flatten.ts";
import { tidy } from "../../tensor/scope.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { isLocal } from "./paths.ts";

/** What is known of a file or folder. */
export interface FileStats {
  /** In bytes. */
  readonly size: number;
  /** The start of 1970 where the file system keeps no times. */
  readonly modified: Date;
  readonly isDirectory: boolean;
}

/**
 * `ram://` matches names by their start, so that "a" seems to be a folder while there is a file "ab". It
 * drops one closing slash, so two make it look inside the folder only.
 */
const isRam = (path: string) => path.startsWith("ram://");
const inside = (folder: string) => (isRam(folder) && folder !== "ram://" ? `${folder}//` : folder);

/** Undefined where there is nothing at `path`. */
export function statIfAny(path: string): FileStats | undefined {
  if (path === "ram://") return { size: 0, modified: new Date(0), isDirectory: true };
  const stats = fileStat(path);
  if (!stats?.isDirectory || !isRam(path)) return stats;
  return fileStat(inside(path)) || matches(path.replace(/[*?[\\]/g, "\\$&")).length > 0 ? stats : undefined;
}

function fileStat(path: string): FileStats | undefined {
  const fields = new Slots(3);
  files.TF_FileStat(cString(path), fields.bytes, status());
  const failure = takeFailure();
  if (!failure) {
    const modified = new Date(fields.size(1) / 1e6);
    return { size: fields.size(0), modified, isDirectory: fields.bytes[16] !== 0 };
  }
  // The second is how TensorFlow reports a local path that goes on past a file.
  if (failure.code === "NOT_FOUND" || (failure.code === "FAILED_PRECONDITION" && isLocal(path)))
    return undefined;
  const advice = failure.code === "UNIMPLEMENTED" ? ". Load its plug-in with tf.fs.loadPlugin" : "";
  throw new TensorFlowError(failure.code, `Cannot reach ${path}: ${failure.message}${advice}`);
}

export function children(folder: string): string[] {
  const stream = files.TF_GetChildren(cString(inside(folder)), status());
  try {
    check(`list ${folder}`);
    const name = new Slots(1);
    const names = new Set<string>();
    // Object stores end a folder's name with a slash.
    while (files.TF_StringStreamNext(stream, name.bytes))
      names.add(native.readCString(name.pointer(0)).replace(/\/$/, ""));
    return [...names].sort();
  } finally {
    if (stream) files.TF_StringStreamDone(stream);
  }
}

export function matches(pattern: string): string[] {
  const found = runOn(pattern, `match ${pattern}`, (input) => raw.MatchingFiles(input));
  return found.map((path) => new TextDecoder().decode(path)).sort();
}

export function readFile(path: string): Uint8Array {
  return runOn(path, `read ${path}`, (input) => raw.ReadFile(input))[0]!;
}

function runOn(path: string, attempt: string, op: (path: Tensor) => Tensor): Uint8Array[] {
  let strings: Uint8Array[] = [];
  try {
    eagerly(() =>
      tidy(() => {
        strings = op(tensor(path)).byteStrings();
      }),
    );
  } catch (error) {
    throw inContext(error, attempt);
  }
  return strings;
}

export function writeFile(path: string, bytes: Uint8Array): void {
  // `ram://` would add to the old content.
  if (isRam(path) && statIfAny(path)) deleteFile(path);
  const attempt = `write ${path}`;
  const file = new Slots(1);
  checked(attempt, (status) => files.TF_NewWritableFile(cString(path), file.bytes, status));
  try {
    if (bytes.length > 0) {
      checked(attempt, (status) => files.TF_AppendWritableFile(file.pointer(0), bytes, bytes.length, status));
    }
  } finally {
    checked(attempt, (status) => files.TF_CloseWritableFile(file.pointer(0), status));
  }
}

export function createFolder(path: string): void {
  checked(`make the folder ${path}`, (status) => files.TF_CreateDir(cString(path), status));
}

export function deleteFile(path: string): void {
  checked(`remove ${path}`, (status) => files.TF_DeleteFile(cString(path), status));
}

/** Where folders are only implied by their files, an emptied one is gone already. */
export function deleteEmptyFolder(path: string): void {
  if (statIfAny(path)) checked(`remove ${path}`, (status) => files.TF_DeleteDir(cString(path), status));
}

export function registerPlugin(file: string): void {
  const attempt = `load the file-system plug-in ${file}`;
  checked(attempt, (status) => files.TF_RegisterFilesystemPlugin(cString(file), status));
}
