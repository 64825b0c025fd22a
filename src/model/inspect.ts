/** What a model holds, as plain data. */
import type { VariableInfo } from "./formats/saved_model/saved_variables.ts";
import type { GraphOutline } from "./graph_outline.ts";
import { missingOps } from "./required_ops.ts";
import type { Signature } from "./signature.ts";

/** A model, described. */
export interface ModelInfo {
  readonly kind: "saved_model" | "graph_def" | "tfjs_graph" | "tfjs_layers" | "keras";
  /** The absolute path of the SavedModel's folder, or of any other model's main file. */
  readonly path: string;
  /** The version that wrote it, where the file says. */
  readonly tensorflowVersion: string | null;
  /** The tags of each of its MetaGraphs. */
  readonly tagSets: string[][];
  /** The tags of the MetaGraph that the other fields describe. */
  readonly tags: string[];
  readonly signatures: Record<string, Signature>;
  /** Each weight once. */
  readonly variables: VariableInfo[];
  /** File names in the `assets` folder. */
  readonly assets: string[];
  /** How many nodes run each op, in the graph and its functions. */
  readonly ops: Record<string, number>;
  /** The ops that the library lacks. The model loads once `loadOpLibrary` has supplied them. */
  readonly missingOps: string[];
}

/** The options of `inspectModel`. */
export interface InspectOptions {
  /** The MetaGraph to describe. By default the one tagged `serve`, or else the first. */
  tags?: string | readonly string[];
}

export function describeOps(graph: GraphOutline): Pick<ModelInfo, "ops" | "missingOps"> {
  const counts = [...graph.ops].sort(([a], [b]) => (a < b ? -1 : 1));
  return { ops: Object.fromEntries(counts), missingOps: missingOps(graph) };
}
