/** Frozen graphs: a GraphDef with its weights as constants. */
import { Buffer } from "node:buffer";
import { cannot, restate } from "../../../../ffi/error.ts";
import { checkOptions, refuseStray } from "../../../base/options.ts";
import { Graph } from "../../../graph/graph.ts";
import type { SessionOptions } from "../../../graph/session/options.ts";
import { sniff } from "../../../io/sniff.ts";
import { loadGraph } from "../../graph/load_graph.ts";
import { type GraphOutline, outlineGraph } from "../../graph_outline.ts";
import { describeOps, type ModelInfo } from "../../inspect.ts";
import type { Model } from "../../model.ts";
import { headOf, type ModelFile, openModelFile } from "../../model_file.ts";
import { blaming, damaged, messageIn } from "../../read_message.ts";
import { publicSignatures } from "../../signature.ts";
import type { ModelFormat } from "../format.ts";
import { findSavedModel } from "../saved_model/locate.ts";
import { graphVariables } from "../saved_model/saved_variables.ts";
import { graphSignature, guessSignature, outputsOf, type TensorNames, tensorsIn } from "./graph_signature.ts";
import { tableInitializers } from "./initializers.ts";

/** The options of `loadGraphModel`. `config` and `maxPending` are as for a `Session`. */
export interface GraphModelOptions extends Pick<SessionOptions, "config" | "maxPending"> {
  /** By default, the placeholders that the outputs depend on. */
  inputs?: TensorNames;
  /** By default, the nodes that nothing else uses. */
  outputs?: TensorNames;
}

/** The tags of a GraphDef's fields: `node`, `library`, `version` and `versions`. */
const FIRST_BYTES = [0x0a, 0x12, 0x18, 0x22];
const TEXT_FIELD = /^(\xef\xbb\xbf)?\s*(node|library|versions)\s*[:{<]/m;

export const frozenGraph: ModelFormat<GraphModelOptions> = {
  kind: "graph_def",
  description: "a frozen graph",
  options: ["inputs", "outputs", "config", "maxPending"],

  find(named) {
    if (named.kind() !== "file") return undefined;
    const head = headOf(named);
    const format = sniff(head);
    const isGraph =
      format === "text"
        ? TEXT_FIELD.test(Buffer.from(head).toString("latin1"))
        : format === "binary" && FIRST_BYTES.includes(head[0]!);
    // What has a graph's name and none of its marks is a damaged one.
    return isGraph || format === "empty" || /\.pb(txt)?$/i.test(named.name) ? named : undefined;
  },

  load(file, options) {
    const outline = outlineOf(file);
    const initializers = tableInitializers(outline, outputsOf(outline, options.outputs));
    return loadGraph(
      { file: file.path, outline, initializers },
      {
        options,
        fed: tensorsIn("inputs", options.inputs ?? []),
        signatures: (graph) => [graphSignature({ graph, outline }, options)],
      },
    );
  },

  graph: (file) => ({ outline: outlineOf(file) }),

  inspect(file) {
    const outline = outlineOf(file);
    const ops = describeOps(outline);
    using graph = ops.missingOps.length === 0 ? importGraph(file, outline) : undefined;
    return {
      kind: "graph_def",
      path: file.path,
      tensorflowVersion: null,
      tagSets: [],
      tags: [],
      signatures: publicSignatures([graph ? graphSignature({ graph, outline }) : guessSignature(outline)]),
      variables: graphVariables(outline),
      assets: [],
      ...ops,
    };
  },
};

/** `loadModel`, for a frozen graph only, binary or text. It has the one signature `serving_default`. */
export function loadGraphModel(path: string | URL, options: GraphModelOptions = {}): Model {
  checkOptions("load a graph", options, frozenGraph.options);
  return frozenGraph.load(openModelFile(path), options);
}

/** `inspectModel`, for a frozen graph only. Its likely inputs and outputs are the signature `serving_default`. */
export function inspectGraphModel(path: string | URL, ...stray: []): ModelInfo {
  refuseStray("inspect a graph", [path], stray);
  return frozenGraph.inspect(openModelFile(path), {});
}

export function readGraph(path: string | URL): { file: string; outline: GraphOutline } {
  const file = openModelFile(path);
  return { file: file.path, outline: outlineOf(file) };
}

function outlineOf(file: ModelFile): GraphOutline {
  try {
    const bytes = messageIn(file, "GraphDef");
    const outline = blaming(file.path, () => outlineGraph(bytes));
    if (outline.nodes.length > 0 && outline.nodes.every(({ op }) => op)) return outline;
    throw damaged(file.path, "it holds no graph");
  } catch (cause) {
    if (file.kind() !== "folder" && !findSavedModel(file)) throw cause;
    throw cannot(`load ${file.path}`, "it is not a frozen graph. For a SavedModel, use tf.loadSavedModel");
  }
}

function importGraph(file: ModelFile, { bytes }: GraphOutline): Graph {
  try {
    return Graph.from(bytes);
  } catch (cause) {
    throw restate(cause, `load ${file.path}`);
  }
}
