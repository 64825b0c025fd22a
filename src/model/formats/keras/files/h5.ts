/** An `.h5` file: a whole model, or its weights in either of two layouts. */
import { cannot } from "../../../../../ffi/error.ts";
import { show } from "../../../../../meta/show.ts";
import type { ModelFile } from "../../../model_file.ts";
import { damaged } from "../../../read_message.ts";
import { dialectOf } from "../config/spec.ts";
import { modelIn, readJson } from "./configuration.ts";
import { Hdf5File } from "./hdf5.ts";
import type { SavedKeras, SavedWeights } from "./saved.ts";

export function readH5(file: ModelFile): SavedKeras {
  const h5 = new Hdf5File(file.path, file.read());
  const config = h5.strings("", "model_config")?.join("");
  if (config === undefined) {
    const reason = `it is an HDF5 file with no Keras model in it. If it holds weights alone, give the model's configuration too: tf.loadKerasModel("model.json", { weights: ${show(file.name)} })`;
    throw cannot(`load ${file.path}`, reason);
  }
  const version = h5.strings("", "keras_version")?.[0];
  if (version?.startsWith("1."))
    throw cannot(`load ${file.path}`, `Keras ${version} wrote it. Load it in Keras 2, and save it again`);
  return {
    dialect: dialectIn(h5),
    model: modelIn(file.path, readJson(file.path, config)),
    weights: () => weightsIn(h5),
  };
}

const dialectIn = (h5: Hdf5File) => dialectOf(h5.strings("", "keras_version")?.[0] ?? 2);

export function weightsIn(h5: Hdf5File): SavedWeights {
  const { path: file, arrays } = h5;
  const root = ["model_weights", ""].find((group) => h5.strings(group, "layer_names"));
  if (root === undefined) return { file, filing: "class", arrays };
  // Theano flips a convolution's kernel.
  if (
    h5.strings(root, "backend")?.[0] === "theano" &&
    [...arrays.values()].some(({ shape }) => shape.length > 2)
  )
    throw cannot(
      `load ${file}`,
      "its kernels are those of the backend theano. Load it in Keras 2, and save it again",
    );
  const lists = h5.strings(root, "layer_names")!.map((layer) => {
    const group = root ? `${root}/${layer}` : layer;
    const weights = (h5.strings(group, "weight_names") ?? []).map((name) => {
      const stored = arrays.get(`${group}/${name}`);
      if (!stored) throw damaged(file, `the weight ${show(name)} of ${show(layer)} is missing`);
      return { ...stored, name };
    });
    return [layer, weights] as const;
  });
  return { file, filing: "layer", lists: new Map(lists), dialect: dialectIn(h5) };
}
