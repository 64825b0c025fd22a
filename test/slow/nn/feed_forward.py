"""Runs the layers, regularizers and constraints of a JSON file in Keras, and prints what they give."""
import json, os, re, sys

# Without oneDNN, Keras has no dilated transposed convolution on a CPU.
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1"

import keras
import numpy as np
import tensorflow as tf


def snake(value):
    return re.sub("[A-Z]", lambda m: "_" + m[0].lower(), value) if isinstance(value, str) else value


def tuples(value):
    return tuple(map(tuples, value)) if isinstance(value, list) else value


def keywords(options):
    return {snake(key): tuples(value) for key, value in options.items()}


def run(case):
    # Some of Keras's CPU kernels lack channels first, so it runs those layers with the channels last.
    options = keywords(case["options"])
    transposes = "Conv" in case["kind"] and options.pop("data_format", None)
    activation = keras.activations.get(options.pop("activation", None) if transposes else None)
    layer = getattr(keras.layers, case["kind"])(*map(snake, map(tuples, case["args"])), **options)
    inputs = [tf.constant(x, "float32") for x in case["inputs"]]
    masks = case.get("mask") if case["isMerge"] else [case.get("mask")]

    def call():
        given = [keras.ops.moveaxis(x, 1, -1) if transposes else tf.identity(x) for x in inputs]
        for x, mask in zip(given, masks or []):
            if mask is not None:
                x._keras_mask = tf.constant(np.array(mask, bool))
        y = layer(given if case["isMerge"] else given[0], training=True)
        return activation(keras.ops.moveaxis(y, -1, 1)) if transposes else y

    call()
    layer.set_weights([np.array(weight) for weight in case["weights"]])
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        y = call()
        loss = tf.reduce_sum(tf.sin(y))
    gradients = tape.gradient(loss, inputs + [weight.value for weight in layer.trainable_weights])
    mask = getattr(y, "_keras_mask", None)
    values = [np.array(tf.convert_to_tensor(value)) for value in [y, *gradients, *layer.weights]]
    return {
        "shapes": [list(value.shape) for value in values],
        "values": [value.tolist() for value in values],
        "mask": None if mask is None else np.array(mask).tolist(),
    }


def attempt(case):
    try:
        return run(case)
    except Exception as error:
        return {"error": str(error)[:400]}


job = json.load(open(sys.argv[1]))
matrix = tf.constant(job["matrix"])
rules = [getattr(getattr(keras, group), name)(**keywords(options))(matrix) for group, name, options in job["rules"]]
print(json.dumps({"layers": [attempt(case) for case in job["layers"]], "rules": [np.array(r).tolist() for r in rules]}))
