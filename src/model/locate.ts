/** From the path that a user gives to the file that holds the model. */
import { existsSync, readdirSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { invalid, TensorFlowError } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";
import { fileError } from "../base/file_errors.ts";
import { sniffFile } from "../io/sniff.ts";
import { isForeignModel, refuseForeign } from "./foreign_formats.ts";

/** In the order in which TensorFlow looks for them. */
const MODEL_FILES = ["saved_model.pb", "saved_model.pbtxt"];
const MODEL_LIKE = /\.(keras|h5|hdf5|tflite|json|pb|pbtxt)$/i;

/** An absolute path, so that a later change of the working directory changes nothing. */
export function absolutePath(path: string | URL): string {
  const refuse = (reason: string) => invalid(`Cannot load a model: ${reason}`);
  if (path instanceof URL || (typeof path === "string" && /^[a-z][a-z\d]+:\/\//i.test(path))) {
    try {
      return absolutePath(fileURLToPath(path));
    } catch {
      throw refuse(`${show(String(path))} is not a local file's URL. Download the model, and give its path`);
    }
  }
  if (typeof path !== "string" || path === "" || path.includes("\0"))
    throw refuse(`expected a path, not ${show(path)}`);
  return resolve(path);
}

export function statOf(path: string): Stats {
  try {
    return statSync(path);
  } catch (cause) {
    throw fileError(`load ${path}`, cause);
  }
}

export function listFolder(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (cause) {
    throw fileError(`load ${folder}`, cause);
  }
}

/** Whether a path is meant as a SavedModel, and not as a frozen graph. */
export function isSavedModelPath(path: string | URL): boolean {
  const absolute = absolutePath(path);
  return statOf(absolute).isDirectory() || MODEL_FILES.includes(basename(absolute));
}

/** The `saved_model.pb` or `.pbtxt` of a SavedModel's folder, of its newest version, or that is named itself. */
export function locateSavedModel(given: string | URL): string {
  const path = absolutePath(given);
  const stats = statOf(path);
  if (stats.isDirectory()) return modelFileIn(path) ?? newestVersion(path) ?? refuseFolder(path);
  if (MODEL_FILES.includes(basename(path))) return modelFileIn(dirname(path)) ?? path;
  if (stats.isFile()) refuseForeign(path, sniffFile(path));
  throw invalid(
    `Cannot load ${path}: a SavedModel is a folder with a saved_model.pb, and this is another file. If it is a frozen graph, use tf.loadGraphModel`,
  );
}

function modelFileIn(folder: string): string | undefined {
  return MODEL_FILES.map((name) => join(folder, name)).find((file) => existsSync(file));
}

/** TensorFlow Serving's layout: a folder for each version, named by its number. */
function newestVersion(folder: string): string | undefined {
  const versions = listFolder(folder).filter((name) => /^\d+$/.test(name));
  versions.sort((a, b) => Number(BigInt(b) - BigInt(a)));
  return versions.map((version) => modelFileIn(join(folder, version))).find(Boolean);
}

function refuseFolder(folder: string): never {
  const paths = listFolder(folder).map((name) => join(folder, name));
  const files = paths.filter((path) => MODEL_LIKE.test(path) && existsSync(path) && statOf(path).isFile());
  for (const file of files) {
    const format = sniffFile(file);
    if (isForeignModel(format)) refuseForeign(file, format);
  }
  const nearby = [...paths, dirname(folder)].find(modelFileIn);
  const graph = files.find((file) => /\.pb(txt)?$/i.test(file));
  let advice = "Give the folder that tf.saved_model.save or Keras's model.export wrote";
  if (nearby) advice = `Did you mean ${nearby}?`;
  if (graph) advice = `If ${graph} is a frozen graph, give that file to tf.loadGraphModel or to tfi`;
  throw new TensorFlowError("NOT_FOUND", `Cannot load ${folder}: it has no saved_model.pb. ${advice}`);
}
