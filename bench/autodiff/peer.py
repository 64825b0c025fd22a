import tensorflow as tf
from serve import serve

x = tf.ones([32, 16])
weights = [tf.Variable(tf.fill(shape, 0.01)) for shape in ([16, 32], [32], [32, 1], [1])]
small = tf.constant([1.0, 2.0])
double = tf.function(lambda a: a + a)


def mlp():
    w1, b1, w2, b2 = weights
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(tf.nn.relu(x @ w1 + b1) @ w2 + b2))
    return tape.gradient(loss, weights)


serve({"call": lambda: lambda: double(small), "mlp": lambda: mlp})
