/** A server lists no folder, so a model's other files are found from what its main file says. */
import { Buffer } from "node:buffer";
import { cannot } from "../../../ffi/error.ts";
import { decode } from "../../../meta/protos/mod.ts";
import { rowsOf } from "../../io/checkpoint/table.ts";
import { findSavedModel } from "../formats/saved_model/locate.ts";
import { chooseMetaGraph, readMetaGraphs, type Tags } from "../formats/saved_model/meta_graph.ts";
import { shardNames } from "../formats/saved_model/variable_files.ts";
import { readManifest } from "../formats/tfjs/manifest.ts";
import { findModelJson, readModelJson } from "../formats/tfjs/model_json.ts";
import { variableNodes } from "../graph_outline.ts";
import type { ModelFile } from "../model_file.ts";
import { damaged } from "../read_message.ts";

/** Downloads files by their paths in the model's folder. */
export type FetchFiles = (paths: readonly string[]) => Promise<void>;

/** A shard's name has five digits. */
const MAX_SHARDS = 99_999;

export async function fetchCompanions(main: ModelFile, fetchFiles: FetchFiles, tags?: Tags): Promise<void> {
  if (findModelJson(main, "graph") ?? findModelJson(main, "layers"))
    return fetchFiles(readManifest(readModelJson(main)).flatMap(({ paths }) => paths));
  if (!findSavedModel(main)) return;
  const { graph, assets } = chooseMetaGraph(readMetaGraphs(main), tags);
  const outside = assets.find(({ filename }) => filename.split(/[/\\]/).includes(".."));
  if (outside)
    throw cannot(`load ${main.path}`, `its asset ${outside.filename} is outside the model's folder`);
  await fetchFiles(assets.map(({ filename }) => `assets/${filename}`));
  if (variableNodes(graph).length === 0) return;
  await fetchFiles(["variables/variables.index"]);
  const count = shardCount(main.parent().child("variables/variables.index"));
  await fetchFiles(shardNames(count).map((name) => `variables/${name}`));
}

function shardCount(index: ModelFile): number {
  try {
    const [header] = rowsOf(Buffer.from(index.read()));
    return Math.min(decode("BundleHeaderProto", header![1]).num_shards, MAX_SHARDS);
  } catch (cause) {
    throw damaged(index.path, "the file is truncated or damaged", cause);
  }
}
