/** The functions of `tf.optimize`. */
export { freeze } from "./freeze.ts";
