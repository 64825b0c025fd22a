/** A model's files by name, in no folder of their own: given as bytes, or downloaded. */
import { posix } from "node:path";
import { cannot } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import type { ModelFile } from "../model_file.ts";
import { TemporaryCopies } from "./temporary_copies.ts";

export type Content = Pick<ModelFile, "size" | "read">;

export const contentOf = (bytes: Uint8Array): Content => ({
  size: () => bytes.length,
  read: ({ start = 0, length } = { length: bytes.length }) => bytes.subarray(start, start + length),
});

/** Files by their relative paths. Folders are implied. */
export class FileSet {
  /** What errors call the whole. */
  readonly label: string;
  readonly files: Map<string, Content> = new Map();
  readonly folders: Map<string, Set<string>> = new Map([[".", new Set<string>()]]);
  readonly copies: TemporaryCopies = new TemporaryCopies();

  constructor(label: string) {
    this.label = label;
  }

  root(): ModelFile {
    return new NamedFile(this, ".");
  }

  add(name: string, content: Content): ModelFile {
    const path = inside(this.root(), name);
    this.files.set(path, content);
    for (let entry = path; entry !== "."; entry = posix.dirname(entry)) {
      const folder = posix.dirname(entry);
      this.folders.set(folder, (this.folders.get(folder) ?? new Set<string>()).add(entry));
    }
    return new NamedFile(this, path);
  }
}

function inside(folder: ModelFile, path: string): string {
  const plain = posix.normalize(path).replace(/\/$/, "");
  if (!/^(\/|\.\.(\/|$)|$)|\0/.test(plain)) return plain;
  throw cannot(`load ${folder.path}`, `it names ${show(path)}, which is outside the model's folder`);
}

class NamedFile implements ModelFile {
  readonly path: string;
  readonly name: string;
  readonly #set: FileSet;
  readonly #within: string;

  constructor(set: FileSet, within: string) {
    this.path = [set.label, within].filter((part) => part !== "" && part !== ".").join("/");
    this.name = posix.basename(within);
    this.#set = set;
    this.#within = within;
  }

  kind(): "file" | "folder" | undefined {
    return this.#set.folders.has(this.#within) ? "folder" : this.#set.files.get(this.#within) && "file";
  }

  size(): number {
    return this.kind() === "folder" ? 0 : this.#content().size();
  }

  read(part?: { start?: number; length: number }): Uint8Array {
    return this.#content().read(part);
  }

  list(): ModelFile[] {
    const paths = [...(this.#set.folders.get(this.#within) ?? [])];
    return paths.sort().map((path) => new NamedFile(this.#set, path));
  }

  parent(): ModelFile {
    return new NamedFile(this.#set, posix.dirname(this.#within));
  }

  child(path: string): ModelFile {
    return new NamedFile(this.#set, posix.join(this.#within, inside(this, path)));
  }

  nativePath(): string {
    return this.#set.copies.pathOf(this, this.#within);
  }

  release(): void {
    this.#set.copies.remove();
  }

  #content(): Content {
    const content = this.#set.files.get(this.#within);
    if (content) return content;
    throw cannot(`load ${this.path}`, "there is no such file", { code: "NOT_FOUND" });
  }
}
