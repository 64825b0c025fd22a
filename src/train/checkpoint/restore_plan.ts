/** Matches variables with a checkpoint's index. Nothing is changed here. */
import type { DType } from "../../../meta/dtypes.ts";
import type { PartialShape } from "../../../meta/op_def.ts";
import { showShape } from "../../../meta/show.ts";
import type { CheckpointEntry, CheckpointReader } from "../../io/checkpoint/reader.ts";
import { compatibleShapes } from "../../tensor/convert.ts";
import type { SavedTable } from "../../variable/stateful.ts";
import type { Variable } from "../../variable/variable.ts";
import type { Optimizer } from "../optimizers/optimizer.ts";
import { slotNamesFor, workingDType } from "../optimizers/slots.ts";
import type { Contents } from "./contents.ts";
import {
  FIT_PREFIX,
  GRAPH_KEY,
  keyOf,
  labelOf,
  SAVE_COUNTER,
  slotKey,
  slotPrefix,
  slotPrefixIn,
} from "./keys.ts";
import { keyFinder, tableKey } from "./object_graph.ts";

/** A variable that the checkpoint cannot fill. */
export interface Mismatch {
  readonly name: string;
  readonly problem: string;
}

export class RestorePlan {
  /** A target is a function, as a slot is made only once the restore is sure to go ahead. */
  readonly assignments: { key: string; target: () => Variable }[] = [];
  readonly imports: { table: SavedTable; keys: string; values: string }[] = [];
  /** Variables that had not been trained by the optimizer when they were saved. */
  readonly untrained: [Optimizer, Variable][] = [];
  readonly mismatches: Mismatch[] = [];
  readonly #entries: Map<string, CheckpointEntry>;
  readonly #unused: Set<string>;
  readonly #slotKeys = new Map<string, string[]>();

  constructor({ variables, optimizers, tables, unmade }: Contents, reader: CheckpointReader) {
    this.#entries = new Map(reader.list().map((entry) => [entry.name, entry]));
    this.#unused = new Set([...this.#entries.keys()].filter((key) => !key.startsWith(FIT_PREFIX)));
    for (const key of [GRAPH_KEY, keyOf([SAVE_COUNTER])]) this.#unused.delete(key);
    for (const key of this.#unused) {
      const prefix = slotPrefixIn(key);
      if (prefix) this.#slotKeys.set(prefix, [...(this.#slotKeys.get(prefix) ?? []), key]);
    }
    const find = keyFinder(reader);
    for (const [variable, paths] of variables) {
      variable.handle; // Throws if it is disposed.
      const key = paths.map(find).find(Boolean) ?? keyOf(paths[0]);
      const shape = variable.rank === null ? null : variable.shape;
      if (!this.#match(key, { dtype: variable.dtype, shape }, () => variable)) continue;
      for (const [optimizer, owner] of optimizers)
        this.#matchSlots(optimizer, variable, slotPrefix(key, owner));
    }
    // Those that the checkpoint can fill have been made by now.
    for (const [variable, path] of unmade) {
      const key = find(path);
      if (key !== null) this.#match(key ?? keyOf(path), variable);
    }
    for (const [table, path] of tables) {
      const [keys, values] = [`${tableKey(path)}-keys`, `${tableKey(path)}-values`];
      const hasKeys = this.#match(keys, { dtype: table.keyDtype, shape: [-1] });
      const shape = [hasKeys ? this.#entries.get(keys)!.shape[0]! : -1, ...table.valueShape];
      if (this.#match(values, { dtype: table.valueDtype, shape }) && hasKeys)
        this.imports.push({ table, keys, values });
    }
  }

  /** Whether anything would be restored. */
  get hasMatches(): boolean {
    return this.assignments.length + this.imports.length > 0;
  }

  /** What the checkpoint holds that nothing asked for. */
  get unused(): string[] {
    return Array.from(this.#unused, labelOf);
  }

  #matchSlots(optimizer: Optimizer, variable: Variable, prefix: string): void {
    const stored = this.#slotKeys.get(prefix);
    if (!stored) {
      this.untrained.push([optimizer, variable]);
      return;
    }
    const wanted = { dtype: workingDType(variable), shape: variable.rank === null ? null : variable.shape };
    for (const name of slotNamesFor(variable, optimizer.slotNames)) {
      this.#match(slotKey(prefix, name), wanted, () => optimizer.createSlots(variable).get(name)!);
    }
    // Slots of one name mean different things to different optimizers.
    for (const key of stored.filter((other) => this.#unused.has(other))) {
      this.mismatches.push({ name: labelOf(key), problem: "is a slot of another kind of optimizer" });
    }
  }

  #match(
    key: string,
    { dtype, shape }: { dtype: DType; shape: PartialShape },
    target?: () => Variable,
  ): boolean {
    const entry = this.#entries.get(key);
    this.#unused.delete(key);
    if (entry?.dtype === dtype && compatibleShapes(shape, entry.shape)) {
      if (target) this.assignments.push({ key, target });
      return true;
    }
    const problem = entry
      ? `is ${dtype} ${showShape(shape)} here, and ${entry.dtype} ${showShape(entry.shape)} in the checkpoint`
      : "is missing from the checkpoint";
    this.mismatches.push({ name: labelOf(key), problem });
    return false;
  }
}
