const tf = require(process.env.TFJS_NODE);

const x = tf.tensor([1, 2, 3, 4]);
tf.add(x, x).dataSync();
console.log("done");
