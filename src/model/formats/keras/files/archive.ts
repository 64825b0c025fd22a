/** A `.keras` file, or a folder with the same contents. */
import { cannot } from "../../../../../ffi/error.ts";
import { refusing } from "../../../../io/npy/source.ts";
import { unzip } from "../../../../io/npy/unzip.ts";
import type { ModelFile } from "../../../model_file.ts";
import { damaged } from "../../../read_message.ts";
import { dialectOf } from "../config/spec.ts";
import { modelIn, readJson } from "./configuration.ts";
import { Hdf5File } from "./hdf5.ts";
import type { SavedKeras, SavedWeights } from "./saved.ts";

const WEIGHTS = "model.weights.h5";

type Contents = (path: string) => Uint8Array | undefined;

export function readArchive(file: ModelFile): SavedKeras {
  const entry = file.kind() === "folder" ? inFolder(file) : inZip(file);
  const required = (name: string) => {
    const bytes = entry(name);
    if (bytes) return bytes;
    throw damaged(file.path, `it has no ${name}`);
  };
  const metadata = entry("metadata.json");
  const weights = (): SavedWeights => ({
    file: file.path,
    filing: "class",
    arrays: new Hdf5File(`${WEIGHTS} in ${file.path}`, required(WEIGHTS)).arrays,
    asset: (path) => entry(`assets/${path}`),
  });
  return {
    dialect: dialectOf(metadata && readJson(file.path, metadata).keras_version),
    model: modelIn(file.path, readJson(file.path, required("config.json"))),
    weights,
  };
}

const inFolder =
  (folder: ModelFile): Contents =>
  (path) => {
    const file = folder.child(path);
    return file.kind() === "file" ? file.read() : undefined;
  };

/** Nothing is written to disk, so an entry's name leads nowhere. */
function inZip(file: ModelFile): Contents {
  const all = [...unzip(file.read(), refusing(`load ${file.path}`))];
  const entries = new Map(all.map(([name, bytes]) => [name.replaceAll("\\", "/"), bytes]));
  // One who zips the folder again gets its name before each entry's.
  const configs = [...entries.keys()].filter((name) => /^([^/]+\/)?config\.json$/.test(name));
  const root = entries.has("config.json") ? "" : configs[0]?.slice(0, -"config.json".length);
  if (root === undefined)
    throw cannot(`load ${file.path}`, "it is a zip archive with no config.json of Keras. Unpack it first");
  return (path) => entries.get(root + path);
}
