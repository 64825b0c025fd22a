import { resolve } from "node:path";
import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import { checkChoice, checkInteger, checkOptions, refuseStray } from "../../base/options.ts";
import { localPath } from "../../base/paths.ts";
import { currentBuilder } from "../../graph/builder.ts";
import { type CheckpointReader, readCheckpoint } from "../../io/checkpoint/reader.ts";
import { writeCheckpoint } from "../../io/checkpoint/writer.ts";
import { raw } from "../../ops/raw.ts";
import { eagerly } from "../../ops/state.ts";
import { compatibleShapes } from "../../tensor/convert.ts";
import type { Operand } from "../../tensor/operand.ts";
import { tidy } from "../../tensor/scope.ts";
import { Tensor } from "../../tensor/tensor.ts";
import type { UnmadeVariable } from "../../variable/stateful.ts";
import { Variable } from "../../variable/variable.ts";
import { type Checkpointable, type Contents, contentsOf } from "./contents.ts";
import { addCheckpoint, checkpointsIn, nextNumber, prefixFor } from "./folder.ts";
import { keyFinder, tensorsToSave } from "./object_graph.ts";
import { RestorePlan } from "./restore_plan.ts";

/** For `fit`, which saves tensors of its own beside the objects. */
export const SAVE_WITH: unique symbol = Symbol("saveWith");

/** The options of a {@link Checkpoint}. */
export interface CheckpointOptions {
  /** Where `save` writes, and where `restore` looks. It is made at the first save. */
  directory?: string | URL;
  /** How many of the latest checkpoints are kept. 5 by default, and Infinity keeps all. */
  keep?: number;
}

/** The options of `Checkpoint.restore`. */
export interface RestoreOptions {
  /** Restores the variables that match and leaves the others as they are, instead of refusing. */
  partial?: boolean;
}

/** What `Checkpoint.restore` did. */
export interface Restored {
  /** The prefix of the checkpoint that was read. */
  readonly path: string;
  /** The variables that were missing or did not match. Only a partial restore has any. */
  readonly skipped: readonly string[];
  /** What the checkpoint holds that nothing here asked for. */
  readonly unused: readonly string[];
}

/**
 * Saves and restores modules, loaded models, optimizers, variables and mutable tables, in the format of Python's
 * `tf.train.Checkpoint`.
 *
 * @example
 * ```ts
 * using weights = new tf.Variable([1, 2]);
 * const checkpoint = new tf.Checkpoint({ weights }, { directory: "checkpoints", keep: 3 });
 * if (!checkpoint.restore()) console.log("Starting afresh");
 * checkpoint.save();
 * ```
 */
export class Checkpoint {
  /** As an absolute path. */
  readonly directory: string | undefined;
  readonly #root: unknown;
  readonly #keep: number;

  constructor(objects: Exclude<Checkpointable, Variable>, options: CheckpointOptions = {}) {
    const attempt = "create a Checkpoint";
    checkOptions(attempt, options, ["directory", "keep"]);
    const { directory, keep = 5 } = options;
    this.directory = directory === undefined ? undefined : resolve(localPath(directory, attempt));
    this.#keep = keep === Infinity ? keep : checkInteger(attempt, "keep", keep, [1]);
    this.#root = objects;
    contentsOf(objects, attempt);
  }

