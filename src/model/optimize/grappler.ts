/** Grappler, TensorFlow's graph optimizer. */

import { invalid } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { didYouMean } from "../../../meta/suggest.ts";
import { checkOptions } from "../../base/options.ts";
import type { Graph } from "../../graph/graph.ts";
import { producerOf } from "../../graphdef/tensor_names.ts";
import type { NamedTensor } from "../signature.ts";
import { rewrittenBySession } from "./dry_run.ts";
import { type GraphLike, readWithSignature, toGraph } from "./graph_like.ts";
import { keepingInputs } from "./ports.ts";

const PASSES = [
  "pruning",
  "function",
  "constfold",
  "shape",
  "common_subgraph_elimination",
  "arithmetic",
  "loop",
  "dependency",
  "debug_stripper",
  "remap",
] as const;

/** One of Grappler's optimizers. */
export type GrapplerPass = (typeof PASSES)[number];

/** The options of `grappler`. */
export interface GrapplerOptions {
  /** The tensors that keep their names and values. By default, those that nothing uses. */
  outputs?: readonly string[];
  /** In order. By default all but `debug_stripper`, which removes assertions, and `remap`, which is not portable. */
  passes?: readonly GrapplerPass[];
}

const ATTEMPT = "run Grappler";

/** TensorFlow would ignore a name that it does not know. */
export function checkPasses(passes: unknown): readonly GrapplerPass[] {
  if (!Array.isArray(passes) || passes.length === 0)
    throw invalid(`Cannot ${ATTEMPT}: passes must be an array of one or more names, not ${show(passes)}`);
  for (const pass of passes) {
    if (PASSES.includes(pass)) continue;
    const guess = didYouMean(String(pass), PASSES);
    throw invalid(
      `Cannot ${ATTEMPT}: it has no pass ${show(pass)}.${guess} The passes are ${PASSES.join(", ")}`,
    );
  }
  return passes;
}

/**
 * Gives the graph that Grappler makes for the CPU. It needs no inputs, and runs no stateful op.
 *
 * @example
 * ```ts
 * using graph = new tf.Graph();
 * graph.build(() => tf.placeholder("float32", { name: "x" }).neg().neg().exp());
 * using optimized = tf.optimize.grappler(graph, { passes: ["arithmetic"] });
 * ```
 */
export function grappler(source: GraphLike, options: GrapplerOptions = {}): Graph {
  checkOptions(ATTEMPT, options, ["outputs", "passes"]);
  const optimizers = checkPasses(options.passes ?? PASSES.slice(0, PASSES.indexOf("debug_stripper")));
  const { graph, signature } = readWithSignature(source, { outputs: options.outputs }, ATTEMPT);
  const made = rewrittenBySession(graph, signature, {
    optimizers,
    min_graph_nodes: -1,
    disable_tfg_optimizer: true,
  });
  const nodesOf = (ports: readonly NamedTensor[]) => ports.map(({ tensor }) => producerOf(tensor));
  const names = { inputs: nodesOf(signature.inputs), outputs: nodesOf(signature.outputs) };
  return toGraph({ ...made, node: keepingInputs(made.node, names) });
}

/** Replaces what follows from constants and static shapes by its value. */
export function foldConstants(source: GraphLike, options: Pick<GrapplerOptions, "outputs"> = {}): Graph {
  checkOptions("fold constants", options, ["outputs"]);
  return grappler(source, { ...options, passes: ["constfold"] });
}
