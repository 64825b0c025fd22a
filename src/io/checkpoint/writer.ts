/** Writes named tensors as a checkpoint. */

import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { invalid } from "../../../ffi/error.ts";
import { DTYPES } from "../../../meta/dtypes.ts";
import { show } from "../../../meta/show.ts";
import { fileError } from "../../base/file_errors.ts";
import { refuseStray } from "../../base/options.ts";
import { localPath } from "../../base/paths.ts";
import { raw } from "../../ops/raw.ts";
import { eagerly } from "../../ops/state.ts";
import { asTensor } from "../../tensor/convert.ts";
import { tensor } from "../../tensor/create.ts";
import { inContext } from "../../tensor/flatten.ts";
import type { Operand } from "../../tensor/operand.ts";
import { tidy } from "../../tensor/scope.ts";
import { isEager, type Tensor } from "../../tensor/tensor.ts";
import type { TensorLike } from "../../tensor/values.ts";
import { install } from "./install.ts";

/** Tensors, variables or JS values, by name. */
export type NamedTensors =
  Readonly<Record<string, Operand | TensorLike>> | ReadonlyMap<string, Operand | TensorLike>;

/**
 * Writes `prefix.index` and its data file, making the folder if need be, and returns the prefix. If the
 * process is killed meanwhile, the prefix holds either the whole earlier checkpoint or the whole new one.
 *
 * @example
 * ```ts
 * tf.writeCheckpoint("weights/step-1", { kernel: new tf.Variable([[1], [2]]), step: 1n });
 * ```
 */
export function writeCheckpoint(prefix: string | URL, tensors: NamedTensors, ...stray: []): string {
  refuseStray("write a checkpoint", [prefix, tensors], stray);
  const path = localPath(prefix, "write a checkpoint");
  const attempt = `write the checkpoint ${path}`;
  if (/(^|[/\\])\.{0,2}$/.test(path)) {
    throw invalid(`Cannot ${attempt}: that is a folder. Give a prefix in it, such as ${join(path, "ckpt")}`);
  }
  const named = entriesOf(tensors, attempt);
  const save = () => {
    const values = named.map(([name, value]) => storable(value, `write ${JSON.stringify(name)} to ${path}`));
    const [names, wholes] = [named.map(([name]) => name), named.map(() => "")];
    staged(resolve(path), attempt, (draft) => {
      try {
        raw.SaveV2(tensor(draft), tensor(names), tensor(wholes), values);
      } catch (error) {
        throw inContext(error, attempt);
      }
    });
  };
  eagerly(() => tidy(save));
  return path;
}

function entriesOf(tensors: NamedTensors, attempt: string): [string, unknown][] {
  const isPlain =
    typeof tensors === "object" &&
    tensors &&
    [null, Object.prototype].includes(Object.getPrototypeOf(tensors));
  if (!isPlain && !(tensors instanceof Map)) {
    throw invalid(
      `Cannot ${attempt}: expected tensors by name, such as { kernel, bias }, not ${show(tensors)}`,
    );
  }
  const named: [string, unknown][] = tensors instanceof Map ? [...tensors] : Object.entries(tensors);
  if (named.length === 0) throw invalid(`Cannot ${attempt}: there are no tensors to write`);
  for (const [name] of named) {
    // The index keeps the empty name for its header, and marks slices with a zero byte.
    if (typeof name !== "string" || name === "" || /[\0\p{Cs}]/u.test(name)) {
      throw invalid(
        `Cannot ${attempt}: a name must be text, neither empty nor with a NUL, not ${show(name)}`,
      );
    }
  }
  return named;
}

function storable(value: unknown, attempt: string): Tensor {
  const stored = asTensor(value, attempt);
  if (!isEager(stored)) throw invalid(`Cannot ${attempt}: it is part of a graph, and has no value yet`);
  if (DTYPES[stored.dtype].kind === "opaque") {
    throw invalid(`Cannot ${attempt}: it is a ${stored.dtype}, which holds a C++ object and no values`);
  }
  return stored;
}

/** Has `write` make a checkpoint in a hidden folder beside `prefix`, then moves that into place. */
function staged(prefix: string, attempt: string, write: (draft: string) => void): void {
  let folder: string | undefined;
  try {
    mkdirSync(dirname(prefix), { recursive: true });
    folder = mkdtempSync(join(dirname(prefix), ".tfi-checkpoint-"));
    const draft = join(folder, "draft");
    write(draft);
    install(draft, prefix);
  } catch (cause) {
    throw fileError(attempt, cause);
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}
