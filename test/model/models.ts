// Models for tests: copies of the fixtures, and small ones in protobuf's text format.
import { chmodSync, cpSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SHARED } from "../support/shared.ts";

export const fixture = (...path) => join(SHARED, "fixtures/models", ...path);

/** A copy of a fixture that a test may damage. */
export function copyFixture(name, to) {
  cpSync(fixture(name), to, { recursive: true });
  for (const path of ["", ...readdirSync(to, { recursive: true })]) chmodSync(join(to, path), 0o755);
  return to;
}

export const shape = (sizes) => sizes.map((size) => `dim { size: ${size} }`).join(" ");
export const type = (key, dtype = "DT_FLOAT") => `attr { key: "${key}" value { type: ${dtype} } }`;
export const node = (name, op, inputs = [], attrs = type("T")) =>
  `node { name: "${name}" op: "${op}" ${inputs.map((input) => `input: "${input}"`).join(" ")} ${attrs} }`;
export const placeholder = (name, dtype = "DT_FLOAT") => node(name, "Placeholder", [], type("dtype", dtype));
export const scalar = (value) => `dtype: DT_FLOAT tensor_shape {} float_val: ${value}`;
export const constant = (name, value) =>
  node(name, "Const", [], `${type("dtype")} attr { key: "value" value { tensor { ${scalar(value)} } } }`);
export const entry = (field, key, value) => `${field} { key: "${key}" value { ${value} } }`;
export const dense = (tensor, sizes, dtype = "DT_FLOAT") =>
  `name: "${tensor}" dtype: ${dtype} tensor_shape { ${sizes ? shape(sizes) : "unknown_rank: true"} }`;

/** Writes a `saved_model.pbtxt` with one signature, and gives its folder. */
export function writeModel(folder, { nodes, signature, tagSets = [["serve"]] }) {
  const metaGraph = (tags) => `meta_graphs {
    meta_info_def { ${tags.map((tag) => `tags: "${tag}"`).join(" ")} }
    graph_def { ${nodes.join("\n")} versions { producer: 1000 } }
    ${entry("signature_def", "serving_default", signature.join("\n"))}
  }`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "saved_model.pbtxt"), tagSets.map(metaGraph).join("\n"));
  return folder;
}

/** y = factor * x, where x has these sizes. */
export const scaling = (factor, sizes = [-1]) => ({
  nodes: [placeholder("in"), constant("factor", factor), node("out", "Mul", ["in", "factor"])],
  signature: [entry("inputs", "x", dense("in:0", sizes)), entry("outputs", "y", dense("out:0", sizes))],
});
