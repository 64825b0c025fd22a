/** Lists and reads the tensors of a checkpoint. */

import { resolve } from "node:path";
import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import type { DType } from "../../../meta/dtypes.ts";
import { show } from "../../../meta/show.ts";
import { didYouMean } from "../../../meta/suggest.ts";
import { refuseStray } from "../../base/options.ts";
import { localPath } from "../../base/paths.ts";
import { group } from "../../tensor/scope.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { indexFile, statIfAny } from "./files.ts";
import { type Entry, readIndex } from "./index_file.ts";
import { locateCheckpoint } from "./locate.ts";
import { type Bundle, restore } from "./restore.ts";

/** How an object-based checkpoint ends the name of a variable's value. */
const VALUE_SUFFIX = "/.ATTRIBUTES/VARIABLE_VALUE";

/** A tensor in a checkpoint. */
export interface CheckpointEntry {
  readonly name: string;
  readonly dtype: DType;
  readonly shape: readonly number[];
}

/** An open checkpoint, from {@link readCheckpoint}. The tensors that it gives outlive it. */
export class CheckpointReader implements Disposable {
  /** The absolute path that the checkpoint's files start with. */
  readonly prefix: string;
  readonly #version: string;
  #bundle: Bundle | undefined;

  constructor(path: string | URL) {
    this.prefix = resolve(locateCheckpoint(localPath(path, "read a checkpoint")));
    this.#version = versionOf(this.prefix);
    this.#bundle = { prefix: this.prefix, ...readIndex(indexFile(this.prefix)) };
  }

  /** Every tensor, sorted by name. A partitioned tensor appears once, whole. */
  list(): CheckpointEntry[] {
    return Array.from(this.#open().entries, ([name, { dtype, shape }]) => ({ name, dtype, shape }));
  }

  /** Whether there is a tensor of this name. */
  has(name: string): boolean {
    return this.#open().entries.has(name);
  }

  /** The bytes that a tensor takes on disk or, with no name, that all of them do. */
  byteSize(name?: string): number {
    const entries = name === undefined ? [...this.#open().entries.values()] : [this.#entry(name)];
    return entries.flatMap(({ parts }) => parts).reduce((sum, { size }) => sum + size, 0);
  }

  /** Reads one tensor. */
  get(name: string): Tensor {
    return this.#read([name])[0]!;
  }

  /** Reads many tensors in one pass: by default, all. Disposing the result disposes them. */
  getAll(names: readonly string[] = [...this.#open().entries.keys()]): Record<string, Tensor> & Disposable {
    if (!Array.isArray(names)) {
      throw invalid(`Cannot read from ${this.prefix}: expected an array of names, not ${show(names)}`);
    }
    const distinct = [...new Set<string>(names)];
    return group(Object.fromEntries(this.#read(distinct).map((value, i) => [distinct[i]!, value])));
  }

  /** Lets go of the index. Disposing twice is harmless. */
  dispose(): void {
    this.#bundle = undefined;
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #open(): Bundle {
    if (this.#bundle) return this.#bundle;
    const message = `Cannot use the CheckpointReader of ${this.prefix}: it has been disposed`;
    throw new TensorFlowError("FAILED_PRECONDITION", message);
  }

  #read(names: readonly string[]): Tensor[] {
    for (const name of names) this.#entry(name);
    const bundle = this.#open();
    this.#refuseIfReplaced([]);
    let values: Tensor[] = [];
    try {
      values = restore(bundle, names);
      return values;
    } finally {
      this.#refuseIfReplaced(values);
    }
  }

  /** `RestoreV2` opens the files anew, so one reader could else give tensors of two saves. */
  #refuseIfReplaced(values: readonly Tensor[]): void {
    if (versionOf(this.prefix) === this.#version) return;
    for (const value of values) value.dispose();
    const message = `Cannot read from ${this.prefix}: it was replaced or deleted after it was opened. Open it again`;
    throw new TensorFlowError("FAILED_PRECONDITION", message);
  }

  #entry(name: string): Entry {
    const { entries } = this.#open();
    const entry = entries.get(name);
    if (entry) return entry;
    if (typeof name !== "string") {
      throw invalid(`Cannot read from ${this.prefix}: a tensor's name is a string, not ${show(name)}`);
    }
    const attempt = `Cannot read ${JSON.stringify(name)} from ${this.prefix}`;
    throw new TensorFlowError(
      "NOT_FOUND",
      `${attempt}: it has no such tensor.${advice(name, [...entries.keys()])}`,
    );
  }
}

function versionOf(prefix: string): string {
  const stats = statIfAny(indexFile(prefix));
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
}

function advice(name: string, names: string[]): string {
  const bare = name.replace(/:0$/, "").replace(VALUE_SUFFIX, "");
  const stems = new Map(names.map((known) => [known.replace(VALUE_SUFFIX, ""), known]));
  const near = didYouMean(bare, stems.keys());
  const stem = [...stems.keys()].find((s) =>
    near ? near.includes(` ${JSON.stringify(s)}?`) : s.includes(bare),
  );
  return stem === undefined ? " list() gives the names" : ` Did you mean ${JSON.stringify(stems.get(stem))}?`;
}

/**
 * Opens a checkpoint, given its prefix, its folder, one of its files, or a SavedModel. Only the index is
 * read until a tensor is asked for.
 *
 * @example
 * ```ts
 * const prefix = tf.writeCheckpoint("weights/step-1", { bias: [1, 2] });
 * using reader = tf.readCheckpoint(prefix);
 * console.log(reader.list(), reader.get("bias").toArray());
 * ```
 */
export function readCheckpoint(path: string | URL, ...stray: []): CheckpointReader {
  refuseStray("read a checkpoint", [path], stray);
  return new CheckpointReader(path);
}
