/** Tells Keras's files apart, by their content. */
import { cannot } from "../../../../../ffi/error.ts";
import { sniff } from "../../../../io/sniff.ts";
import { headOf, type ModelFile } from "../../../model_file.ts";
import { findModelJson } from "../../tfjs/model_json.ts";
import { dialectOf } from "../config/spec.ts";
import { readArchive } from "./archive.ts";
import { modelIn, readJson } from "./configuration.ts";
import { readH5, weightsIn } from "./h5.ts";
import { Hdf5File } from "./hdf5.ts";
import type { SavedKeras, SavedWeights } from "./saved.ts";
import { readShards } from "./shards.ts";
import { readTfjs } from "./tfjs.ts";

const formatOf = (file: ModelFile) => (file.kind() === "file" ? sniff(headOf(file)) : undefined);

const isUnzipped = (folder: ModelFile) =>
  ["config.json", "model.weights.h5"].every((name) => folder.child(name).kind() === "file") ||
  formatOf(folder.child("config.json")) === "keras_config";

/** The Keras file that is named, or the folder of an unzipped one. */
export function findKeras(named: ModelFile): ModelFile | undefined {
  if (named.kind() === "folder") return isUnzipped(named) ? named : undefined;
  const format = formatOf(named);
  if (format === "keras_config" && named.name === "config.json") {
    if (named.parent().child("model.weights.h5").kind() === "file") return named.parent();
  }
  const isRezipped = format === "zip" && /\.keras$/i.test(named.name);
  return isRezipped || ["keras", "keras_config", "hdf5"].includes(format!) ? named : undefined;
}

export function openKeras(named: ModelFile): SavedKeras {
  const file = findKeras(named);
  if (!file) {
    const layers = findModelJson(named, "layers");
    if (layers) return readTfjs(layers);
    const reason = "it is not a Keras model (.keras or .h5), nor a TensorFlow.js layers model";
    throw cannot(`load ${named.path}`, `${reason}. tf.loadModel loads the other formats`);
  }
  const format = formatOf(file);
  if (format === "hdf5") return readH5(file);
  if (format !== "keras_config") return readArchive(file);
  const json = readJson(file.path, file.read());
  return { dialect: dialectOf(json.keras_version), model: modelIn(file.path, json) };
}

/** The weights in any file that holds some. */
export function openWeights(file: ModelFile): SavedWeights {
  if (formatOf(file) === "hdf5") return weightsIn(new Hdf5File(file.path, file.read()));
  if (file.name.endsWith(".weights.json")) return readShards(file);
  const weights = (findKeras(file) ?? findModelJson(file, "layers")) && openKeras(file).weights;
  if (weights) return weights();
  throw cannot(`load ${file.path}`, "it holds no weights of Keras. Give a .weights.h5, .h5 or .keras file");
}