  /** The prefixes of the directory's checkpoints, from oldest to newest. */
  get all(): string[] {
    return checkpointsIn(this.#folder("list checkpoints"));
  }

  /** The prefix of the checkpoint that was saved last, by any process. */
  get latest(): string | undefined {
    return this.all.at(-1);
  }

  /** Writes `ckpt-<number>`, by default one above the directory's highest, and gives its prefix. */
  save(number?: number | bigint | Tensor | Variable, ...extra: []): string {
    refuseStray("save a checkpoint", [number], extra);
    return this[SAVE_WITH](number, []);
  }

  /** @internal */
  [SAVE_WITH](number: number | bigint | Tensor | Variable | undefined, others: [string, Operand][]): string {
    const attempt = "save a checkpoint";
    const folder = this.#folder(attempt);
    const contents = this.#contents(attempt);
    const given = number instanceof Tensor || number instanceof Variable ? number.item() : number;
    const wanted = typeof given === "bigint" ? Number(given) : (given ?? nextNumber(folder));
    const count = checkInteger(attempt, "its number", wanted);
    const prefix = prefixFor(folder, count);
    const write = () =>
      tidy(() => writeCheckpoint(prefix, new Map([...tensorsToSave(contents, count), ...others])));
    addCheckpoint(prefix, { keep: this.#keep, write });
    return prefix;
  }

  /** Restores the directory's latest checkpoint, or gives null if it has none. On an error, nothing changes. */
  restore(options?: RestoreOptions): Restored | null;
  /** Restores from a prefix or a folder, which must hold a checkpoint. */
  restore(path: string | URL, options?: RestoreOptions): Restored;
  restore(path: string | URL | undefined, options?: RestoreOptions): Restored | null;
  restore(first?: string | URL | RestoreOptions, second?: RestoreOptions): Restored | null {
    const attempt = "restore a checkpoint";
    const isOptions = typeof first === "object" && first !== null && !(first instanceof URL);
    const options = isOptions ? first : (second ?? {});
    checkOptions(attempt, options, ["partial"]);
    const partial = checkChoice(attempt, "partial", options.partial ?? false, [true, false]);
    const contents = this.#contents(attempt, true);
    const path = isOptions || first === undefined ? checkpointsIn(this.#folder(attempt)).at(-1) : first;
    if (path === undefined) return null;
    return eagerly(() => {
      using reader = readCheckpoint(path as string | URL);
      const made = makeStored(contents, reader);
      try {
        return restore(made.length > 0 ? this.#contents(attempt) : contents, reader, partial);
      } catch (error) {
        for (const variable of made) variable.clear();
        throw error;
      }
    });
  }

  #folder(attempt: string): string {
    if (this.directory !== undefined) return this.directory;
    throw invalid(`Cannot ${attempt}: this Checkpoint has no directory. Create it with { directory }`);
  }

  /** Found anew each time, as a model may have grown. */
  #contents(attempt: string, mayBeUnmade = false): Contents {
    if (currentBuilder()) {
      const message = `Cannot ${attempt} while tracing: it would happen once, not at each call. Do it outside the compiled function`;
      throw new TensorFlowError("FAILED_PRECONDITION", message);
    }
    const contents = contentsOf(this.#root, attempt);
    if (contents.variables.size + contents.tables.size > 0) return contents;
    if (contents.unmade.size > 0) {
      if (mayBeUnmade) return contents;
      throw invalid(`Cannot ${attempt}: its layers have no weights yet. Call the model or build it first`);
    }
    throw invalid(`Cannot ${attempt}: what the Checkpoint was given has no variables`);
  }
}

/** Makes the weights that layers have not made yet, in the shapes that the checkpoint has for them. */
function makeStored({ unmade }: Contents, reader: CheckpointReader): UnmadeVariable[] {
  if (unmade.size === 0) return [];
  const find = keyFinder(reader);
  const entries = new Map(reader.list().map((entry) => [entry.name, entry]));
  return [...unmade].flatMap(([variable, path]) => {
    const entry = entries.get(find(path) ?? "");
    if (entry?.dtype !== variable.dtype || !compatibleShapes(variable.shape, entry.shape)) return [];
    variable.fill("restore a checkpoint", () =>
      raw.Fill(entry.shape, entry.dtype === "string" ? "" : raw.Cast(0, { DstT: entry.dtype })),
    );
    return variable;
  });
}

function restore(contents: Contents, reader: CheckpointReader, partial: boolean): Restored {
  const plan = new RestorePlan(contents, reader);
  const { assignments, imports, mismatches, unused } = plan;
  if (mismatches.length > 0 && (!partial || !plan.hasMatches)) throw mismatchError(reader.prefix, plan);
  // Damage shows only as values are read, so all are read before any is assigned.
  using values = reader.getAll([
    ...assignments.map(({ key }) => key),
    ...imports.flatMap(({ keys, values }) => [keys, values]),
  ]);
  for (const { key, target } of assignments) target().assign(values[key]!);
  for (const entry of imports) entry.table.import(values[entry.keys]!, values[entry.values]!);
  for (const [optimizer, variable] of plan.untrained) optimizer.resetSlots(variable);
  return { path: reader.prefix, skipped: mismatches.map(({ name }) => name), unused };
}

function mismatchError(prefix: string, { hasMatches, mismatches, unused }: RestorePlan): TensorFlowError {
  const lines = mismatches.map(({ name, problem }) => `  ${JSON.stringify(name)} ${problem}`);
  const others = unused.slice(0, 5).map((name) => JSON.stringify(name));
  if (unused.length > others.length) others.push(`${unused.length - others.length} more`);
  if (others.length > 0) lines.push(`The checkpoint also has ${others.join(", ")}.`);
  lines.push(hasMatches ? "Pass { partial: true } to restore the rest" : "No variable matches");
  return invalid(
    `Cannot restore ${prefix}: it does not match, and nothing was changed.\n${lines.join("\n")}`,
  );
}
