/** The MetaGraphs of a SavedModel, decoded no further than loading needs. */
import { dirname } from "node:path";
import { invalid, TensorFlowError } from "../../../../ffi/error.ts";
import { show } from "../../../../meta/show.ts";
import type { Fields } from "../../fields.ts";
import { type GraphOutline, outlineGraph } from "../../graph_outline.ts";
import { locateSavedModel } from "../../locate.ts";
import { blaming, damaged, readMessage } from "../../read_message.ts";
import type { Wiring } from "../../signature.ts";
import { readSignatures } from "./signature_def.ts";

const SAVED_MODEL = { metaGraphs: 2 };
const META_GRAPH = { info: 1, graph: 2, saver: 3, collections: 4, signatures: 5, assets: 6, objects: 7 };
const INFO = { tags: 4, version: 5 };
const COLLECTION = { bytesList: 2, anyList: 5 };
const LIST = { values: 1 };
const ANY = { value: 2 };
const ASSET = { filename: 2 };

/** A SavedModel's file, and the tags of each MetaGraph in it. */
export interface SavedModelFile {
  readonly file: string;
  readonly tagSets: string[][];
  readonly metaGraphs: readonly Fields[];
}

/** One MetaGraph. */
export interface MetaGraph {
  readonly file: string;
  readonly folder: string;
  /** The MetaGraphDef, for `decode`. */
  readonly bytes: Uint8Array;
  readonly tags: string[];
  readonly tensorflowVersion: string;
  readonly graph: GraphOutline;
  readonly signatures: readonly Wiring[];
  /** File names in the `assets` folder. */
  readonly assets: string[];
  readonly hasSaver: boolean;
  /** The SavedObjectGraph, which is empty before TF2. */
  readonly objects: Uint8Array;
  /** The serialized messages in a TF1 collection. */
  collection(name: string): readonly Uint8Array[];
}

export function readSavedModel(path: string | URL): SavedModelFile {
  const file = locateSavedModel(path);
  const model = readMessage(file, "SavedModel", (message) => {
    const metaGraphs = message.messages(SAVED_MODEL.metaGraphs);
    const tagSets = metaGraphs.map((metaGraph) => metaGraph.message(META_GRAPH.info).strings(INFO.tags));
    return { file, metaGraphs, tagSets };
  });
  if (model.metaGraphs.some((metaGraph) => metaGraph.has(META_GRAPH.graph))) return model;
  throw damaged(file, "it holds no MetaGraph, so it is truncated, or a frozen graph for tf.loadGraphModel");
}

/** Tags as the options give them: a list, or one string with commas between them. */
export type Tags = string | readonly string[];

/** The index of the tag set that is asked for. By default it is the only one, or else `serve`; -1 if neither. */
export function findTagSet({ tagSets }: SavedModelFile, tags?: Tags): number {
  if (tags === undefined && tagSets.length === 1) return 0;
  const list = typeof tags === "string" ? tags.split(",").map((tag) => tag.trim()) : tags;
  if (list !== undefined && !(Array.isArray(list) && list.every((tag) => typeof tag === "string")))
    throw invalid(`Cannot load a model: tags must be a string or an array of strings, not ${show(tags)}`);
  const wanted = new Set(list ?? ["serve"]);
  return tagSets.findIndex((set) => new Set(set).size === wanted.size && set.every((tag) => wanted.has(tag)));
}

export function chooseMetaGraph(model: SavedModelFile, tags?: Tags): MetaGraph {
  const { file, tagSets } = model;
  const index = findTagSet(model, tags);
  if (index >= 0) return blaming(file, () => readMetaGraph(file, model.metaGraphs[index]!));
  const showTags = (set: Tags) => `[${[set].flat().map(show).join(", ")}]`;
  const choices = `Give { tags } as one of ${tagSets.map(showTags).join(", ")}`;
  if (tags === undefined) throw invalid(`Cannot load ${file}: it has several tag sets. ${choices}`);
  throw new TensorFlowError(
    "NOT_FOUND",
    `Cannot load ${file}: it has no tag set ${showTags(tags)}. ${choices}`,
  );
}

function readMetaGraph(file: string, fields: Fields): MetaGraph {
  const info = fields.message(META_GRAPH.info);
  const graph = outlineGraph(fields.message(META_GRAPH.graph));
  const collections = fields.map(META_GRAPH.collections);
  const legacyAssets = collections
    .get("saved_model_assets")
    ?.message(COLLECTION.anyList)
    .messages(LIST.values);
  const assets = fields.has(META_GRAPH.assets)
    ? fields.messages(META_GRAPH.assets)
    : (legacyAssets ?? []).map((any) => any.message(ANY.value));
  return {
    file,
    folder: dirname(file),
    bytes: fields.bytes,
    tags: info.strings(INFO.tags),
    tensorflowVersion: info.string(INFO.version),
    graph,
    signatures: readSignatures(fields.map(META_GRAPH.signatures), graph),
    assets: [...new Set(assets.map((asset) => asset.string(ASSET.filename)))],
    hasSaver: fields.has(META_GRAPH.saver),
    objects: fields.last(META_GRAPH.objects),
    collection: (name) => collections.get(name)?.message(COLLECTION.bytesList).all(LIST.values) ?? [],
  };
}
