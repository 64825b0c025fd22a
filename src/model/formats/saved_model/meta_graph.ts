/** The MetaGraphs of a SavedModel, decoded no further than loading needs. */
import { cannot } from "../../../../ffi/error.ts";
import { decode, type MetaGraphDef, type SaverDef, type VariableDef } from "../../../../meta/protos/mod.ts";
import { show } from "../../../../meta/show.ts";
import { producerOf } from "../../../graphdef/tensor_names.ts";
import { type GraphOutline, outlineGraph } from "../../graph_outline.ts";
import { type MessageView, viewOf } from "../../message_view.ts";
import { type ModelFile, openModelFile } from "../../model_file.ts";
import { blaming, damaged, messageIn } from "../../read_message.ts";
import type { ModelSignature } from "../../signature.ts";
import { locateSavedModel } from "./locate.ts";
import { INIT_OP, readSignatures } from "./signature_def.ts";

/** A SavedModel's file, and the tags of each MetaGraph in it. */
export interface SavedModelFile {
  readonly file: ModelFile;
  readonly tagSets: string[][];
  readonly metaGraphs: readonly MessageView<MetaGraphDef>[];
}

/** One MetaGraph. */
export interface MetaGraph {
  readonly file: string;
  readonly folder: ModelFile;
  readonly tags: string[];
  readonly tensorflowVersion: string;
  readonly graph: GraphOutline;
  readonly signatures: readonly ModelSignature[];
  /** Files in the `assets` folder, and the node that stands for the path of each. */
  readonly assets: readonly { readonly node: string; readonly filename: string }[];
  readonly saver: SaverDef | undefined;
  /** The nodes that loading runs once the variables are restored. */
  readonly initializers: readonly string[];
  /** The SavedObjectGraph, which is empty before TF2. */
  readonly objects: Uint8Array;
  /** The variables in a TF1 collection. */
  variablesIn(collection: string): VariableDef[];
}

export function readSavedModel(path: string | URL): SavedModelFile {
  return readMetaGraphs(locateSavedModel(openModelFile(path)));
}

export function readMetaGraphs(file: ModelFile): SavedModelFile {
  const bytes = messageIn(file, "SavedModel");
  const model = blaming(file.path, () => {
    const metaGraphs = viewOf("SavedModel", bytes).messages("meta_graphs");
    const tagSets = metaGraphs.map((metaGraph) => metaGraph.message("meta_info_def").strings("tags"));
    return { file, metaGraphs, tagSets };
  });
  if (model.metaGraphs.some((metaGraph) => metaGraph.has("graph_def"))) return model;
  throw damaged(
    file.path,
    "it holds no MetaGraph, so it is truncated, or a frozen graph for tf.loadGraphModel",
  );
}

/** Tags as the options give them: a list, or one string with commas between them. */
export type Tags = string | readonly string[];

/**
 * The index of the tag set that is asked for, or -1. By default it is the only one, or `serve`, or else the
 * empty one, which a TF1 Hub module serves with.
 */
export function findTagSet(model: SavedModelFile, tags?: Tags): number {
  const { tagSets } = model;
  if (tags === undefined) {
    const serving = tagSets.length === 1 ? 0 : findTagSet(model, ["serve"]);
    return serving >= 0 ? serving : findTagSet(model, []);
  }
  const list = typeof tags === "string" ? (tags.match(/[^,\s]([^,]*[^,\s])?/g) ?? []) : tags;
  if (!(Array.isArray(list) && list.every((tag) => typeof tag === "string")))
    throw cannot("load a model", `tags must be a string or an array of strings, not ${show(tags)}`);
  const wanted = new Set(list);
  return tagSets.findIndex((set) => new Set(set).size === wanted.size && set.every((tag) => wanted.has(tag)));
}

export function chooseMetaGraph(model: SavedModelFile, tags?: Tags): MetaGraph {
  const { file, tagSets } = model;
  const index = findTagSet(model, tags);
  if (index >= 0) return blaming(file.path, () => readMetaGraph(file, model.metaGraphs[index]!));
  const showTags = (set: Tags) => `[${[set].flat().map(show).join(", ")}]`;
  const choices = `Give { tags } as one of ${tagSets.map(showTags).join(", ")}`;
  if (tags === undefined) throw cannot(`load ${file.path}`, `it has several tag sets. ${choices}`);
  throw cannot(`load ${file.path}`, `it has no tag set ${showTags(tags)}. ${choices}`, { code: "NOT_FOUND" });
}

function readMetaGraph(file: ModelFile, def: MessageView<MetaGraphDef>): MetaGraph {
  const info = def.message("meta_info_def");
  const graph = outlineGraph(def.last("graph_def"));
  const signatures = def.map("signature_def");
  const collections = def.map("collection_def");
  const nodesIn = (name: string) => collections.get(name)?.message("node_list").strings("value");
  const variablesIn = (name: string) =>
    (collections.get(name)?.message("bytes_list").all("value") ?? []).map((def) =>
      decode("VariableDef", def),
    );

  const legacyAssets = collections.get("saved_model_assets")?.message("any_list").messages("value") ?? [];
  const assets = def.has("asset_file_def")
    ? def.messages("asset_file_def")
    : legacyAssets.map((any) => viewOf("AssetFileDef", any.last("value")));

  // The conventions, newest first. An export that follows none gets what TF1 would run by default.
  const initOp = signatures.get(INIT_OP)?.map("outputs").get(INIT_OP)?.string("name");
  const initializers = (initOp
    ? [initOp]
    : (nodesIn("saved_model_main_op") ?? nodesIn("legacy_init_op"))) ?? [
    ...variablesIn("local_variables").flatMap(({ initializer_name }) => initializer_name || []),
    ...(nodesIn("table_initializer") ?? []),
  ];
  return {
    file: file.path,
    folder: file.parent(),
    tags: info.strings("tags"),
    tensorflowVersion: info.string("tensorflow_version"),
    graph,
    signatures: readSignatures(signatures, graph),
    assets: assets.map((asset) => ({
      node: producerOf(asset.message("tensor_info").string("name")),
      filename: asset.string("filename"),
    })),
    saver: def.has("saver_def") ? decode("SaverDef", def.last("saver_def")) : undefined,
    initializers: initializers.map(producerOf),
    objects: def.last("object_graph_def"),
    variablesIn,
  };
}
