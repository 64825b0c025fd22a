/** Files that people take for models, and how to get from each to one that libtensorflow loads. */
import { invalid } from "../../../ffi/error.ts";
import type { Format } from "../../io/sniff.ts";

const FROM_KERAS = 'Export it as a SavedModel in Python: keras.models.load_model(path).export("saved_model")';
const NOT_A_MODEL = "Give a SavedModel's folder or a frozen graph";

const ADVICE: Partial<Record<Format, readonly [what: string, remedy: string]>> = {
  keras: ["a Keras archive (.keras)", FROM_KERAS],
  keras_config: ["a Keras model's configuration", FROM_KERAS],
  hdf5: ["a Keras HDF5 file (.h5)", FROM_KERAS],
  tflite: [
    "a TensorFlow Lite model (.tflite)",
    "Run it with LiteRT, or export the model that it was converted from as a SavedModel, with tf.saved_model.save or Keras's model.export",
  ],
  tfjs: [
    "a TensorFlow.js (TF.js) model",
    "Use the SavedModel that it was converted from, or export a layers model as one: tensorflowjs_converter --input_format=tfjs_layers_model --output_format=keras_saved_model model.json saved_model",
  ],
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
  throw invalid(`Cannot load ${file}: it is ${advice[0]}, which libtensorflow cannot load. ${advice[1]}`);
}

/** Whether this is a model, but for another runtime. */
export function isForeignModel(format: Format): boolean {
  return ["keras", "keras_config", "hdf5", "tflite", "tfjs"].includes(format);
}
