"""Exports models in the ways that people do, into the folder that is named."""
import os
import sys

import keras
import numpy as np
import tensorflow as tf

os.chdir(sys.argv[1])
v1 = tf.compat.v1
with open("words.txt", "w") as file:
    file.write("ash\nelm\n")
WORDS = os.path.abspath("words.txt")
FLOATS = tf.TensorSpec([None], tf.float32)
STRINGS = tf.TensorSpec([None], tf.string)


def word_table(path):
    index = tf.lookup.TextFileIndex
    initializer = tf.lookup.TextFileInitializer(path, tf.string, index.WHOLE_LINE, tf.int64, index.LINE_NUMBER)
    return tf.lookup.StaticHashTable(initializer, -1)


def tf1(name, build, tags=("serve",), edit=None):
    """`build` gives the inputs, the outputs, and options of the builder."""
    with tf.Graph().as_default(), v1.Session(config=v1.ConfigProto(allow_soft_placement=True)) as session:
        inputs, outputs, options = build()
        session.run(v1.global_variables_initializer())
        builder = v1.saved_model.Builder(name)
        signatures = {"serving_default": v1.saved_model.predict_signature_def(inputs, outputs)}
        assets = v1.get_collection(v1.GraphKeys.ASSET_FILEPATHS)
        builder.add_meta_graph_and_variables(session, tags, signatures, assets_collection=assets, **options)
        if edit:
            edit(builder._saved_model)
        builder.save()


def lookup(option):
    def build():
        word = v1.placeholder(tf.string, [None])
        ids = word_table(WORDS).lookup(word)
        offset = v1.Variable(np.int64(10), collections=[v1.GraphKeys.LOCAL_VARIABLES], use_resource=False)
        init = tf.group(v1.tables_initializer(), v1.local_variables_initializer())
        return {"word": word}, {"id": ids + offset}, {option: init} if option else {}

    return build


def rename_main_op(saved):
    collections = saved.meta_graphs[0].collection_def
    collections["legacy_init_op"].CopyFrom(collections["saved_model_main_op"])
    del collections["saved_model_main_op"]


tf1("main_op", lookup("main_op"))
tf1("legacy_init_op", lookup("main_op"), edit=rename_main_op)
tf1("no_init_op", lookup(None))


def partitioned():
    x = v1.placeholder(tf.float32, [4])
    w = v1.get_variable("w", initializer=tf.constant([1.0, 2, 3, 4]), partitioner=v1.fixed_size_partitioner(2), use_resource=False)
    return {"x": x}, {"y": x * tf.convert_to_tensor(w)}, {}


def as_hub_module(saved):
    serving = saved.meta_graphs[0]
    serving.ClearField("saver_def")
    for name in ["default", "other"]:
        serving.signature_def[name].CopyFrom(serving.signature_def["serving_default"])
    del serving.signature_def["serving_default"]
    training = saved.meta_graphs.add()
    training.CopyFrom(serving)
    training.meta_info_def.tags.append("train")


tf1("hub_partitioned", partitioned, tags=[], edit=as_hub_module)


def sparse_input():
    x = v1.sparse_placeholder(tf.float32, [None, 3])
    return {"x": x}, {"y": x * 2.0, "r": tf.RaggedTensor.from_sparse(x)}, {}


tf1("tf1_sparse", sparse_input)


class Pinned(tf.Module):
    def __init__(self):
        self.w = tf.Variable(3.0)

    @tf.function(input_signature=[FLOATS])
    def __call__(self, x):
        with tf.device("/job:worker/task:1/device:GPU:1"):
            return {"y": tf.cond(x[0] > 0, lambda: x * self.w, lambda: x)}


pinned = Pinned()
tf.saved_model.save(pinned, "pinned_function", signatures=pinned.__call__)


class Tokenizer(tf.Module):
    def __init__(self):
        self.table = word_table(tf.saved_model.Asset(WORDS))

    @tf.function(input_signature=[STRINGS])
    def __call__(self, text):
        return tf.ragged.map_flat_values(self.table.lookup, tf.strings.split(text))


class Hub(tf.Module):
    def __init__(self):
        self.tokenize = Tokenizer()
        self.counts = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, -1)
        self.counts.insert(["ash"], tf.constant([7], tf.int64))
        self.dense = tf.lookup.experimental.DenseHashTable(tf.int64, tf.float32, -1.0, -1, -2)
        self.dense.insert(tf.constant([3], tf.int64), [0.5])
        self.w = tf.Variable([2.0, 3.0])

    @tf.function
    def scale(self, x, factor=2.0, *, negate=False, **extra):
        return (-x if negate else x) * factor + extra.get("shift", 0)

    @tf.function
    def pick(self, features, training=True):
        return features["a"] if training else features["b"]

    @tf.function(input_signature=[STRINGS])
    def count(self, word):
        return self.counts.lookup(word)

    @tf.function(input_signature=[tf.TensorSpec([None], tf.int64)])
    def weight(self, key):
        return self.dense.lookup(key)

    @tf.function(input_signature=[tf.RaggedTensorSpec([None, None], tf.float32), tf.SparseTensorSpec([None, 3], tf.float32)])
    def composites(self, r, s):
        return {"r": r * 2.0, "s": s * 3.0}

    @tf.function(input_signature=[tf.TensorSpec([2], tf.float32)])
    def clipped(self, x):
        @tf.custom_gradient
        def product(x):
            twice = 2 * x

            def gradient(g, variables):
                return g * 100 * x, [g * twice * self.w]

            return x * self.w, gradient

        return product(x)


hub = Hub()
for arguments in [{}, {"factor": 5.0}, {"negate": True}, {"shift": FLOATS}]:
    hub.scale.get_concrete_function(FLOATS, **arguments)
for training in [False, True]:
    hub.pick.get_concrete_function({"a": FLOATS, "b": FLOATS}, training)
tf.saved_model.save(hub, "hub", signatures={"composites": hub.composites})
tf.saved_model.save(tf.saved_model.load("hub"), "hub_saved_again")


class Inner(tf.Module):
    def table(self):
        return tf.raw_ops.MutableHashTableV2(key_dtype=tf.int64, value_dtype=tf.int64, shared_name="inner")

    @tf.function(input_signature=[tf.TensorSpec([None], tf.int64)] * 2)
    def put(self, key, value):
        tf.raw_ops.LookupTableInsertV2(table_handle=self.table(), keys=key, values=value)
        return {"key": key}

    @tf.function(input_signature=[tf.TensorSpec([None], tf.int64)])
    def get(self, key):
        default = tf.constant(-1, tf.int64)
        return {"value": tf.raw_ops.LookupTableFindV2(table_handle=self.table(), keys=key, default_value=default)}


inner = Inner()
tf.saved_model.save(inner, "inner_table", signatures={"put": inner.put, "get": inner.get})

keras.utils.set_random_seed(1)
layers = keras.layers
net = keras.Sequential(
    [keras.Input([None], dtype="int32"), layers.Embedding(5, 4), layers.Dropout(0.5), layers.LSTM(3), layers.Dense(2)]
)
ids = np.array([[1, 2, 3]], np.int32)
print(net(ids).numpy().tolist())
serve = tf.function(lambda ids: {"y": net(ids)}, input_signature=[tf.TensorSpec([None, None], tf.int32)])
tf.saved_model.save(net, "keras_lstm", signatures=serve)
