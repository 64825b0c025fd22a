/** TensorFlow.js graph models: a GraphDef as JSON, with its constants in other files. */
import { restate } from "../../../../ffi/error.ts";
import type { Graph } from "../../../graph/graph.ts";
import { producerOf } from "../../../graphdef/tensor_names.ts";
import { importGraph, loadGraph, type ModelGraph } from "../../graph/load_graph.ts";
import { describeOps } from "../../inspect.ts";
import type { ModelFile } from "../../model_file.ts";
import { type ModelSignature, publicSignatures } from "../../signature.ts";
import type { ModelFormat } from "../format.ts";
import { entriesOf, graphSignature, guessSignature, type TensorNames } from "../frozen/graph_signature.ts";
import type { GraphModelOptions } from "../frozen/load.ts";
import { graphOf } from "./graph_def.ts";
import { findModelJson, readModelJson } from "./model_json.ts";
import { listedPorts, type Port } from "./ports.ts";

export const tfjsGraph: ModelFormat<GraphModelOptions> = {
  kind: "tfjs_graph",
  description: "a TensorFlow.js graph model",
  options: ["inputs", "outputs", "config", "maxPending"],
  find: (named) => findModelJson(named, "graph"),

  load(file, options) {
    const { source, fed, signatures } = open(file, options);
    return loadGraph(source, { options, fed, signatures });
  },

  graph(file) {
    const { outline, signatures } = describe(file);
    return { outline, signatures };
  },

  inspect(file) {
    const { ops, signatures } = describe(file);
    return {
      kind: "tfjs_graph",
      path: file.path,
      tensorflowVersion: null,
      tagSets: [],
      tags: [],
      signatures: publicSignatures(signatures),
      variables: [],
      assets: [],
      ...ops,
    };
  },
};

function describe(file: ModelFile) {
  const { source, signatures } = open(file, {});
  const { outline } = source;
  const ops = describeOps(outline);
  using graph = ops.missingOps.length === 0 ? importGraph(source, {}) : undefined;
  return { outline, ops, signatures: graph ? signatures(graph) : [guessSignature(outline)] };
}

function open(
  file: ModelFile,
  options: GraphModelOptions,
): { source: ModelGraph; fed: string[]; signatures(graph: Graph): ModelSignature[] } {
  const model = readModelJson(file);
  const source = graphOf(model);
  const { outline } = source;
  const ops = new Map(outline.nodes.map(({ name, op }) => [name, op]));
  // A signature may list inputs that the converter has since folded into constants, or removed.
  const isInput = ({ tensor }: Port) => (ops.get(producerOf(tensor)) ?? "Const") !== "Const";
  const listed = {
    inputs: listedPorts(model.json, "inputs").filter(isInput),
    outputs: listedPorts(model.json, "outputs"),
  };
  const inputs = chosen("inputs", listed.inputs, options.inputs);
  const outputs = chosen("outputs", listed.outputs, options.outputs);
  return {
    source,
    fed: Object.values(inputs ?? {}),
    signatures(graph) {
      try {
        const signature = graphSignature({ graph, outline }, { inputs, outputs });
        if (options.inputs || !inputs) return [signature];
        // It may also omit a placeholder.
        const fed = new Set(signature.inputs.map(({ tensor }) => tensor));
        const isCut = [...fed].some((tensor) => !ops.get(producerOf(tensor))!.startsWith("Placeholder"));
        const placeholders = isCut ? [] : graphSignature({ graph, outline }, { outputs }).inputs;
        const omitted = placeholders.filter(({ tensor }) => !fed.has(tensor));
        return [{ ...signature, inputs: [...signature.inputs, ...omitted] }];
      } catch (cause) {
        throw restate(cause, `load ${file.path}`);
      }
    },
  };
}

/** The caller's choice, in which the signature's keys stand for their tensors, or else all that it lists. */
function chosen(
  side: string,
  listed: readonly Port[],
  asked: TensorNames | undefined,
): Record<string, string> | undefined {
  const tensors = new Map(listed.map(({ name, tensor }) => [name, tensor]));
  if (asked === undefined) return tensors.size > 0 ? Object.fromEntries(tensors) : undefined;
  return Object.fromEntries(
    entriesOf(side, asked).map(([name, given]) => [name, tensors.get(given) ?? given]),
  );
}
