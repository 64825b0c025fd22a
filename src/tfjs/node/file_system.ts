/** Loads and saves TensorFlow.js's models as files: a model.json, and weights beside it. */
import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { io } from "@tensorflow/tfjs-core";
import { cannot } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { fileError } from "../../base/file_errors.ts";
import { type FileData, StagedFile } from "../../base/staged_file.ts";
import { readManifest } from "../../model/formats/tfjs/manifest.ts";
import { findModelJson, readModelJson } from "../../model/formats/tfjs/model_json.ts";
import { openModelFile } from "../../model/model_file.ts";

const SCHEME = "file://";
const WEIGHTS = "weights.bin";

/** Loads from a model.json or its folder, and saves to a folder. */
export function fileHandler(tfio: typeof io, path: string): io.IOHandler {
  if (typeof path !== "string") throw cannot("run tf.io.fileSystem", `expected one path, not ${show(path)}`);
  const absolute = resolve(path);
  return {
    load: async () => load(tfio, absolute),
    async save(artifacts) {
      save(absolute, artifacts);
      return { modelArtifactsInfo: tfio.getModelArtifactsInfoForJSON(artifacts) };
    },
  };
}

/** What follows `file://` is a path as it stands, and may be relative. */
export const fileRouter =
  (tfio: typeof io) =>
  (url: string | string[]): io.IOHandler =>
    typeof url === "string" && url.startsWith(SCHEME) ? fileHandler(tfio, url.slice(SCHEME.length)) : null!;

function load(tfio: typeof io, path: string): io.ModelArtifacts {
  const named = openModelFile(path);
  const model = readModelJson(findModelJson(named, "layers") ?? findModelJson(named, "graph") ?? named);
  const json = model.json as unknown as io.ModelJSON;
  const folder = model.file.parent();
  const shards = readManifest(model).flatMap(({ paths }) => paths.map((shard) => folder.child(shard).read()));
  const weights = tfio.concatenateArrayBuffers(shards.map((bytes) => new Uint8Array(bytes).buffer));
  return tfio.getModelArtifactsForJSONSync(json, tfio.getWeightSpecs(json.weightsManifest ?? []), weights);
}

function save(folder: string, { weightSpecs, weightData, ...described }: io.ModelArtifacts): void {
  if (described.modelTopology instanceof ArrayBuffer)
    throw cannot(`save to ${folder}`, "the model's topology is binary, and a model.json holds JSON");
  const weightsManifest = [{ paths: [WEIGHTS], weights: weightSpecs ?? [] }];
  const contents: [string, FileData][] = [
    [WEIGHTS, [weightData ?? []].flat().map((buffer) => new Uint8Array(buffer))],
    ["model.json", JSON.stringify({ ...described, weightsManifest })],
  ];
  const staged: StagedFile[] = [];
  try {
    mkdirSync(folder, { recursive: true });
    // Neither replaces an earlier save until both are whole.
    for (const [name, data] of contents) {
      staged.push(new StagedFile(join(folder, name)));
      staged.at(-1)!.write(data);
    }
    for (const file of staged) file.publish();
  } catch (cause) {
    throw fileError(`save to ${folder}`, cause);
  } finally {
    for (const file of staged) file.close();
  }
}
