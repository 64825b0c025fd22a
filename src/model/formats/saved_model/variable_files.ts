/** The checkpoint beside a `saved_model.pb`, whose faults TensorFlow ignores or does not place. */
import { cannot, restate, TensorFlowError } from "../../../../ffi/error.ts";
import { endsLikeTable } from "../../../io/checkpoint/table.ts";
import { sniff } from "../../../io/sniff.ts";
import { variableNodes } from "../../graph_outline.ts";
import { headOf, type ModelFile } from "../../model_file.ts";
import { damaged } from "../../read_message.ts";
import { refuseForeign } from "../foreign.ts";
import type { MetaGraph } from "./meta_graph.ts";

const SHARD = /^variables\.data-\d{5}-of-(\d{5})$/;

const variablesFolder = ({ folder }: MetaGraph) => folder.child("variables");
const indexFile = (metaGraph: MetaGraph) => variablesFolder(metaGraph).child("variables.index");

/** The checkpoint's prefix and its data files, as TensorFlow can read them. */
export function checkpointOf(metaGraph: MetaGraph): { prefix: string; shards: string[] } {
  const shards = variablesFolder(metaGraph)
    .list()
    .filter(({ name }) => SHARD.test(name));
  return {
    prefix: indexFile(metaGraph).nativePath().slice(0, -".index".length),
    shards: shards.map((shard) => shard.nativePath()),
  };
}

/** Throws for a file that is missing or is plainly cut short. Gives the checkpoint's bytes, if there is one. */
export function checkVariableFiles(metaGraph: MetaGraph): number | undefined {
  const index = indexFile(metaGraph);
  const isNeeded = metaGraph.saver && variableNodes(metaGraph.graph).length > 0;
  if (!isNeeded && !index.kind()) return undefined;
  requireFile(index, metaGraph);
  if (!endsLikeTable(index.read({ start: Math.max(0, index.size() - 8), length: 8 }))) {
    refusePointer(index);
    throw damaged(index.path, "the file is truncated or damaged");
  }
  const shards = expectedShards(metaGraph);
  for (const shard of shards) requireFile(shard, metaGraph);
  return shards.reduce((bytes, shard) => bytes + shard.size(), 0);
}

export function requireFile(file: ModelFile, { folder }: MetaGraph): void {
  if (file.kind()) return;
  const reason = `${file.path} is missing. Copy the model's whole folder`;
  throw cannot(`load ${folder.path}`, reason, { code: "NOT_FOUND" });
}

function refusePointer(file: ModelFile): void {
  if (sniff(headOf(file)) === "lfs_pointer") refuseForeign(file.path, "lfs_pointer");
}

/** The data files that there should be, going by the names of those that there are. */
function expectedShards(metaGraph: MetaGraph): ModelFile[] {
  const folder = variablesFolder(metaGraph);
  const counts = new Set(folder.list().flatMap(({ name }) => SHARD.exec(name)?.[1] ?? []));
  // Only the index tells which are left from an earlier save.
  if (counts.size > 1) return [];
  const [count = "00001"] = counts;
  return shardNames(Number(count)).map((name) => folder.child(name));
}

export function shardNames(count: number): string[] {
  const padded = (number: number) => String(number).padStart(5, "0");
  return Array.from({ length: count }, (_, shard) => `variables.data-${padded(shard)}-of-${padded(count)}`);
}

/** The error for a restore that TensorFlow gave up, naming the files that it was reading. */
export function restoreFailure(metaGraph: MetaGraph, error: unknown): unknown {
  const isOfFiles =
    error instanceof TensorFlowError && ["OUT_OF_RANGE", "DATA_LOSS", "NOT_FOUND"].includes(error.code);
  if (!isOfFiles) return restate(error, `load ${metaGraph.file}`);
  const shards = expectedShards(metaGraph);
  shards.forEach(refusePointer);
  const suspects = [...shards, ...(error.code === "OUT_OF_RANGE" ? [] : [indexFile(metaGraph)])];
  const names = suspects.map(({ path }) => path).join(" or ") || "a variables file";
  return damaged(metaGraph.folder.path, `${names} is truncated or damaged (${error.reason})`, error);
}
