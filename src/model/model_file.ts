/** How every format reaches its files, so that none needs to know where they are kept. */
import { resolve } from "node:path";
import { cannot } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";
import { localPath } from "../base/paths.ts";
import type { PathOrBytes } from "../io/npy/source.ts";
import { DiskFile } from "./files/disk_file.ts";
import { contentOf, FileSet } from "./files/named_file.ts";

/**
 * Where a model is: the path of its file or folder, the bytes of its one file, or its files by their relative
 * names, such as `{ "model.json": bytes, "weights.bin": path }`.
 */
export type ModelSource =
  PathOrBytes | Readonly<Record<string, PathOrBytes>> | ReadonlyMap<string, PathOrBytes>;

/** A file or a folder of a model. It need not exist. Errors name it. */
export interface ModelFile {
  /** As errors name it. */
  readonly path: string;
  /** The last part of its path. */
  readonly name: string;
  /** `undefined` if there is nothing, or something that cannot be read, such as a pipe. */
  kind(): "file" | "folder" | undefined;
  /** In bytes. Throws if there is nothing. */
  size(): number;
  /** All of it, unless that is over the limit on files, or up to `length` bytes. */
  read(part?: { start?: number; length: number }): Uint8Array;
  /** What a folder holds, sorted by name. */
  list(): ModelFile[];
  parent(): ModelFile;
  /** A relative path may come from a file, so one that leads out of this folder is refused. */
  child(path: string): ModelFile;
  /** An absolute path at which TensorFlow's own kernels can read it, for as long as the model lives. */
  nativePath(): string;
  /** Removes the copies that `nativePath` made of any of the model's files. */
  release(): void;
}

/** Enough of a file to tell its format. */
export const headOf = (file: ModelFile): Uint8Array => file.read({ length: 65536 });

/** An absolute path, so that a later change of the working directory changes nothing. */
export function absolutePath(path: string | URL): string {
  if (/^(?!file:)[a-z][a-z\d]+:\/\//i.test(String(path))) {
    const reason = `${show(String(path))} is not a local file's URL. Download the model with tf.fetchModel, or give its path`;
    throw cannot("load a model", reason);
  }
  return resolve(localPath(path, "load a model"));
}

/** What a user gave. Throws if there is nothing at a path. */
export function openModelFile(source: ModelSource): ModelFile {
  const bytes = bytesOf(source);
  if (bytes) return new FileSet("").add("<bytes>", contentOf(bytes));
  const isByName = source instanceof Map || Object.prototype.toString.call(source) === "[object Object]";
  if (isByName) return openFiles(source instanceof Map ? [...source] : Object.entries(source));
  const file = new DiskFile(absolutePath(source as string | URL));
  file.size();
  return file;
}

function bytesOf(source: unknown): Uint8Array | undefined {
  if (source instanceof ArrayBuffer) return new Uint8Array(source);
  return source instanceof Uint8Array ? source : undefined;
}

function openFiles(entries: readonly [string, PathOrBytes][]): ModelFile {
  if (entries.length === 0) throw cannot("load a model", "expected a path, bytes or files by name, not {}");
  const set = new FileSet("<files>");
  const files = entries.map(([name, given]) => {
    const isPath = given instanceof URL || (typeof given === "string" && !/^\s*\{|\n/.test(given));
    if (isPath || bytesOf(given)) return set.add(name, openModelFile(given));
    throw cannot("load a model", `its file ${show(name)} must be bytes or a path, not ${show(given)}`);
  });
  if (files.length === 1) return files[0]!;
  // An unpacked archive has all its files under one folder.
  let folder = set.root();
  while (folder.list().length === 1 && folder.list()[0]!.kind() === "folder") folder = folder.list()[0]!;
  return folder;
}
