/** Custom ops. */

import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import { cString } from "../../../ffi/memory.ts";
import { checked } from "../../../ffi/status.ts";
import { core } from "../../../ffi/symbols/core.ts";
import { opNames, refreshRegistry } from "../../../meta/registry.ts";
import { refuseStray } from "../../base/options.ts";
import { localPath } from "../../base/paths.ts";

/**
 * Loads a shared library of custom ops, which `tf.ops` and `tf.call` then offer. Gives the names of the
 * ops that it added. This runs the library's code, so load only what you trust.
 */
export function loadOpLibrary(path: string | URL, ...extra: []): string[] {
  refuseStray("run tf.loadOpLibrary", [path], extra);
  // Given a bare name, dlopen would search the system's folders.
  const file = resolve(localPath(path, "load an op library"));
  if (!existsSync(file))
    throw new TensorFlowError("NOT_FOUND", `Cannot load the op library ${file}: there is no such file`);
  if (!statSync(file).isFile()) throw invalid(`Cannot load the op library ${file}: it is not a file`);
  const before = new Set(opNames());
  // Deleting the handle leaves the library loaded.
  core.TF_DeleteLibraryHandle(
    checked(`load the op library ${file}`, (status) => core.TF_LoadLibrary(cString(file), status)),
  );
  refreshRegistry();
  return opNames().filter((name) => !before.has(name));
}
