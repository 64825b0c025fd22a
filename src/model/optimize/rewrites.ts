/** The rewrites of `graphdef/passes`, from any form of graph to a Graph. */

import type { Graph } from "../../graph/graph.ts";
import * as passes from "../../graphdef/passes/mod.ts";
import { type GraphLike, readGraphLike, toGraph } from "./graph_like.ts";

/** Folds each batch norm of a frozen graph into the weights of the layer before it. */
export function foldBatchNorms(source: GraphLike, options?: passes.FoldBatchNormsOptions): Graph {
  return toGraph(passes.foldBatchNorms(readGraphLike(source), options));
}

/** Stores a frozen graph's large float32 constants in 8 bits. Do it last: folding constants undoes it. */
export function quantizeWeights(source: GraphLike, options?: passes.QuantizeWeightsOptions): Graph {
  return toGraph(passes.quantizeWeights(readGraphLike(source), options));
}

/** Rounds the inputs of convolutions and matrix products, so that training adapts to quantization. */
export function prepareQuantizedTraining(
  source: GraphLike,
  options?: passes.QuantizedTrainingOptions,
): Graph {
  return toGraph(passes.prepareQuantizedTraining(readGraphLike(source), options));
}
