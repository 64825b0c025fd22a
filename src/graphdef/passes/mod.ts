/** Rewrites of a decoded GraphDef. Each returns a new graph, and leaves its argument as it was. */
export { type FoldBatchNormsOptions, foldBatchNorms } from "./fold_batch_norms.ts";
export { type QuantizeWeightsOptions, quantizeWeights } from "./quantize_weights.ts";
export { prepareQuantizedTraining, type QuantizedTrainingOptions } from "./quantized_training.ts";
