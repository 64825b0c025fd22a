/** A TensorFlow.js layers model. */
import type { ModelFile } from "../../../model_file.ts";
import { readModelJson } from "../../tfjs/model_json.ts";
import { readWeights } from "../../tfjs/weights.ts";
import { dialectOf } from "../config/spec.ts";
import { revive } from "../config/values.ts";
import { modelIn } from "./configuration.ts";
import type { SavedKeras } from "./saved.ts";

export function readTfjs(file: ModelFile): SavedKeras {
  const saved = readModelJson(file);
  const { topology } = saved;
  const list = () =>
    Array.from(readWeights(saved), ([name, data]) => ({ name, shape: data.shape, read: () => data }));
  return {
    dialect: dialectOf(topology.keras_version ?? "tfjs"),
    model: modelIn(file.path, revive(topology.model_config ?? topology)),
    weights: () => ({ file: file.path, filing: "name", list: list() }),
  };
}
