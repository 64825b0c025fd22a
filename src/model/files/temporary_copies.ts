/** TensorFlow's kernels read only real files, so those in memory or in an executable are copied out for them. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import process from "node:process";
import { fileError } from "../../base/file_errors.ts";
import type { ModelFile } from "../model_file.ts";

const folders = new Set<string>();
let unreachable: FinalizationRegistry<string> | undefined;

function remove(folder: string): void {
  if (folders.delete(folder)) rmSync(folder, { recursive: true, force: true });
}

/** One model's copies, in a private folder that is made for the first, and goes with the model or the process. */
export class TemporaryCopies {
  #folder: string | undefined;
  readonly #written = new Set<string>();

  /** The copy of `file`, which is at the path `within` among the others. A missing file has none there. */
  pathOf(file: ModelFile, within: string): string {
    try {
      const path = join(this.#ownFolder(), within);
      if (this.#written.has(path) || file.kind() !== "file") return path;
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, file.read());
      this.#written.add(path);
      return path;
    } catch (cause) {
      throw fileError(`copy ${file.path} to ${tmpdir()}, for TensorFlow to read`, cause);
    }
  }

  remove(): void {
    if (this.#folder) remove(this.#folder);
    this.#folder = undefined;
    this.#written.clear();
  }

  #ownFolder(): string {
    if (this.#folder) return this.#folder;
    if (!unreachable) process.once("exit", () => folders.forEach(remove));
    unreachable ??= new FinalizationRegistry(remove);
    this.#folder = mkdtempSync(join(tmpdir(), "tfi-model-"));
    folders.add(this.#folder);
    unreachable.register(this, this.#folder);
    return this.#folder;
  }
}
