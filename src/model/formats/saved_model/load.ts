/** SavedModels: a MetaGraph, a checkpoint of its variables, and assets. */
import { cannot, restate, TensorFlowError } from "../../../../ffi/error.ts";
import { checkOptions } from "../../../base/options.ts";
import type { SessionOptions } from "../../../graph/session/options.ts";
import { loadGraph, type ModelGraph } from "../../graph/load_graph.ts";
import { describeOps, type InspectOptions, type ModelInfo } from "../../inspect.ts";
import type { Model } from "../../model.ts";
import { openModelFile } from "../../model_file.ts";
import { blaming } from "../../read_message.ts";
import { publicSignatures } from "../../signature.ts";
import type { ModelFormat } from "../format.ts";
import { findSavedModel, locateSavedModel } from "./locate.ts";
import { chooseMetaGraph, findTagSet, type MetaGraph, readMetaGraphs } from "./meta_graph.ts";
import { restoring } from "./restore.ts";
import { savedVariables } from "./saved_variables.ts";
import { checkVariableFiles, requireFile } from "./variable_files.ts";

/** The options of `loadSavedModel`. `config` and `maxPending` are as for a `Session`. */
export interface SavedModelOptions extends Pick<SessionOptions, "config" | "maxPending"> {
  /** The MetaGraph to load. By default the only one, or else the one tagged `serve`. */
  tags?: string | readonly string[];
}

export const savedModel: ModelFormat<SavedModelOptions> = {
  kind: "saved_model",
  description: "a SavedModel",
  options: ["tags", "config", "maxPending"],
  find: findSavedModel,

  load(file, options) {
    const metaGraph = chooseMetaGraph(readMetaGraphs(file), options.tags);
    const variableBytes = checkVariableFiles(metaGraph);
    return loadGraph(graphOf(metaGraph), {
      options,
      fed: metaGraph.signatures.flatMap(({ inputs }) => inputs.map(({ tensor }) => tensor)),
      signatures: () => metaGraph.signatures,
      stateBytes: variableBytes ?? 0,
      ...(variableBytes !== undefined && restoring(metaGraph)),
      explain: (error) => initializerFailure(metaGraph, error),
    });
  },

  graph(file, { tags }) {
    const { graph, signatures } = chooseMetaGraph(readMetaGraphs(file), tags);
    return { outline: graph, signatures };
  },

  inspect(file, options) {
    const model = readMetaGraphs(file);
    const { tagSets } = model;
    const metaGraph = chooseMetaGraph(model, options.tags ?? tagSets[Math.max(0, findTagSet(model))]);
    return {
      kind: "saved_model",
      path: metaGraph.folder.path,
      tensorflowVersion: metaGraph.tensorflowVersion || null,
      tagSets,
      tags: metaGraph.tags,
      signatures: publicSignatures(metaGraph.signatures),
      variables: blaming(file.path, () => savedVariables(metaGraph)),
      assets: [...new Set(metaGraph.assets.map(({ filename }) => filename))],
      ...describeOps(metaGraph.graph),
    };
  },
};

/**
 * `loadModel`, for a SavedModel only. `path` is its folder, its `saved_model.pb`, or a folder of numbered
 * versions, of which the highest is loaded.
 */
export function loadSavedModel(path: string | URL, options: SavedModelOptions = {}): Model {
  checkOptions("load a SavedModel", options, savedModel.options);
  return savedModel.load(locateSavedModel(openModelFile(path)), options);
}

/** `inspectModel`, for a SavedModel only. */
export function inspectSavedModel(path: string | URL, options: InspectOptions = {}): ModelInfo {
  checkOptions("inspect a SavedModel", options, ["tags"]);
  return savedModel.inspect(locateSavedModel(openModelFile(path)), options);
}

const assetFile = ({ folder }: MetaGraph, filename: string) => folder.child("assets").child(filename);

function graphOf(metaGraph: MetaGraph): ModelGraph {
  const { file, graph, initializers, assets } = metaGraph;
  const paths = assets.map(
    ({ node, filename }) => [node, assetFile(metaGraph, filename).nativePath()] as const,
  );
  return { file, outline: graph, initializers, assets: new Map(paths), metaGraph };
}

/** A missing asset is a fault only once something reads it, and TensorFlow does not always say which it read. */
function initializerFailure(metaGraph: MetaGraph, error: unknown): unknown {
  const assets = metaGraph.assets.map(({ filename }) => assetFile(metaGraph, filename));
  if (!(error instanceof TensorFlowError) || assets.length === 0)
    return restate(error, `load ${metaGraph.file}`);
  const named = assets.filter((asset) => error.message.includes(asset.nativePath()));
  const suspects = named.length > 0 ? named : assets;
  if (error.code === "NOT_FOUND") for (const asset of suspects) requireFile(asset, metaGraph);
  const advice = `Check ${[...new Set(suspects.map(({ path }) => path))].join(", ")}`;
  return cannot(`load ${metaGraph.file}`, `${error.reason}. ${advice}`, { code: error.code, cause: error });
}
