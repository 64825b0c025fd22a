import * as tf from "tensorflow-ffi";

const x = tf.tensor([1, 2, 3, 4]);
tf.ops.AddV2(x, x).data();
console.log("done");
