"""Saves Keras models, each in a folder with its answers: python keras_cases.py GROUP PACKAGE FOLDER"""
import base64, importlib, json, os, sys, warnings

import numpy as np
import tensorflow as tf

warnings.simplefilter("ignore")
group, package, root = sys.argv[1:4]
keras = importlib.import_module(package)
L, is3 = keras.layers, package == "keras"
random = np.random.default_rng(0)
keras.utils.set_random_seed(0)


def as_json(value):
    array = np.asarray(value)
    if array.dtype.kind in "OSU":
        strings = [base64.b64encode(s if isinstance(s, bytes) else s.encode()).decode() for s in array.flat]
        return {"dtype": "string", "shape": array.shape, "strings": strings}
    return {"dtype": array.dtype.name, "shape": array.shape, "b64": base64.b64encode(array.tobytes()).decode()}


def floats(*shape):
    return random.normal(size=shape).astype("float32")


def disturb(model):
    """Keras starts these at 0 or 1, which would hide a mix-up."""
    for weight in filter(lambda weight: hasattr(weight, "assign"), model.weights):
        name, value = getattr(weight, "path", weight.name), weight.numpy()
        if value.ndim <= 1 and "float" in value.dtype.name:
            low, high = (0.7, 1.3) if "variance" in name or "gamma" in name else (-0.2, 0.2)
            weight.assign(random.uniform(low, high, value.shape).astype(value.dtype))


def save(name, model, *inputs, formats=("keras", "h5"), tolerance=None):
    disturb(model)
    given = [tf.constant(x) for x in inputs]
    outputs = model(given if len(given) > 1 else given[0], training=False)
    folder = os.path.join(root, name)
    os.makedirs(folder)
    for suffix in formats:
        path = os.path.join(folder, f"model.{suffix}")
        if suffix == "json":
            open(path, "w").write(model.to_json())
            model.save_weights(os.path.join(folder, "model.weights.h5" if is3 else "weights.h5"))
        else:
            model.save(path)
    expected = {
        "files": [f"model.{suffix}" for suffix in formats],
        "inputs": [as_json(x) for x in inputs],
        "outputs": [as_json(y) for y in tf.nest.flatten(outputs)],
        "trainable": sum(int(np.prod(weight.shape)) for weight in model.trainable_weights),
        "tolerance": tolerance,
    }
    json.dump(expected, open(os.path.join(folder, "expected.json"), "w"))


