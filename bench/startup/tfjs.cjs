const tf = require("../harness/load_tfjs.cjs");

const x = tf.tensor([1, 2, 3, 4]);
tf.add(x, x).dataSync();
console.log("done");
