/** One way in for every format. */
import { cannot } from "../../ffi/error.ts";
import { checkOptions } from "../base/options.ts";
import { FORMATS, identify, type LoadModelOptions } from "./formats/registry.ts";
import type { InspectOptions, ModelInfo } from "./inspect.ts";
import type { Model } from "./model.ts";
import { openModelFile } from "./model_file.ts";

/**
 * Loads a model, whose format is told from its content. Its variables are restored, its tables are filled, and
 * it shares no state with another load.
 *
 * @example
 * ```ts
 * using model = tf.loadModel("models/sentiment");
 * using outputs = await model.runAsync({ text: ["a fine film"] });
 * outputs.score?.toArray();
 * ```
 */
export function loadModel(path: string | URL, options: LoadModelOptions = {}): Model {
  checkOptions("load a model", options, [...new Set(FORMATS.flatMap((format) => format.options))]);
  const { format, file } = open(path, options);
  return format.load(file, options);
}

/**
 * Describes what `loadModel` would load, and runs none of it.
 *
 * @example
 * ```ts
 * const { signatures, variables, missingOps } = tf.inspectModel("models/mnist");
 * ```
 */
export function inspectModel(path: string | URL, options: InspectOptions = {}): ModelInfo {
  checkOptions("inspect a model", options, ["tags"]);
  const { format, file } = open(path, options);
  return format.inspect(file, options);
}

function open(path: string | URL, options: LoadModelOptions): ReturnType<typeof identify> {
  const named = openModelFile(path);
  const { format, file } = identify(named);
  for (const [option, value] of Object.entries(options)) {
    if (value === undefined || format.options.some((known) => known === option)) continue;
    throw cannot(`load ${named.path}`, `it is ${format.description}, to which ${option} does not apply`);
  }
  return { format, file };
}
