/** Keras models and TensorFlow.js layers models, as layers. */
import { cannot, TensorFlowError } from "../../../../ffi/error.ts";
import { relieve } from "../../../../ffi/reclaim.ts";
import { show } from "../../../../meta/show.ts";
import { checkOptions } from "../../../base/options.ts";
import { refuse } from "../../../library/define.ts";
import { eagerly } from "../../../ops/state.ts";
import { ValueError } from "../../../tensor/flatten.ts";
import { isRecord } from "../../../tensor/structure.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import { type ModelFile, type ModelSource, openModelFile } from "../../model_file.ts";
import type { ModelSignature } from "../../signature.ts";
import { build } from "./build.ts";
import { openKeras, openWeights } from "./files/open.ts";
import { RUNNING } from "./graph.ts";
import { graphOf, type KerasModel } from "./keras_model.ts";
import type { CustomLayers } from "./layers/custom.ts";
import { signatureOf } from "./runner.ts";
import { twinsIn } from "./weights/by_class.ts";
import { restore } from "./weights/restore.ts";

/** The options of `loadKerasModel`. */
export interface KerasModelOptions {
  /** Stand-ins for Lambda layers, and for layers and activations that were written in Python. */
  customLayers?: CustomLayers;
  /** A file of weights to take in place of the model's own. A configuration in JSON needs one. */
  weights?: ModelSource;
}

export const KERAS_OPTIONS = ["customLayers", "weights"] as const;

/**
 * Loads a Keras model, or a TensorFlow.js layers model, as layers that can be trained, cut and given a new head.
 *
 * @example
 * ```ts
 * using net = tf.loadKerasModel("models/digits.keras");
 * net.summary();
 * ```
 */
export function loadKerasModel<Output = Tensor<"float32">>(
  source: ModelSource,
  options: KerasModelOptions = {},
): KerasModel<Output> {
  checkOptions("load a Keras model", options, KERAS_OPTIONS);
  return loadLayers(openModelFile(source), options).layers as KerasModel<Output>;
}

export function loadLayers(
  file: ModelFile,
  { customLayers = {}, weights }: KerasModelOptions,
): { layers: KerasModel<unknown>; signature: ModelSignature } {
  const attempt = `load ${file.path}`;
  if (!isRecord(customLayers) || Object.values(customLayers).some((make) => typeof make !== "function"))
    throw cannot(attempt, `customLayers must be an object of functions by name, not ${show(customLayers)}`);
  relieve();
  let layers: KerasModel<unknown> | undefined;
  try {
    return eagerly(() => {
      const saved = openKeras(file);
      const stored = weights === undefined ? saved.weights : () => openWeights(openModelFile(weights));
      if (!stored)
        refuse("it is a Keras model's configuration, with no weights. Give their file as { weights }");
      layers = build(saved, customLayers);
      const found = stored();
      const twins = twinsIn(graphOf(layers).units, found);
      if (twins.size > 0) {
        layers.dispose();
        layers = build(saved, customLayers, twins);
      }
      restore(graphOf(layers), found);
      return { layers, signature: signatureOf(layers) };
    });
  } catch (error) {
    layers?.dispose();
    throw inFile(error, attempt);
  }
}

/** A configuration can hold anything where a list or a name belongs. */
function inFile(cause: unknown, attempt: string): unknown {
  if (cause instanceof TypeError || cause instanceof RangeError)
    return cannot(attempt, `its configuration is damaged, or one of customLayers failed: ${cause.message}`, {
      cause,
    });
  if (!(cause instanceof TensorFlowError) || cause.attempt?.startsWith("load ")) return cause;
  const isPlain = cause instanceof ValueError || !cause.attempt || cause.attempt === RUNNING;
  const inner = isPlain ? "" : `it cannot ${cause.attempt}: `;
  return cannot(attempt, inner + cause.reason, { code: cause.code, cause });
}
