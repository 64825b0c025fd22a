/** The values of a TensorFlow.js model's weights. */
import { Buffer } from "node:buffer";
import { cannot } from "../../../../ffi/error.ts";
import { DTYPES } from "../../../../meta/dtypes.ts";
import type { TensorData } from "../../../../meta/op_def.ts";
import { show } from "../../../../meta/show.ts";
import { sniff } from "../../../io/sniff.ts";
import type { ModelFile } from "../../model_file.ts";
import { damaged } from "../../read_message.ts";
import { refuseForeign } from "../foreign.ts";
import { checkWeightBytes, readManifest, type WeightSpec } from "./manifest.ts";
import type { ModelJson } from "./model_json.ts";

/** Each weight by name, in the manifest's order and with its dtype. Quantised ones are restored. */
export function readWeights(model: ModelJson): Map<string, TensorData> {
  const groups = readManifest(model).map(({ paths, weights }) => ({
    shards: paths.map((path) => shardAt(model.file, path)),
    weights,
  }));
  checkWeightBytes(model.file.path, bytesIn(groups.flatMap(({ shards }) => shards)));
  return new Map(groups.flatMap(({ shards, weights }) => readGroup(model.file, shards, weights)));
}

const bytesIn = (shards: readonly ModelFile[]) => shards.reduce((sum, shard) => sum + shard.size(), 0);

function shardAt(file: ModelFile, path: string): ModelFile {
  const shard = file.parent().child(path);
  if (shard.kind() === "file") return shard;
  const reason = `its weights are in ${shard.path}, which is missing. Copy the model's whole folder`;
  throw cannot(`load ${file.path}`, reason, { code: "NOT_FOUND" });
}

function readGroup(
  file: ModelFile,
  shards: readonly ModelFile[],
  weights: readonly WeightSpec[],
): [string, TensorData][] {
  const parts = shards.map((shard) => shard.read());
  const bytes = parts.length === 1 ? parts[0]! : Buffer.concat(parts);
  const mismatch = (found: string) => {
    for (const [i, part] of parts.entries())
      if (sniff(part) === "lfs_pointer") refuseForeign(shards[i]!.path, "lfs_pointer");
    return damaged(file.path, `${suspects(shards)} ${found}`);
  };
  let offset = 0;
  const entries = weights.map((spec): [string, TensorData] => {
    const { name, dtype, shape, size, stored } = spec;
    const take = (length: number) => {
      offset += length;
      if (offset <= bytes.length) return bytes.subarray(offset - length, offset);
      throw mismatch(`is cut short: ${bytes.length} bytes end within the weight ${show(name)}`);
    };
    // Each string follows its length.
    const takeString = () => take(Buffer.from(take(4)).readUInt32LE());
    if (dtype === "string")
      return [name, { dtype, shape, content: Array.from({ length: size }, takeString) }];
    return [name, { dtype, shape, content: restore(take(size * DTYPES[stored].size), spec) }];
  });
  if (offset === bytes.length) return entries;
  throw mismatch(`does not match it: there are ${bytes.length} bytes, and its weights take ${offset}`);
}

/** Converters give every shard but the last one size, so one that differs is the likely fault. */
function suspects(shards: readonly ModelFile[]): string {
  if (shards.length <= 1) return shards[0]?.path ?? "a group with no files";
  const usual = Math.max(...shards.slice(0, -1).map((shard) => shard.size()));
  const odd = shards.slice(0, -1).find((shard) => shard.size() < usual);
  if (odd || shards.length > 2) return `${(odd ?? shards.at(-1)!).path}, or another of its group,`;
  return `${shards[0]!.path} or ${shards[1]!.path}`;
}

function restore(bytes: Uint8Array, { dtype, stored, range }: WeightSpec): Uint8Array {
  if (dtype === stored) return dtype === "bool" ? bytes.map((byte) => Number(byte !== 0)) : bytes;
  // The copy is aligned.
  const { buffer } = new Uint8Array(bytes);
  const codes = new (stored === "float16" ? Float16Array : stored === "uint8" ? Uint8Array : Uint16Array)(
    buffer,
  );
  const values = new (dtype === "int32" ? Int32Array : Float32Array)(codes.length);
  const { min = 0, scale = 1 } = range ?? {};
  if (!range) values.set(codes);
  else if (dtype === "int32")
    for (let i = 0; i < codes.length; i++) values[i] = Math.round(codes[i]! * scale + min);
  else for (let i = 0; i < codes.length; i++) values[i] = codes[i]! * scale + min;
  return new Uint8Array(values.buffer);
}
