/** The rewrites of `transforms/`, from any form of graph to a Graph. */
import type { Graph } from "../../graph/graph.ts";
import { toGraph } from "./edit.ts";
import { type GraphLike, readGraphLike } from "./source.ts";
import * as transforms from "./transforms/mod.ts";

/** Folds each batch norm of a frozen graph into the weights of the layer before it. */
export function foldBatchNorms(source: GraphLike, options?: transforms.FoldBatchNormsOptions): Graph {
  return toGraph(transforms.foldBatchNorms(readGraphLike(source), options));
}

/** Stores a frozen graph's large float32 constants in 8 bits. Do it last: folding constants undoes it. */
export function quantizeWeights(source: GraphLike, options?: transforms.QuantizeWeightsOptions): Graph {
  return toGraph(transforms.quantizeWeights(readGraphLike(source), options));
}

/** Rounds the inputs of convolutions and matrix products, so that training adapts to quantization. */
export function prepareQuantizedTraining(
  source: GraphLike,
  options?: transforms.QuantizedTrainingOptions,
): Graph {
  return toGraph(transforms.prepareQuantizedTraining(readGraphLike(source), options));
}
