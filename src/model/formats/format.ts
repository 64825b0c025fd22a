/** What a format implements. Each has a folder here, and a line in `registry.ts`. */
import type { GraphOutline } from "../graph_outline.ts";
import type { ModelInfo } from "../inspect.ts";
import type { Model } from "../model.ts";
import type { ModelFile } from "../model_file.ts";
import type { ModelSignature } from "../signature.ts";

/** A way of storing models. One that yields a GraphDef makes its Model with `loadGraph`. */
export interface ModelFormat<Options = object> {
  readonly kind: ModelInfo["kind"];
  /** Such as "a SavedModel". */
  readonly description: string;
  /** The options of `loadModel` that apply to it. */
  readonly options: readonly (keyof Options & string)[];
  /** The model's main file, if the file or folder that the user named is in this format. It goes by content. */
  find(named: ModelFile): ModelFile | undefined;
  load(file: ModelFile, options: Options): Model;
  /** For a format that stores a graph: that graph, not imported, and its signatures if it lists any. */
  graph?(
    file: ModelFile,
    options: Options,
  ): { outline: GraphOutline; signatures?: readonly ModelSignature[] };
  /** Describes the model, and runs none of it. */
  inspect(file: ModelFile, options: Options): ModelInfo;
}
