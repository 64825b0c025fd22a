/** From whatever names a checkpoint to its prefix. */
import { basename, dirname, join } from "node:path";
import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import { didYouMean } from "../../../meta/suggest.ts";
import { readPart } from "../sniff.ts";
import { indexFile, isFile, namesIn, SHARD_SUFFIX, statIfAny } from "./files.ts";
import { readCheckpointState, stateFile } from "./state.ts";
import { endsLikeTable } from "./table.ts";

const FOLDER_FILES = ["checkpoint", "saved_model.pb", "saved_model.pbtxt"];

/** The prefix of the checkpoint that a prefix, a folder, a SavedModel or one of their files stands for. */
export function locateCheckpoint(path: string): string {
  if (isFile(indexFile(path))) return path;
  const stats = statIfAny(path);
  if (stats?.isDirectory()) return inFolder(path);
  const prefix = path.replace(SHARD_SUFFIX.test(path) ? SHARD_SUFFIX : /\.(index|meta)$/, "");
  if (isFile(indexFile(prefix))) return prefix;
  if (!stats || prefix !== path) throw missing(path, `${indexFile(prefix)} does not exist`, dirname(path));
  if (FOLDER_FILES.includes(basename(path))) return inFolder(dirname(path));
  const isTable = stats.size >= 8 && endsLikeTable(readPart(path, { start: stats.size - 8, length: 8 }));
  throw invalid(
    isTable
      ? `Cannot read ${path}: it is a V1 checkpoint, or an index whose name has lost its ".index"`
      : `Cannot read ${path}: it is not a checkpoint. Give a prefix, a folder, an .index file or a SavedModel`,
  );
}

function inFolder(folder: string): string {
  const variables = join(folder, "variables", "variables");
  const isModel = isFile(join(folder, "saved_model.pb")) || isFile(join(folder, "saved_model.pbtxt"));
  if (isModel && isFile(indexFile(variables))) return variables;
  const latest = readCheckpointState(folder)?.latest;
  if (latest !== undefined) {
    if (isFile(indexFile(latest))) return latest;
    // To load an older one in its place would go unnoticed.
    throw missing(folder, `${indexFile(latest)}, which ${stateFile(folder)} names, does not exist`, folder);
  }
  const newest = prefixesIn(folder).at(-1);
  if (newest !== undefined) return join(folder, newest);
  if (isFile(indexFile(variables))) return variables;
  throw missing(folder, isModel ? `${indexFile(variables)} does not exist` : "it has no .index file", folder);
}

/** From oldest to newest. Where the times are equal, as after unpacking, "ckpt-10" follows "ckpt-9". */
function prefixesIn(folder: string): string[] {
  return namesIn(folder)
    .filter((name) => name.endsWith(".index") && !name.startsWith("._") && isFile(join(folder, name)))
    .map((name) => ({
      name: name.slice(0, -".index".length),
      time: statIfAny(join(folder, name))?.mtimeMs ?? 0,
    }))
    .sort((a, b) => a.time - b.time || a.name.localeCompare(b.name, "en", { numeric: true }))
    .map(({ name }) => name);
}

function missing(path: string, fault: string, folder: string): TensorFlowError {
  const others = statIfAny(folder)?.isDirectory() ? prefixesIn(folder) : [];
  const listed = others.slice(-5).map((name) => JSON.stringify(name));
  const advice =
    didYouMean(basename(path), others) || (others.length ? ` The folder has ${listed.join(", ")}` : "");
  return new TensorFlowError(
    "NOT_FOUND",
    `Cannot read the checkpoint ${path}: ${fault}${advice && `.${advice}`}`,
  );
}
