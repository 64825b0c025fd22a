/** From the file or folder that a user names to the file that holds a SavedModel. */
import { Buffer } from "node:buffer";
import { cannot } from "../../../../ffi/error.ts";
import { sniff } from "../../../io/sniff.ts";
import { headOf, type ModelFile } from "../../model_file.ts";
import { isForeignModel, refuseForeign } from "../foreign.ts";

/** In the order in which TensorFlow looks for them. */
export const SAVED_MODEL_FILES: readonly string[] = ["saved_model.pb", "saved_model.pbtxt"];
const MODEL_LIKE = /\.(keras|h5|hdf5|tflite|json|pb|pbtxt)$/i;
/** The schema's version and then a MetaGraph, in binary or as text. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: protobuf's tags are such.
const MARK = /^(\x08\x01\x12|(\xef\xbb\xbf)?(\s|#.*\n)*(saved_model_schema_version|meta_graphs)\s*[:{<])/;

/** The model's file in a folder or in its newest version, or a file that is one. */
export function findSavedModel(named: ModelFile): ModelFile | undefined {
  if (named.kind() === "folder") return modelFileIn(named) ?? newestVersion(named);
  if (SAVED_MODEL_FILES.includes(named.name)) return modelFileIn(named.parent()) ?? named;
  return named.kind() === "file" && MARK.test(Buffer.from(headOf(named)).toString("latin1"))
    ? named
    : undefined;
}

/** The same, for a caller that takes no other format. */
export function locateSavedModel(named: ModelFile): ModelFile {
  const file = findSavedModel(named);
  if (file) return file;
  if (named.kind() === "folder") refuseFolder(named);
  if (named.kind() === "file") refuseForeign(named.path, sniff(headOf(named)));
  throw cannot(
    `load ${named.path}`,
    "a SavedModel is a folder with a saved_model.pb, and this is another file. If it is a frozen graph, use tf.loadGraphModel",
  );
}

function modelFileIn(folder: ModelFile): ModelFile | undefined {
  return SAVED_MODEL_FILES.map((name) => folder.child(name)).find((file) => file.kind());
}

/** TensorFlow Serving's layout: a folder for each version, named by its number. */
function newestVersion(folder: ModelFile): ModelFile | undefined {
  const versions = folder.list().filter(({ name }) => /^\d+$/.test(name));
  versions.sort((a, b) => Number(BigInt(b.name) - BigInt(a.name)));
  return versions.map(modelFileIn).find(Boolean);
}

/** Says what a folder that holds no model does hold. */
export function refuseFolder(folder: ModelFile): never {
  const entries = folder.list();
  const files = entries.filter((entry) => MODEL_LIKE.test(entry.name) && entry.kind() === "file");
  for (const file of files) {
    const format = sniff(headOf(file));
    if (isForeignModel(format)) refuseForeign(file.path, format);
  }
  const nearby = [...entries, folder.parent()].find(modelFileIn);
  const graph = files.find(({ name }) => /\.pb(txt)?$/i.test(name));
  let advice = "Give the folder that tf.saved_model.save or Keras's model.export wrote";
  if (nearby) advice = `Did you mean ${nearby.path}?`;
  if (graph) advice = `If ${graph.path} is a frozen graph, give that file to tf.loadModel or to tfi`;
  throw cannot(`load ${folder.path}`, `it has no saved_model.pb. ${advice}`, { code: "NOT_FOUND" });
}