def applications():
    A = keras.applications
    families = [
        (A.ConvNeXtTiny, 32), (A.DenseNet121, 32), (A.EfficientNetB0, 32), (A.EfficientNetV2B0, 32),
        (A.InceptionResNetV2, 75), (A.InceptionV3, 75), (A.MobileNet, 32), (A.MobileNetV2, 32),
        (A.MobileNetV3Small, 32), (A.NASNetMobile, 32), (A.ResNet50, 32), (A.ResNet50V2, 32),
        (A.VGG16, 32), (A.Xception, 71),
    ]
    for make, size in families:
        keras.backend.clear_session()
        model = make(weights=None, input_shape=(size, size, 3), classes=5)
        # The signal of a deep untrained network fades, so layers along the way are compared too.
        along = [layer.output for layer in model.layers[1:-1]]
        model = keras.Model(model.input, [*along[len(along) // 8 :: len(along) // 4], model.output])
        save(make.__name__, model, floats(2, size, size, 3), formats=("keras",), tolerance=1e-3)


def fan(shape, *layers, dtype="float32"):
    """A model that gives the output of each layer, or function, for one input."""
    x = keras.Input(shape, dtype=dtype)
    return keras.Model(x, tf.nest.flatten([layer(x) for layer in layers]))


def options():
    ids = np.array([[3, 1, 4, 0, 0], [0, 2, 0, 5, 1], [1, 1, 2, 3, 5]], "int32")
    a, b = keras.Input((5,), dtype="int32"), keras.Input((5,), dtype="int32")
    embed = L.Embedding(6, 4, mask_zero=True)
    x, y = embed(a), embed(b)
    merges = [L.Add(), L.Subtract(), L.Average(), L.Multiply(), L.Maximum(), L.Concatenate(), L.Concatenate(axis=1)]
    outputs = [L.GRU(2)(merge([x, y])) for merge in merges] + [L.SimpleRNN(2)(L.Add()([x, L.Conv1D(4, 1)(y)]))]
    inner = keras.Sequential([keras.Input((5, 4)), L.Dense(3), L.LSTM(2, return_sequences=True)])
    outputs += [L.GlobalAveragePooling1D()(inner(x)), L.MultiHeadAttention(2, 3)(x, y), L.Attention()([x, y])]
    outputs += L.MultiHeadAttention(2, 3)(x, y, return_attention_scores=True, use_causal_mask=True)
    outputs += L.Bidirectional(L.LSTM(2, return_sequences=True, return_state=True), merge_mode=None)(x)
    save("masks", keras.Model([a, b], outputs), ids, ids[::-1], formats=("keras", "json") if is3 else ("keras", "h5"))

    shared = L.Dense(4, name="shared")
    left = keras.Sequential([keras.Input((4,)), shared, L.BatchNormalization(trainable=False), L.Dense(4)])
    right = keras.Sequential([keras.Input((4,)), L.BatchNormalization(), shared])
    save("shared", fan((4,), left, right, shared), floats(2, 4), formats=("keras",))

    def tower():
        x = keras.Input((4,))
        y = L.BatchNormalization(name="norm")(L.Dense(3, name="dense", trainable=False)(x))
        return keras.Model(x, L.Dense(4, name="out")(y))

    save("nested", fan((4,), keras.Sequential([keras.Input((4,)), tower(), tower()]), tower()), floats(2, 4),
         formats=("keras", "json") if is3 else ("keras",))
    base = tower()
    base.trainable = False
    twice = L.Dense(4)
    save("frozen", keras.Sequential([keras.Input((4,)), base, L.Dense(4), tower()]), floats(2, 4))
    save("many", keras.Sequential([keras.Input((4,))] + [L.Dense(4, "tanh") for _ in range(12)]), floats(2, 4),
         formats=("keras", "h5", "json"))
    save("twice", fan((4,), lambda x: twice(twice(x))), floats(2, 4))

    frames = keras.Sequential([keras.Input((4, 4, 2)), L.Conv2D(2, 3), L.BatchNormalization(), L.Flatten()])
    video = fan((3, 4, 4, 2), L.TimeDistributed(frames), L.ConvLSTM2D(2, 2, padding="same", return_state=True))
    save("video", video, floats(2, 3, 4, 4, 2))

    stacked = lambda: L.RNN([L.LSTMCell(3), L.GRUCell(2), L.LSTMCell(2)], return_sequences=True)
    save("cells", fan((None, 3), stacked(), L.Bidirectional(stacked()), L.RNN(L.GRUCell(2), return_state=True),
                      L.LSTM(2, recurrent_activation="hard_sigmoid", go_backwards=True)), floats(2, 4, 3))

    R, C = keras.regularizers, keras.constraints
    save("rules", fan((4,), L.Dense(2, L.LeakyReLU(0.1), kernel_regularizer="l1", bias_regularizer=R.L1L2(0.1, 0.2)),
                      L.Dense(2, "swish", kernel_constraint=C.MaxNorm(2), activity_regularizer="l2"),
                      L.Dense(2, "gelu", kernel_regularizer=R.OrthogonalRegularizer(), bias_constraint=C.NonNeg()),
                      L.Dense(2, dtype="float64"), L.Dropout(0.5, noise_shape=(None, 1), seed=3),
                      L.Normalization(axis=None, mean=1.0, variance=4.0)), floats(2, 4))

    save("images", fan((6, 7, 3), L.RandomCrop(4, 4), L.CenterCrop(3, 4), L.UpSampling2D(2, interpolation="bilinear"),
                       L.Resizing(4, 4, "bicubic"), L.Resizing(5, 3, crop_to_aspect_ratio=True),
                       L.Rescaling([1.0, 2.0, 3.0], 0.5), L.RandomZoom(0.2, 0.1), L.RandomContrast(0.2),
                       L.Conv2DTranspose(2, 3, dilation_rate=2)), floats(2, 6, 7, 3))

    words = np.array([["the cat sat"], ["a dog, the DOG"]], object)
    vectorizers = [L.TextVectorization(output_mode=mode) for mode in ("int", "multi_hot", "count", "tf_idf")]
    lookups = [L.StringLookup(output_mode=mode) for mode in ("int", "one_hot", "tf_idf")]
    for layer in vectorizers + lookups:
        layer.adapt(words)
    hashes = [L.Hashing(5), L.Hashing(5, output_mode="one_hot")]
    save("words", fan((1,), *vectorizers, *lookups, *hashes, dtype="string"), words, formats=("keras",))
    save("bins", fan((1,), L.Discretization([0.0, 1.0]), L.Discretization([0.0], output_mode="one_hot")), floats(3, 1))

    for policy in ["float16", "bfloat16", "mixed_bfloat16"] if is3 else ["float16"]:
        save(policy, fan((4,), L.Dense(3, dtype=policy)), floats(2, 4))

    (keras_operations if is3 else tf_operations)()


def keras_operations():
    o = keras.ops
    functions = [
        lambda x: o.gelu(x), lambda x: o.elu(x, 0.5), lambda x: o.leaky_relu(x, 0.1), o.silu, o.hard_sigmoid,
        lambda x: o.log_softmax(x, axis=1), lambda x: o.round(x, 1), lambda x: o.argmin(x), lambda x: x // 0.3,
        lambda x: o.argmax(x, axis=1, keepdims=True) * 0.5, lambda x: o.sum(x > 0, axis=(1, 2)), lambda x: x % 0.7,
        lambda x: o.cumsum(x, axis=1), lambda x: o.std(x, axis=-1), lambda x: o.normalize(x), lambda x: o.flip(x, 1),
        lambda x: o.split(x, [1, 3], axis=-1), lambda x: o.unstack(x, axis=1), lambda x: o.swapaxes(x, 0, -1),
        lambda x: o.moveaxis(x, -1, 0), lambda x: o.tile(x, [2, 1]), lambda x: o.repeat(x, 2, axis=1),
        lambda x: o.take(x, [0, -1], axis=2), lambda x: o.roll(x, 1, axis=2), lambda x: x[:, None, 1:, ::-1],
        lambda x: o.top_k(x, 2), lambda x: o.one_hot(o.argmax(x, -1), 4), lambda x: o.logical_and(x > 0, x < 1),
        lambda x: o.pad(x, [[0, 0], [1, 1], [0, 2]], "reflect"), lambda x: o.dot(x, np.ones((4, 2), "float32")),
        lambda x: o.matmul(x, np.ones(4, "float32")), lambda x: o.expand_dims(x, (0, -1)), o.zeros_like, o.sort,
        lambda x: o.where(x > 0, 1.5, x), lambda x: o.image.resize(o.expand_dims(x, -1), (5, 2)), o.logsumexp,
    ]
    save("operations", fan((3, 4), *functions), floats(2, 3, 4), formats=("keras",))
    save("operators", fan((3, 4), lambda x: L.Add()([x + 1, o.softmax(x) * x])), floats(2, 3, 4), formats=("h5",))


def tf_operations():
    functions = [
        tf.abs, tf.exp, tf.nn.swish, tf.nn.gelu, tf.nn.softplus, tf.tanh, tf.identity, tf.zeros_like, tf.stop_gradient,
        lambda x: -x, lambda x: x**2, lambda x: x > 0, lambda x: x // 0.3, lambda x: tf.maximum(x, 0.1),
        lambda x: tf.equal(x, x), lambda x: tf.nn.leaky_relu(x, 0.1), lambda x: tf.math.l2_normalize(x, axis=-1),
        lambda x: tf.clip_by_value(x, -0.5, 0.5), lambda x: tf.pad(x, [[0, 0], [1, 1], [0, 0]], "REFLECT"),
        lambda x: tf.stack([x, x], 1), lambda x: tf.unstack(x, axis=1), lambda x: tf.tile(x, [1, 2, 1]),
        lambda x: tf.gather(x, [0, 2], axis=2), lambda x: tf.where(x > 0, x, 0.5 * x), lambda x: tf.norm(x, axis=1),
        lambda x: tf.image.resize(x[..., None], [5, 2], method="nearest"),
        lambda x: tf.nn.depth_to_space(x[:, None], 2), lambda x: x[:, : tf.shape(x)[1] - 1], lambda x: 1 / x,
        lambda x: tf.reduce_max(x, [1, 2]), lambda x: tf.cumsum(x, 1), lambda x: tf.math.top_k(x, 2), lambda x: x @ tf.ones([4, 2]),
    ]
    save("operations", fan((3, 4), *functions), floats(2, 3, 4), formats=("h5",))
    save("operators", fan((3, 4), lambda x: tf.concat([x + 1, x[:, 1:] * 2], 1)), floats(2, 3, 4))


{"applications": applications, "options": options}[group]()
