"""Writes a model in each form, with inputs and Keras's answers."""
import base64, importlib, json, os, re, sys, warnings

# With oneDNN, some of what Keras asks of TensorFlow aborts Python.
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"

import h5py
import numpy as np
import tensorflow as tf

warnings.simplefilter("ignore")
package, root = sys.argv[1:3]
keras = importlib.import_module(package)
L, is3 = keras.layers, package == "keras"
random = np.random.default_rng(0)
keras.utils.set_random_seed(0)
ALL = ("keras", "h5", "tfjs")


def is_wanted(name):
    return re.search(os.environ.get("TFI_KERAS_CASES", ""), name)


def as_json(value):
    array = np.asarray(value)
    if array.dtype.kind in "OSU":
        strings = [base64.b64encode(s if isinstance(s, bytes) else s.encode()).decode() for s in array.flat]
        return {"dtype": "string", "shape": array.shape, "strings": strings}
    return {"dtype": array.dtype.name, "shape": array.shape, "b64": base64.b64encode(array.tobytes()).decode()}


def floats(*shape):
    return random.normal(size=shape).astype("float32")


def fan(shape, *layers, dtype="float32"):
    """A model that gives the output of each layer, or function, for one input."""
    x = keras.Input(shape, dtype=dtype)
    return keras.Model(x, tf.nest.flatten([layer(x) for layer in layers]))


def disturb(model):
    """Keras starts these at 0 or 1, which would hide a mix-up."""
    for weight in filter(lambda weight: hasattr(weight, "assign"), model.weights):
        name, value = getattr(weight, "path", weight.name), weight.numpy()
        if "float" in value.dtype.name and value.size and value.min() == value.max() and not re.search(r"\b(mean|variance)", name):
            low, high = (0.7, 1.3) if re.search("variance|gamma|stddev", name) else (-0.2, 0.2)
            weight.assign(np.asarray(random.uniform(low, high, value.shape), value.dtype))


def convert(h5, folder):
    """Lays out an .h5 file's contents as TensorFlow.js's converter does."""
    with h5py.File(h5) as file:
        groups = [file["model_weights"][name] for name in file["model_weights"].attrs["layer_names"]]
        arrays = [(name.removesuffix(":0"), group[name][()]) for group in groups for name in group.attrs["weight_names"]]
        topology = {"keras_version": file.attrs["keras_version"], "model_config": json.loads(file.attrs["model_config"])}
    weights = [{"name": name, "shape": array.shape, "dtype": "float32"} for name, array in arrays]
    manifest = [{"paths": ["weights.bin"], "weights": weights}]
    open(f"{folder}/weights.bin", "wb").write(b"".join(array.astype("float32").tobytes() for _, array in arrays))
    json.dump({"modelTopology": topology, "weightsManifest": manifest}, open(f"{folder}/model.json", "w"))


def save(name, model, *inputs, formats=("keras", "h5"), tolerance=None, labels=None, trains=True):
    if not is_wanted(name):
        return
    disturb(model)
    given = [tf.constant(x) for x in inputs]
    outputs = model(given if len(given) > 1 else given[0], training=False)
    folder = os.path.join(root, name)
    os.makedirs(folder)
    files = []
    for form in formats:
        if form == "tfjs":
            convert(f"{folder}/model.h5", folder)
            files.append(["model.json"])
        elif form == "weights":
            open(f"{folder}/layers.json", "w").write(model.to_json())
            for weights in ["model.weights.h5"] if is3 else ["model.weights.h5", "weights.h5"]:
                model.save_weights(f"{folder}/{weights}")
                files.append(["layers.json", weights])
        elif form == "shards":
            open(f"{folder}/layers.json", "w").write(model.to_json())
            model.save_weights(f"{folder}/model.weights.json", max_shard_size=2e-4)
            files.append(["layers.json", "model.weights.json"])
        else:
            model.save(f"{folder}/model.{form}")
            files.append([f"model.{form}"])
    expected = {
        "files": files,
        "inputs": [as_json(x) for x in inputs],
        "outputs": [as_json(y) for y in tf.nest.flatten(outputs)],
        "labels": labels,
        "trainable": sum(int(np.prod(weight.shape)) for weight in model.trainable_weights) if trains else None,
        "tolerance": tolerance,
    }
    json.dump(expected, open(f"{folder}/expected.json", "w"))
