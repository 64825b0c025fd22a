import { restate, TensorFlowError } from "../../../ffi/error.ts";
import { type Module, pathTo } from "../module.ts";

const named = new WeakSet<object>();

/** The error with the path of the module, or of something `inside` it, unless an inner layer has given its own. */
export function located(error: unknown, attempt: string, module: Module, inside = ""): unknown {
  if (!(error instanceof TensorFlowError) || named.has(error)) return error;
  const path = [pathTo(module), inside].filter(Boolean).join("/");
  const restated = restate(error, path ? `${attempt} at ${path}` : attempt) as TensorFlowError;
  named.add(restated);
  return restated;
}
