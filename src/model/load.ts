/** One way in for every format. */
import { cannot } from "../../ffi/error.ts";
import { checkChoice, checkOptions, refuseStray } from "../base/options.ts";
import { FORMATS, identify, type LoadModelOptions } from "./formats/registry.ts";
import type { InspectOptions, ModelInfo } from "./inspect.ts";
import { type Model, optimizeWith } from "./model.ts";
import { type ModelFile, type ModelSource, openModelFile } from "./model_file.ts";
import { Optimizer } from "./optimize/auto/optimizer.ts";

/**
 * Loads a SavedModel, a frozen graph, a TensorFlow.js model or a Keras file, told apart by content. Its variables are restored, its tables are filled, and
 * it shares no state with another load. A signature that is run often is optimized for inference.
 *
 * @example
 * ```ts
 * using model = tf.loadModel("models/sentiment");
 * using outputs = await model.runAsync({ text: ["a fine film"] });
 * outputs.score?.toArray();
 * ```
 */
export function loadModel(source: ModelSource, options: LoadModelOptions = {}, ...stray: []): Model {
  checkOptions("load a model", options, loadOptions());
  refuseStray("load a model", [source, options], stray);
  return loadFile(openModelFile(source), options);
}

export const loadOptions = (): string[] => [
  ...new Set(FORMATS.flatMap((format) => format.options)),
  "optimize",
];

export function loadFile(named: ModelFile, { optimize = true, ...options }: LoadModelOptions): Model {
  checkChoice("load a model", "optimize", optimize, [true, false]);
  const { format, file } = open(named, options);
  const model = format.load(file, options);
  if (optimize)
    optimizeWith(model, new Optimizer({ config: options.config, maxPending: options.maxPending }));
  return model;
}

/**
 * Describes what `loadModel` would load, and runs none of it.
 *
 * @example
 * ```ts
 * const { signatures, variables, missingOps } = tf.inspectModel("models/mnist");
 * ```
 */
export function inspectModel(source: ModelSource, options: InspectOptions = {}, ...stray: []): ModelInfo {
  checkOptions("inspect a model", options, ["tags"]);
  refuseStray("inspect a model", [source, options], stray);
  const { format, file } = open(openModelFile(source), options);
  return format.inspect(file, options);
}

function open(named: ModelFile, options: LoadModelOptions): ReturnType<typeof identify> {
  const { format, file } = identify(named);
  for (const [option, value] of Object.entries(options)) {
    if (value === undefined || format.options.some((known) => known === option)) continue;
    throw cannot(`load ${named.path}`, `it is ${format.description}, to which ${option} does not apply`);
  }
  return { format, file };
}
