/** The signatures, variables, assets and ops of a model. */

import { decode } from "../../../meta/protos/mod.ts";
import type { ModelInfo, Signature, SignatureTensor } from "../../../mod.ts";
import { escapeLine } from "../../base/escape.ts";
import { identify } from "../../model/formats/registry.ts";
import { openModelFile } from "../../model/model_file.ts";
import { blaming } from "../../model/read_message.ts";
import { DEFAULT_SIGNATURE, type NamedTensor } from "../../model/signature.ts";
import { UsageError } from "../command.ts";
import { section } from "../describe_op.ts";
import { toDot } from "../dot/mod.ts";
import { chooseSignature, inspectModel, showSpecShape } from "../models.ts";
import type { Inspector } from "./inspector.ts";

const TITLES: Readonly<Record<ModelInfo["kind"], string>> = {
  saved_model: "SavedModel",
  graph_def: "Frozen graph",
  tfjs_graph: "TensorFlow.js graph model",
  tfjs_layers: "TensorFlow.js layers model",
  keras: "Keras model",
};

export const inspect: Inspector = (path, { tags, signature }) => {
  const whole = inspectModel(path, { tags });
  const only = signature !== undefined && { [signature]: chooseSignature(whole.signatures, signature) };
  const info = { ...whole, signatures: only || whole.signatures };
  return { json: () => info, text: () => describe(info), dot: () => draw(path, info) };
};

function describe(info: ModelInfo): string[] {
  const { kind, signatures, variables, assets, missingOps } = info;
  const isFrozen = kind === "graph_def";
  const ops = Object.entries(info.ops).sort(([, a], [, b]) => b - a);
  const count = (shape: SignatureTensor["shape"]) =>
    shape?.reduce<number>((n, size) => n * (size ?? 0), 1) ?? 0;
  const elements = variables.reduce((sum, { shape }) => sum + count(shape), 0);
  const paragraphs = [
    heading(info),
    Object.keys(signatures).length === 0 && "Signatures: none",
    ...Object.entries(signatures).map(([name, signature]) =>
      section(isFrozen ? "Likely inputs and outputs" : `Signature ${escapeLine(name)}`, portRows(signature)),
    ),
    section(
      variables.length > 0 ? `Variables (${variables.length}, with ${elements} elements)` : "Variables",
      variables.map((v) => [v.name, v.dtype, showSpecShape(v.shape), v.trainable ? "trainable" : ""]),
    ),
    kind === "saved_model" &&
      section(
        "Assets",
        assets.map((name) => [name]),
      ),
    section(
      "Ops",
      ops.map(([name, uses]) => [name, `${uses}`]),
    ),
    missingOps.length > 0 &&
      section(
        "Missing ops (load their library with --op-library)",
        missingOps.map((name) => [name]),
      ),
  ];
  return paragraphs.filter((paragraph) => paragraph !== false);
}

function heading({ kind, path, tensorflowVersion, tags, tagSets }: ModelInfo): string {
  const others = tagSets.map((set) => set.join()).filter((set) => set !== tags.join());
  const lines = [
    `${TITLES[kind]} ${path}`,
    tensorflowVersion && `Written by TensorFlow ${tensorflowVersion}`,
    tags.length > 0 && `Tags: ${tags.join()}`,
    others.length > 0 && `Other tag sets, for --tags: ${others.join("  ")}`,
  ];
  return lines.flatMap((line) => (line ? escapeLine(line) : [])).join("\n");
}

function portRows({ inputs, outputs }: Signature): string[][] {
  const rows = (side: string, specs: Signature["inputs"]) =>
    Object.entries(specs).map(([name, { dtype, shape, optional }]) => [
      side,
      name,
      dtype,
      showSpecShape(shape),
      optional ? "optional" : "",
    ]);
  return [...rows("input", inputs), ...rows("output", outputs)];
}

/** A graph that lists no signatures is drawn whole. Of another: the default signature, or else all of them. */
function draw(path: string, { tags, signatures }: ModelInfo): string {
  const { format, file } = identify(openModelFile(path));
  if (!format.graph) throw new UsageError(`--dot draws a model's graph, and ${path} holds none.`);
  const { outline, signatures: saved } = format.graph(file, { tags });
  const graph = blaming(file.path, () => decode("GraphDef", outline.bytes));
  if (!saved) return toDot(graph);
  const names = Object.hasOwn(signatures, DEFAULT_SIGNATURE) ? [DEFAULT_SIGNATURE] : Object.keys(signatures);
  const drawn = saved.filter(({ name }) => names.includes(name));
  const labelled = ({ name, tensor, dtype, shape }: NamedTensor) => ({
    tensor,
    label: [name, `${dtype} ${showSpecShape(shape)}`],
  });
  return toDot(graph, {
    inputs: drawn.flatMap(({ inputs }) => inputs.map(labelled)),
    outputs: drawn.flatMap(({ outputs, targets }) => [
      ...outputs.map(labelled),
      ...targets.map((tensor) => ({ tensor, label: [tensor] })),
    ]),
  });
}
