/** A model's files on a disk, or embedded in a single-file executable. */
import { readdirSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { cannot } from "../../../ffi/error.ts";
import { native } from "../../../ffi/runtime/native.ts";
import { show } from "../../../meta/show.ts";
import { fileError } from "../../base/file_errors.ts";
import { readBounded } from "../../io/npy/source.ts";
import { readPart } from "../../io/sniff.ts";
import type { ModelFile } from "../model_file.ts";
import { TemporaryCopies } from "./temporary_copies.ts";

/** Bun reads what it embeds only whole: such a file cannot be opened. */
const isInBun = (path: string) => path.startsWith("/$bunfs/");
const isInDeno = (path: string) => native.isStandalone && path.includes("/deno-compile-");

export class DiskFile implements ModelFile {
  readonly path: string;
  readonly name: string;
  readonly #copies: TemporaryCopies;

  constructor(path: string, copies: TemporaryCopies = new TemporaryCopies()) {
    this.path = path;
    this.name = basename(path);
    this.#copies = copies;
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
    if (!part) return readBounded(this.path);
    const { start = 0, length } = part;
    return isInBun(this.path) ? this.read().subarray(start, start + length) : readPart(this.path, part);
  }

  list(): ModelFile[] {
    const names = this.#attempt<string[]>(readdirSync).sort();
    return names.map((name) => new DiskFile(join(this.path, name), this.#copies));
  }

  parent(): ModelFile {
    return new DiskFile(dirname(this.path), this.#copies);
  }

  child(path: string): ModelFile {
    const whole = join(this.path, path);
    if (relative(this.path, whole).split(sep)[0] !== "..") return new DiskFile(whole, this.#copies);
    throw cannot(`load ${this.path}`, `it names ${show(path)}, which is outside the model's folder`);
  }

  nativePath(): string {
    return isInBun(this.path) || isInDeno(this.path) ? this.#copies.pathOf(this, this.path) : this.path;
  }

  release(): void {
    this.#copies.remove();
  }

  #attempt<T>(action: (path: string) => T): T {
    try {
      return action(this.path);
    } catch (cause) {
      throw fileError(`load ${this.path}`, cause);
    }
  }
}
