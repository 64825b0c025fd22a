/** Tells the formats apart. */
import { cannot } from "../../../ffi/error.ts";
import { sniff } from "../../io/sniff.ts";
import { headOf, type ModelFile } from "../model_file.ts";
import { refuseForeign } from "./foreign.ts";
import type { ModelFormat } from "./format.ts";
import { frozenGraph, type GraphModelOptions } from "./frozen/load.ts";
import { keras, tfjsLayers } from "./keras/format.ts";
import type { KerasModelOptions } from "./keras/load.ts";
import { type SavedModelOptions, savedModel } from "./saved_model/load.ts";
import { refuseFolder } from "./saved_model/locate.ts";
import { tfjsGraph } from "./tfjs/load.ts";

/** The options of `loadModel`. One that does not apply to the model's format is an error. */
export interface LoadModelOptions extends SavedModelOptions, GraphModelOptions, KerasModelOptions {
  /** Whether a signature that is run often gets a faster copy of itself. By default true. */
  optimize?: boolean;
}

/** The first that finds a model wins. A GraphDef has no mark of its own, so it comes last. */
export const FORMATS: readonly ModelFormat<LoadModelOptions>[] = [
  savedModel,
  keras,
  tfjsGraph,
  tfjsLayers,
  frozenGraph,
];

/** The format of a file or folder, and the model's main file. */
export function identify(named: ModelFile): { format: ModelFormat<LoadModelOptions>; file: ModelFile } {
  for (const format of FORMATS) {
    const file = format.find(named);
    if (file) return { format, file };
  }
  if (named.kind() === "folder") refuseFolder(named);
  if (named.kind() === "file") refuseForeign(named.path, sniff(headOf(named)));
  const known = FORMATS.map(({ description }) => description).join(", or ");
  throw cannot(`load ${named.path}`, `it is not a model. Give ${known}`);
}
