/** The two formats that are layers, and not graphs. */
import { exportedGraph } from "../../export/graph_copy.ts";
import { describeOps } from "../../inspect.ts";
import { Model } from "../../model.ts";
import type { ModelFile } from "../../model_file.ts";
import type { ModelFormat } from "../format.ts";
import { findModelJson } from "../tfjs/model_json.ts";
import { findKeras } from "./files/open.ts";
import { KERAS_OPTIONS, type KerasModelOptions, loadLayers } from "./load.ts";
import { KerasRunner } from "./runner.ts";

type Format = ModelFormat<KerasModelOptions>;

function load(file: ModelFile, options: KerasModelOptions): Model {
  const { layers, signature } = loadLayers(file, options);
  return new Model({ signatures: [signature], runner: new KerasRunner(layers) });
}

/** The graph is what the layers trace, so these load the model. */
const ofLayers = (kind: Format["kind"], description: string, find: Format["find"]): Format => ({
  ...{ kind, description, find, load },
  options: KERAS_OPTIONS,

  graph(file, options) {
    using model = load(file, options);
    return exportedGraph(model);
  },

  inspect(file, options) {
    using model = load(file, options);
    return {
      kind,
      path: file.path,
      tensorflowVersion: null,
      tagSets: [],
      tags: [],
      signatures: model.signatures,
      variables: model.variables.map(({ name, dtype, shape, trainable }) => ({
        name,
        dtype,
        shape,
        trainable,
      })),
      assets: [],
      ...describeOps(exportedGraph(model).outline),
    };
  },
});

export const keras: Format = ofLayers("keras", "a Keras model", findKeras);

export const tfjsLayers: Format = ofLayers("tfjs_layers", "a TensorFlow.js layers model", (named) =>
  findModelJson(named, "layers"),
);
