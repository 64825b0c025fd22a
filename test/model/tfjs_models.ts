// Small TensorFlow.js graph models, as converters write them.
import { Buffer } from "node:buffer";

export const FLOAT = { type: "DT_FLOAT" };
export const text = (value) => ({ s: btoa(value) });
export const ints = (...values) => ({ list: { i: values.map(String) } });
export const fusing = (...ops) => ({ list: { s: ops.map((op) => btoa(op)) } });
export const node = (name, op, input = [], attr = { T: FLOAT }) => ({ name, op, input, attr });
export const placeholder = (name, type = "DT_FLOAT") =>
  node(name, "Placeholder", [], { dtype: { type }, shape: { shape: { unknownRank: true } } });
export const constant = (name, dtype = "DT_FLOAT") =>
  node(name, "Const", [], { dtype: { type: dtype }, value: { tensor: { dtype } } });

export const weight = (name, data, fields = {}) => ({
  name,
  dtype: "float32",
  shape: [data.length],
  data,
  ...fields,
});
export const floats = (name, values, shape = [values.length]) =>
  weight(name, Float32Array.from(values), { shape });
export const strings = (name, values) => {
  const parts = values.flatMap((value) => [
    Buffer.from(Uint32Array.of(Buffer.byteLength(value)).buffer),
    Buffer.from(value),
  ]);
  return weight(name, Uint8Array.from(Buffer.concat(parts)), { dtype: "string", shape: [values.length] });
};

/** A model's files by name. The first shard ends within a weight. */
export function filesOf(nodes, weights, { paths = ["a.bin", "b.bin"], ...fields } = {}) {
  const bytes = Buffer.concat(weights.map(({ data }) => new Uint8Array(data.buffer)));
  const weightsManifest = [{ paths, weights: weights.map(({ data: _, ...spec }) => spec) }];
  const json = { modelTopology: { node: nodes }, weightsManifest, ...fields };
  return {
    "model.json": Buffer.from(JSON.stringify(json)),
    "a.bin": bytes.subarray(0, 3),
    "b.bin": bytes.subarray(3),
  };
}

/** y = x * [2, 3]. */
export const doubling = (fields) =>
  filesOf([placeholder("x"), constant("w"), node("y", "Mul", ["x", "w"])], [floats("w", [2, 3])], fields);
