/** The eager context: one for each JS thread, made at first use. */

import { libraryPath } from "../../ffi/library.ts";
import type { Pointer } from "../../ffi/runtime/native.ts";
import { checked } from "../../ffi/status.ts";
import { eager } from "../../ffi/symbols/eager.ts";
import { callSync, refuseStray } from "../base/options.ts";
import { baseConfig } from "./settings.ts";

let pointer: Pointer | undefined;
let epoch = 0;

/** It is never deleted, as any tensor may outlive whatever would own it. */
export function context(): Pointer {
  pointer ??= create();
  return pointer;
}

function create(): Pointer {
  libraryPath();
  const options = eager.TFE_NewContextOptions();
  try {
    const config = baseConfig();
    checked("configure TensorFlow", (status) =>
      eager.TFE_ContextOptionsSetConfig(options, config, config.length, status),
    );
    return checked("start TensorFlow", (status) => eager.TFE_NewContext(options, status));
  } finally {
    eager.TFE_DeleteContextOptions(options);
  }
}

/** Changes whenever what was prepared for the context must be prepared again. */
export function contextEpoch(): number {
  return epoch;
}

/** Has every op prepared again before its next use. */
export function nextEpoch(): void {
  epoch++;
}

/** Drops the kernels and function instances that TensorFlow has cached. Seeded random ops start over. */
export function clearCaches(): void {
  nextEpoch();
  if (pointer) eager.TFE_ContextClearCaches(pointer);
}

/** Runs `callback` as one step: resources that last for a step, such as stacks, are freed when it ends. */
export function withStep<T>(callback: () => T, ...extra: []): T {
  refuseStray("run tf.withStep", [callback], extra);
  eager.TFE_ContextStartStep(context());
  try {
    return callSync("withStep", callback);
  } finally {
    eager.TFE_ContextEndStep(context());
  }
}
