// tfjs-node calls two functions that newer runtimes have dropped from node:util.
const util = require("node:util");
util.isNullOrUndefined ??= (value) => value === null || value === undefined;
util.isArray ??= Array.isArray;

const tf = require(process.env.TFJS_NODE);
if (tf.getBackend() !== "tensorflow") throw new Error("tfjs-node fell back to its JS kernels");
module.exports = tf;
