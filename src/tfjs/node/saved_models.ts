/** The SavedModels of `tf.node`. */
import type * as js from "@tensorflow/tfjs-core";
import { cannot } from "../../../ffi/error.ts";
import { DTYPES } from "../../../meta/dtypes.ts";
import { enumName } from "../../../meta/protos/mod.ts";
import { show } from "../../../meta/show.ts";
import { loadSavedModel as load } from "../../model/formats/saved_model/load.ts";
import { chooseMetaGraph, readSavedModel } from "../../model/formats/saved_model/meta_graph.ts";
import type { Model } from "../../model/model.ts";
import { DEFAULT_SIGNATURE, type ModelSignature, type NamedTensor } from "../../model/signature.ts";
import { castTo } from "../../ops/cast.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { fromTfjs, isTfjsTensor, toTfjs } from "../exchange.ts";
import { isolated } from "../register.ts";
import { nearestDType } from "../values.ts";

type Tensors = js.Tensor | js.Tensor[] | js.NamedTensorMap;

let loaded = 0;

/** Lists of inputs and outputs are in the order of their keys. */
const sorted = (tensors: readonly NamedTensor[]) => tensors.toSorted((a, b) => (a.name < b.name ? -1 : 1));

function describe({ tensor, dtype, shape }: NamedTensor): js.ModelTensorInfo {
  const tfDtype = enumName("DataType", DTYPES[dtype].code);
  return { name: tensor, dtype: nearestDType(dtype)!, tfDtype, shape: shape ? [...shape] : undefined };
}

const byNode = (tensor: NamedTensor) => ({ ...describe(tensor), name: tensor.tensor.replace(/:0$/, "") });

/** One signature of a SavedModel, for TensorFlow.js's tensors. */
export class TFSavedModel implements js.InferenceModel {
  readonly #model: Model;
  readonly #signature: ModelSignature;

  /** @internal */
  constructor(model: Model, signature: ModelSignature) {
    this.#model = model;
    this.#signature = { ...signature, inputs: sorted(signature.inputs), outputs: sorted(signature.outputs) };
    loaded++;
  }

  get inputs(): js.ModelTensorInfo[] {
    return this.#signature.inputs.map(byNode);
  }

  get outputs(): js.ModelTensorInfo[] {
    return this.#signature.outputs.map(byNode);
  }

  /** The graph's tensor for each output's key. */
  get outputNodeNames(): Record<string, string> {
    return Object.fromEntries(this.#signature.outputs.map(({ name, tensor }) => [name, tensor]));
  }

  /** An object of tensors gives an object, and a list gives a list. One tensor gives the output, or a list of several. */
  predict(inputs: Tensors, _config?: js.ModelPredictConfig): Tensors {
    const { outputs } = this.#signature;
    const results = this.#run(inputs, outputs);
    if (Array.isArray(inputs)) return results;
    if (isTfjsTensor(inputs)) return results.length === 1 ? results[0]! : results;
    return Object.fromEntries(outputs.map(({ name }, i) => [name, results[i]!]));
  }

  /** Some of the outputs, by their keys or their nodes' names. */
  execute(inputs: Tensors, outputs: string | string[]): js.Tensor | js.Tensor[] {
    const known = this.#signature.outputs;
    const wanted = [outputs].flat().map((name) => {
      const found = known.find((each) => [each.name, each.tensor, byNode(each).name].includes(name));
      if (found) return found;
      const keys = known.map((each) => each.name).join(", ");
      throw cannot("run the SavedModel", `it has no output ${show(name)}. Its outputs are ${keys}`);
    });
    const results = this.#run(inputs, wanted);
    return Array.isArray(outputs) ? results : results[0]!;
  }

  #run(given: Tensors, outputs: readonly NamedTensor[]): js.Tensor[] {
    const { name: signature, inputs } = this.#signature;
    const list = isTfjsTensor(given) ? [given] : Array.isArray(given) ? given : undefined;
    if (list && list.length !== inputs.length)
      throw cannot("run the SavedModel", `it takes ${inputs.length} inputs, but was given ${list.length}`);
    const entries = list?.map((x, i) => [inputs[i]!.name, x] as const) ?? Object.entries(given);
    return isolated(() => {
      const feeds = entries.map(([key, x]) => {
        // TensorFlow.js has no int64, uint8 or float64 to give.
        const dtype = inputs.find(({ name }) => name === key)?.dtype;
        const tensor = fromTfjs(x);
        return [key, dtype && nearestDType(dtype) === tensor.dtype ? castTo(tensor, dtype) : tensor];
      });
      const results = this.#model.run(Object.fromEntries(feeds), { signature });
      return outputs.map(({ name }) => toTfjs(results[name] as Tensor));
    });
  }

  dispose(): void {
    if (!this.#model.disposed) loaded--;
    this.#model.dispose();
  }
}

/** Loads one signature of the SavedModel in a folder. */
export async function loadSavedModel(
  path: string,
  tags: string[] = ["serve"],
  signature: string = DEFAULT_SIGNATURE,
): Promise<TFSavedModel> {
  const { signatures } = chooseMetaGraph(readSavedModel(path), tags);
  const found = signatures.find(({ name }) => name === signature);
  if (found) return new TFSavedModel(load(path, { tags }), found);
  const names = signatures.map(({ name }) => name).join(", ") || "none";
  throw cannot(`load ${path}`, `it has no signature ${show(signature)}. It has ${names}`, {
    code: "NOT_FOUND",
  });
}

/** The tags and signatures of each MetaGraph in a SavedModel. */
export async function getMetaGraphsFromSavedModel(path: string): Promise<js.MetaGraph[]> {
  const model = readSavedModel(path);
  const byKey = (tensors: readonly NamedTensor[]) =>
    Object.fromEntries(sorted(tensors).map((tensor) => [tensor.name, describe(tensor)]));
  return model.tagSets.map((tags) => ({
    tags,
    signatureDefs: Object.fromEntries(
      chooseMetaGraph(model, tags).signatures.map(({ name, inputs, outputs }) => [
        name,
        { inputs: byKey(inputs), outputs: byKey(outputs) },
      ]),
    ),
  }));
}

/** How many models `loadSavedModel` has given that are not disposed. */
export function getNumOfSavedModels(): number {
  return loaded;
}
