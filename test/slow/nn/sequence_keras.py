"""Runs Keras layers with given weights, and prints their outputs and the gradients of the sum of their sines."""
import json
import sys

import keras
import numpy as np
import tensorflow as tf
from keras.layers import *


def old_hard_sigmoid(x):
    return tf.clip_by_value(0.2 * x + 0.5, 0.0, 1.0)


def plain(value):
    if isinstance(value, tf.SparseTensor):
        value = tf.sparse.to_dense(value)
    if isinstance(value, tf.RaggedTensor):
        return value.to_list()
    array = np.asarray(tf.convert_to_tensor(value))
    return (array.astype(bytes).astype(str) if array.dtype == object else array).tolist()


def answer(case):
    layer = eval(case["keras"])
    inputs = [tf.constant(values, dtype) for values, dtype in case["inputs"]]
    scope = {**globals(), **dict(zip("xyz", inputs)), "inputs": inputs, "layer": layer}
    if "adapt" in case:
        layer.adapt(tf.constant(case["adapt"]))
    eval(case["call"], scope)
    layer.set_weights([np.array(weight) for weight in case["weights"]])
    floats = [x for x in inputs if x.dtype.is_floating]
    with tf.GradientTape() as tape:
        tape.watch(floats)
        outputs = tf.nest.flatten(eval(case["call"], scope))
        loss = sum(tf.reduce_sum(tf.sin(y)) for y in outputs) if case["hasGradients"] else None
    sources = floats + [weight.value for weight in layer.trainable_weights]
    gradients = tape.gradient(loss, sources, unconnected_gradients="zero") if case["hasGradients"] else []
    return [plain(value) for value in outputs + gradients]


def attempt(case):
    try:
        return answer(case)
    except Exception as error:
        return str(error)[-400:]


print(json.dumps([attempt(case) for case in json.load(open(sys.argv[1]))]))
