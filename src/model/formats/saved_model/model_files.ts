/** The variables and assets beside a `saved_model.pb`, whose faults TensorFlow ignores or does not place. */
import { Buffer } from "node:buffer";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type ErrorCode, TensorFlowError } from "../../../../ffi/error.ts";
import { readPart, sniffFile } from "../../../io/sniff.ts";
import { refuseForeign } from "../../foreign_formats.ts";
import { variableNodes } from "../../graph_outline.ts";
import { listFolder, statOf } from "../../locate.ts";
import { damaged } from "../../read_message.ts";
import type { MetaGraph } from "./meta_graph.ts";

/** The last bytes of a checkpoint's index. */
const INDEX_MARK = Buffer.from("57fb808b247547db", "hex");
const SHARD = /^variables\.data-\d{5}-of-(\d{5})$/;

const indexFile = (folder: string) => join(folder, "variables", "variables.index");
const assetFiles = ({ folder, assets }: MetaGraph) => assets.map((name) => join(folder, "assets", name));

/** Throws for a file that is missing or is plainly cut short. Gives the bytes that the variables take. */
export function checkFiles(metaGraph: MetaGraph): number {
  const { folder, graph, hasSaver } = metaGraph;
  for (const asset of assetFiles(metaGraph)) requireFile(asset, folder);
  const index = indexFile(folder);
  // With no index, TensorFlow would load the model and leave its variables uninitialised.
  if (!hasSaver || (variableNodes(graph).length === 0 && !existsSync(index))) return 0;
  requireFile(index, folder);
  const start = Math.max(0, statOf(index).size - INDEX_MARK.length);
  if (!INDEX_MARK.equals(readPart(index, { start, length: INDEX_MARK.length }))) {
    refusePointer(index);
    throw damaged(index, "the file is truncated or damaged");
  }
  const shards = shardFiles(folder);
  for (const shard of shards) requireFile(shard, folder);
  return shards.reduce((bytes, shard) => bytes + statOf(shard).size, 0);
}

function requireFile(file: string, folder: string): void {
  if (existsSync(file)) return;
  throw new TensorFlowError(
    "NOT_FOUND",
    `Cannot load ${folder}: ${file} is missing. Copy the model's whole folder`,
  );
}

function refusePointer(file: string): void {
  if (sniffFile(file) === "lfs_pointer") refuseForeign(file, "lfs_pointer");
}

/** The data files that there should be, going by the names of those that there are. */
function shardFiles(folder: string): string[] {
  const variables = join(folder, "variables");
  const counts = new Set(listFolder(variables).flatMap((name) => SHARD.exec(name)?.[1] ?? []));
  // Only the index tells which are left from an earlier save.
  if (counts.size > 1) return [];
  const [count = "00001"] = counts;
  const name = (shard: number) => `variables.data-${String(shard).padStart(5, "0")}-of-${count}`;
  return Array.from({ length: Number(count) }, (_, shard) => join(variables, name(shard)));
}

/** The error for a load that TensorFlow gave up, naming the files that it was reading. */
export function loadFailure(
  metaGraph: MetaGraph,
  { code, message }: { code: ErrorCode; message: string },
): TensorFlowError {
  const { file, folder } = metaGraph;
  const reason = message.replace(/\s+/g, " ").trim();
  if (/RestoreV2/.test(message) && ["OUT_OF_RANGE", "DATA_LOSS", "NOT_FOUND"].includes(code)) {
    const shards = shardFiles(folder);
    shards.forEach(refusePointer);
    const suspects = [...shards, ...(code === "OUT_OF_RANGE" ? [] : [indexFile(folder)])].join(" or ");
    return damaged(folder, `${suspects || "a variables file"} is truncated or damaged (${reason})`);
  }
  const assets = assetFiles(metaGraph);
  const advice =
    /Initialize.*Table|ReadFile/.test(message) && assets.length ? `. Check ${assets.join(", ")}` : "";
  return new TensorFlowError(code, `Cannot load ${file}: ${reason}${advice}`);
}
