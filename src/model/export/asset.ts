/** Files that travel with a model. */

import { resolve } from "node:path";
import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import { refuseStray } from "../../base/options.ts";
import { localPath } from "../../base/paths.ts";
import { statIfAny } from "../../io/checkpoint/files.ts";
import { eagerly } from "../../ops/state.ts";
import { tensor } from "../../tensor/create.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { setOrigin } from "../origins.ts";

/**
 * A file's absolute path, as a string scalar. `saveModel` copies the file into the model, where the tensor
 * then holds the path of the copy.
 *
 * @example
 * ```ts
 * const labels = tf.asset("labels.txt");
 * tf.saveModel("model", { signatures: { labels: { fn: () => tf.ops.ReadFile(labels), inputs: {} } } });
 * ```
 */
export function asset(file: string | URL, ...stray: []): Tensor<"string"> {
  refuseStray("make an asset", [file], stray);
  const path = resolve(localPath(file, "make an asset"));
  const stats = statIfAny(path);
  if (!stats)
    throw new TensorFlowError("NOT_FOUND", `Cannot make an asset of ${path}: there is no such file`);
  if (!stats.isFile()) throw invalid(`Cannot make an asset of ${path}: it is not a file`);
  const made = eagerly(() => tensor(path));
  setOrigin(made, { kind: "asset", path });
  return made;
}
