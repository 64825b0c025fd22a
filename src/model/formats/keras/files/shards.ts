/** Weights that Keras 3 saved in several files, which a `.weights.json` lists. */
import type { ModelFile } from "../../../model_file.ts";
import { damaged } from "../../../read_message.ts";
import { isFields } from "../config/values.ts";
import { readJson } from "./configuration.ts";
import { Hdf5File } from "./hdf5.ts";
import type { SavedWeights } from "./saved.ts";
import { checkWeightBytes } from "./stored_weight.ts";

export function readShards(index: ModelFile): SavedWeights {
  const { weight_map } = readJson(index.path, index.read());
  if (!isFields(weight_map)) throw damaged(index.path, "it has no weight_map");
  const shards = [...new Set(Object.values(weight_map).flat())].map((name) =>
    index.parent().child(String(name)),
  );
  checkWeightBytes(
    index.path,
    shards.reduce((sum, shard) => sum + shard.size(), 0),
  );
  const arrays = shards.flatMap((shard) => [...new Hdf5File(shard.path, shard.read()).arrays]);
  return { file: index.path, filing: "class", arrays: new Map(arrays) };
}
