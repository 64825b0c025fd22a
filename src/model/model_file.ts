/** How every format reaches its files, so that none needs to know where they are kept. */
import { readdirSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { cannot } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";
import { fileError } from "../base/file_errors.ts";
import { localPath } from "../base/paths.ts";
import { readBounded } from "../io/npy/source.ts";
import { readPart } from "../io/sniff.ts";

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
}

/** Enough of a file to tell its format. */
export const headOf = (file: ModelFile): Uint8Array => file.read({ length: 65536 });

/** An absolute path, so that a later change of the working directory changes nothing. */
export function absolutePath(path: string | URL): string {
  if (/^(?!file:)[a-z][a-z\d]+:\/\//i.test(String(path))) {
    const reason = `${show(String(path))} is not a local file's URL. Download the model, and give its path`;
    throw cannot("load a model", reason);
  }
  return resolve(localPath(path, "load a model"));
}

/** What is at a path that a user gave. Throws if there is nothing. */
export function openModelFile(path: string | URL): ModelFile {
  const file = new DiskFile(absolutePath(path));
  file.size();
  return file;
}

class DiskFile implements ModelFile {
  readonly path: string;
  readonly name: string;

  constructor(path: string) {
    this.path = path;
    this.name = basename(path);
  }

  kind(): "file" | "folder" | undefined {
    try {
      const stats = statSync(this.path, { throwIfNoEntry: false });
      return stats?.isDirectory() ? "folder" : stats?.isFile() ? "file" : undefined;
    } catch {
      return undefined;
    }
  }

  size(): number {
    return this.#attempt<Stats>(statSync).size;
  }

  read(part?: { start?: number; length: number }): Uint8Array {
    return part ? readPart(this.path, part) : readBounded(this.path);
  }

  list(): ModelFile[] {
    const names = this.#attempt<string[]>(readdirSync).sort();
    return names.map((name) => new DiskFile(join(this.path, name)));
  }

  parent(): ModelFile {
    return new DiskFile(dirname(this.path));
  }

  child(path: string): ModelFile {
    const whole = join(this.path, path);
    if (relative(this.path, whole).split(sep)[0] !== "..") return new DiskFile(whole);
    throw cannot(`load ${this.path}`, `it names ${show(path)}, which is outside the model's folder`);
  }

  nativePath(): string {
    return this.path;
  }

  #attempt<T>(action: (path: string) => T): T {
    try {
      return action(this.path);
    } catch (cause) {
      throw fileError(`load ${this.path}`, cause);
    }
  }
}
