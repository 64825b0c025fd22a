"""The same steps on the same kernels. Keras's Adam is not fused, so this calls the fused one itself."""
import tensorflow as tf
from serve import serve


def layer(*shape):
    return [tf.Variable(tf.initializers.GlorotUniform()(shape)), tf.Variable(tf.zeros(shape[-1:]))]


def dense(x, kernel, bias):
    return tf.nn.bias_add(x @ kernel, bias)


def block(x, kernel, bias):
    x = tf.nn.relu(tf.nn.bias_add(tf.nn.conv2d(x, kernel, 1, "VALID"), bias))
    return tf.nn.max_pool2d(x, 2, 2, "VALID")


def steps(forward, weights, shape):
    slots = [[tf.Variable(tf.zeros_like(weight)) for _ in "mv"] for weight in weights]
    count = tf.Variable(0, dtype=tf.int64)

    @tf.function
    def step(x, y):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(y, forward(x)))
        gradients = tape.gradient(loss, weights)
        t = tf.cast(count.assign_add(1), tf.float32)
        powers = {"beta1_power": 0.9**t, "beta2_power": 0.999**t}
        for weight, (m, v), grad in zip(weights, slots, gradients):
            tf.raw_ops.ResourceApplyAdam(
                var=weight.handle, m=m.handle, v=v.handle, grad=grad,
                lr=0.001, beta1=0.9, beta2=0.999, epsilon=1e-7, **powers,
            )
        return loss

    x, y = tf.random.uniform(shape), tf.range(shape[0]) % 10
    return lambda: step(x, y)


def mlp():
    a, b = layer(16, 32), layer(32, 10)
    return steps(lambda x: dense(tf.nn.relu(dense(x, *a)), *b), a + b, [32, 16])


def cnn():
    a, b, c = layer(3, 3, 1, 16), layer(3, 3, 16, 32), layer(800, 10)
    forward = lambda x: dense(tf.reshape(block(block(x, *a), *b), [-1, 800]), *c)
    return steps(forward, a + b + c, [64, 28, 28, 1])


serve({"mlp": mlp, "cnn": cnn})
