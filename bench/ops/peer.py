import tensorflow as tf
from serve import serve

x = tf.constant([1.0, 2.0, 3.0, 4.0])

serve({"add": lambda: lambda: tf.raw_ops.AddV2(x=x, y=x)})
