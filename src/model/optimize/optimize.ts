/** The functions of `tf.optimize`. */
export { freeze } from "./freeze.ts";
export { foldConstants, grappler } from "./grappler.ts";
export { foldBatchNorms, prepareQuantizedTraining, quantizeWeights } from "./rewrites.ts";
export { strip } from "./strip.ts";
