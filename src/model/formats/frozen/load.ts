/** Frozen graphs: a GraphDef with its weights as constants. */
import { invalid, restate } from "../../../../ffi/error.ts";
import { checkOptions } from "../../../base/options.ts";
import { Graph } from "../../../graph/graph.ts";
import type { SessionOptions } from "../../../graph/session/options.ts";
import { Session } from "../../../graph/session/session.ts";
import { type GraphOutline, outlineGraph } from "../../graph_outline.ts";
import { describeOps, type ModelInfo } from "../../inspect.ts";
import { absolutePath, isSavedModelPath } from "../../locate.ts";
import { Model } from "../../model.ts";
import { damaged, readMessage } from "../../read_message.ts";
import { requireOps } from "../../required_ops.ts";
import { SessionRunner } from "../../run/session_runner.ts";
import { publicSignatures } from "../../signature.ts";
import { graphVariables } from "../saved_model/saved_variables.ts";
import { graphSignature, guessSignature, type TensorNames } from "./graph_signature.ts";

/** The options of `loadGraphModel`. `config` and `maxPending` are as for a `Session`. */
export interface GraphModelOptions extends Pick<SessionOptions, "config" | "maxPending"> {
  /** By default, the placeholders that the outputs depend on. */
  inputs?: TensorNames;
  /** By default, the nodes that nothing else uses. */
  outputs?: TensorNames;
}

/**
 * Loads a frozen graph, binary or text, as a model with the one signature `serving_default`.
 *
 * @example
 * ```ts
 * using model = tf.loadGraphModel("frozen.pb", { outputs: ["logits"] });
 * using outputs = model.run({ x: [[1, 2, 3]] });
 * ```
 */
export function loadGraphModel(path: string | URL, options: GraphModelOptions = {}): Model {
  checkOptions("load a graph", options, ["inputs", "outputs", "config", "maxPending"]);
  const { inputs, outputs, ...sessionOptions } = options;
  const { file, outline } = readGraph(path);
  requireOps(outline, file);
  const graph = importGraph(file, outline);
  try {
    const wirings = [graphSignature({ graph, outline }, { inputs, outputs })];
    return new Model({ wirings, runner: new SessionRunner(new Session(graph, sessionOptions)) });
  } catch (error) {
    graph.dispose();
    throw error;
  }
}

/**
 * Describes a frozen graph as `inspectSavedModel` does a SavedModel, with its likely inputs and outputs as
 * the signature `serving_default`.
 *
 * @example
 * ```ts
 * const { inputs, outputs } = tf.inspectGraphModel("frozen.pb").signatures.serving_default!;
 * ```
 */
export function inspectGraphModel(path: string | URL): ModelInfo {
  const { file, outline } = readGraph(path);
  const ops = describeOps(outline);
  using graph = ops.missingOps.length === 0 ? importGraph(file, outline) : undefined;
  return {
    kind: "graph_def",
    path: file,
    tensorflowVersion: null,
    tagSets: [],
    tags: [],
    signatures: publicSignatures([graph ? graphSignature({ graph, outline }) : guessSignature(outline)]),
    variables: graphVariables(outline),
    assets: [],
    ...ops,
  };
}

export function readGraph(path: string | URL): { file: string; outline: GraphOutline } {
  const file = absolutePath(path);
  try {
    const outline = readMessage(file, "GraphDef", outlineGraph);
    if (outline.nodes.length > 0 && outline.nodes.every(({ op }) => op)) return { file, outline };
    throw damaged(file, "it holds no graph");
  } catch (cause) {
    if (!isSavedModelPath(file)) throw cause;
    throw invalid(`Cannot load ${file}: it is not a frozen graph. For a SavedModel, use tf.loadSavedModel`);
  }
}

function importGraph(file: string, { bytes }: GraphOutline): Graph {
  try {
    return Graph.from(bytes);
  } catch (cause) {
    throw restate(cause, `load ${file}`);
  }
}
