/** Files that the loader at hand cannot take, and what to do with each. */
import { invalid } from "../../../ffi/error.ts";
import type { Format } from "../../io/sniff.ts";

const ANOTHER_LOADER = "Load it with tf.loadModel, or export it as a SavedModel with tfi convert";
const NOT_A_MODEL = "Give a SavedModel, a frozen graph, a TensorFlow.js model.json or a Keras file";

const ADVICE: Partial<Record<Format, readonly [what: string, remedy: string]>> = {
  keras: ["a Keras archive (.keras)", ANOTHER_LOADER],
  keras_config: [
    "a Keras model's configuration, with no weights",
    "Give the .keras or .h5 file that model.save writes, or the SavedModel of model.export",
  ],
  hdf5: ["a Keras HDF5 file (.h5)", ANOTHER_LOADER],
  tflite: [
    "a TensorFlow Lite model (.tflite), which libtensorflow cannot load",
    "Run it with LiteRT, or export the model that it was converted from as a SavedModel, with tf.saved_model.save or Keras's model.export",
  ],
  tfjs: ["a TensorFlow.js (TF.js) model", ANOTHER_LOADER],
  lfs_pointer: ["a Git LFS pointer", "Fetch the file itself with git lfs pull"],
  zip: ["a zip archive", "Unpack it first"],
  gzip: ["a gzip archive", "Unpack it first"],
  npy: ["a NumPy array", NOT_A_MODEL],
  npz: ["an archive of NumPy arrays", NOT_A_MODEL],
  json: ["a JSON file", NOT_A_MODEL],
};

/** Throws if the format is known to be something else than a protobuf message. */
export function refuseForeign(file: string, format: Format): void {
  const advice = ADVICE[format];
  if (!advice) return;
  throw invalid(`Cannot load ${file}: it is ${advice[0]}. ${advice[1]}`);
}

/** Whether this is a model, but neither a SavedModel nor a frozen graph. */
export function isForeignModel(format: Format): boolean {
  return ["keras", "keras_config", "hdf5", "tflite", "tfjs"].includes(format);
}
