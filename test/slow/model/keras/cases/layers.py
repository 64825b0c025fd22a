"""Each layer with each value of each option, and with some of them together."""
import inspect

from saving import *

MIXES = int(os.environ.get("TFI_KERAS_MIXES", 2))
FIRST = ["channels_first"]


def variants(choices):
    yield {}
    yield from ({key: value} for key, values in choices.items() for value in values)
    for _ in range(MIXES if len(choices) > 1 else 0):
        yield {key: values[random.integers(len(values))] for key, values in choices.items() if random.random() < 0.5}


def sweep(name, data, fixed={}, *, call=None, tag="", formats=ALL, prepare=lambda layer: None, **choices):
    """One model with an output for each variant that this Keras has, and can run."""
    if not hasattr(L, name) or not is_wanted(name + tag):
        return
    data = [floats(2, *x) if isinstance(x, tuple) else x for x in (data if isinstance(data, list) else [data])]
    inputs = [keras.Input(x.shape[1:], dtype="string" if x.dtype == object else x.dtype.name) for x in data]
    call = call or (lambda layer, *xs: layer(list(xs) if len(xs) > 1 else xs[0]))
    outputs, labels = [], []
    for options in variants(choices):
        try:
            made = {key: value() if inspect.isfunction(value) else value for key, value in {**fixed, **options}.items()}
            layer = getattr(L, name)(**made)
            prepare(layer)
            symbolic = tf.nest.flatten(call(layer, *inputs))
            found = keras.Model(inputs, symbolic)([tf.constant(x) for x in data], training=False)
            assert all(isinstance(y, tf.Tensor) and tf.size(y) > 0 for y in tf.nest.flatten(found))
        except Exception:
            continue
        outputs += symbolic
        labels += [f"{layer.name} {options}"] * len(symbolic)
    if outputs:
        save(name + tag, keras.Model(inputs, outputs), *data, formats=formats, labels=labels)


def each(names):
    return names.split()


def words(*rows):
    return np.array(rows, object)


ACTIVATIONS = [name for name in dir(keras.activations) if not re.match("_|get|(de)?serialize|threshold", name)]
COMMON = dict(activation=["relu", "softmax"], use_bias=[False], trainable=[False])
IDS = np.array([[3, 1, 4, 0, 0], [0, 2, 0, 5, 1]], "int32")
PADDED = floats(2, 5, 4) * (IDS != 0)[..., None].astype("float32")
PIXELS = random.integers(0, 256, (2, 6, 7, 3)).astype("uint8")

sweep("Dense", (3, 4), {"units": 4}, **COMMON, autocast=[False])
sweep("Dense", (3, 4), {"units": 4, "dtype": "float64"}, tag="_of_doubles", formats=("keras", "h5"))
sweep("Dense", IDS, {"units": 2}, tag="_of_integers")
sweep("Activation", (3, 4), {"activation": "relu"}, activation=ACTIVATIONS)
sweep("EinsumDense", (3, 4), {"equation": "abc,cd->abd", "output_shape": (None, 2)}, bias_axes=["d"], activation=["gelu"])
sweep("EinsumDense", (3, 4), {"equation": "...x,xyz->...yz", "output_shape": (2, 3)}, tag="_ellipsis", bias_axes=["y", "yz"])
sweep("Embedding", IDS, {"input_dim": 6, "output_dim": 3}, mask_zero=[True], input_length=[5], trainable=[False])
sweep("Embedding", IDS.astype("float32"), {"input_dim": 6, "output_dim": 3}, tag="_of_floats", mask_zero=[True])

for rank in (1, 2, 3):
    grid, uneven = (*(6, 5, 7)[:rank], 4), (2, 1, 3)[:rank]
    window = dict(strides=[2, uneven], padding=["same", "causal"], data_format=FIRST)
    filters = dict(kernel_size=[1, uneven], dilation_rate=[2], kernel_regularizer=["l2"], **window, **COMMON)
    pairs = [2, uneven, tuple((size - 1, 1) for size in uneven), (0, 2)]
    sweep(f"Conv{rank}D", grid, {"filters": 4, "kernel_size": 2}, groups=[2, 4], **filters)
    sweep(f"Conv{rank}DTranspose", grid, {"filters": 2, "kernel_size": 3}, **filters)
    sweep(f"Conv{rank}DTranspose", grid, {"filters": 2, "kernel_size": 3, "strides": 2}, tag="_strided",
          output_padding=[0, 1], padding=["same"], kernel_size=[1, 2, 4], data_format=FIRST)
    sweep(f"DepthwiseConv{rank}D", grid, {"kernel_size": 2}, depth_multiplier=[2], **filters)
    # Keras 3 adds a channels-first bias along the last axis, if that has the same size.
    sweep(f"SeparableConv{rank}D", grid, {"filters": 8, "kernel_size": 2}, depth_multiplier=[2], **filters)
    for kind in ("Max", "Average"):
        sweep(f"{kind}Pooling{rank}D", grid, {"pool_size": 2}, pool_size=[3, uneven], **window)
        sweep(f"Global{kind}Pooling{rank}D", grid, data_format=FIRST, keepdims=[True])
    sweep(f"ZeroPadding{rank}D", grid, padding=pairs, data_format=FIRST)
    sweep(f"Cropping{rank}D", grid, cropping=pairs, data_format=FIRST)
    sweep(f"UpSampling{rank}D", grid, size=[3, uneven], data_format=FIRST, interpolation=each("bilinear bicubic lanczos3 lanczos5 area gaussian mitchellcubic"))
    sweep(f"SpatialDropout{rank}D", grid, {"rate": 0.5}, data_format=FIRST, seed=[1])
    sweep(f"ConvLSTM{rank}D", (2, *(4, 3, 3)[:rank], 3), {"filters": 2, "kernel_size": 2}, strides=[2], padding=["same"], data_format=FIRST,
          **(dict(dilation_rate=[2], return_sequences=[True], return_state=[True], go_backwards=[True], use_bias=[False]) if rank == 2 else {}))

scaling = dict(epsilon=[0.1], center=[False], scale=[False], trainable=[False])
sweep("BatchNormalization", (4, 2, 6), axis=[1, -2], momentum=[0.5], synchronized=[True], renorm=[True], fused=[False], formats=("keras", "h5"), **scaling)
sweep("LayerNormalization", (4, 2, 6), axis=[1, [1, 3], [-2, -1]], rms_scaling=[True], **scaling)
sweep("GroupNormalization", (4, 2, 6), {"groups": 2}, groups=[1, -1], axis=[1], **scaling)
sweep("RMSNormalization", (4, 2, 6), axis=[1, [-2, -1]], epsilon=[0.1])
sweep("UnitNormalization", (4, 2, 6), axis=[1, [1, 3], None])
sweep("Normalization", (3, 4), prepare=lambda layer: layer.adapt(floats(9, 3, 4) + 1), formats=("keras", "h5"), axis=[1, None, [1, 2], [2, 1]], invert=[True])
sweep("Normalization", (3, 4), {"mean": 1.0, "variance": 4.0}, tag="_given", mean=[[1, 2, 3, 4], np.arange(4.0)], axis=[None], invert=[True])

sweep("ReLU", (3, 4), max_value=[0.5, 6], negative_slope=[0.2], threshold=[0.3])
sweep("LeakyReLU", (3, 4), alpha=[0.1], negative_slope=[0.0, 2.0])
sweep("ELU", (3, 4), alpha=[0.5, -1.0])
sweep("PReLU", (3, 4, 2), shared_axes=[1, [1, 2], [3]])
sweep("ThresholdedReLU", (3, 4), theta=[0.2])
sweep("Softmax", (3, 4), axis=[1, [1, 2], 0])
for name in each("Dropout AlphaDropout GaussianDropout"):
    sweep(name, (3, 4), {"rate": 0.5}, rate=[0, 0.0], seed=[0, 2**31], noise_shape=[(None, 1, 4)])
sweep("GaussianNoise", (3, 4), {"stddev": 0.5}, stddev=[0], seed=[1])
sweep("ActivityRegularization", (3, 4), l1=[0.1], l2=[0.1])
sweep("Identity", [(3,), (4,)])
sweep("Flatten", (3, 4, 2), data_format=FIRST)
sweep("Flatten", floats(2), tag="_of_scalars")
sweep("Reshape", (3, 4), {"target_shape": (12,)}, target_shape=[(-1, 2), (1, -1, 3)])
sweep("Permute", (3, 4, 2), {"dims": (2, 3, 1)})
sweep("RepeatVector", (3,), {"n": 2})
sweep("Masking", np.round(PADDED), mask_value=[1.0, 0])

for name in each("Add Subtract Multiply Average Maximum Minimum"):
    sweep(name, [(3, 4), (3, 1)])
    sweep(name, [(4, 4), (4,)], tag="_of_ranks")
    sweep(name, [IDS, floats(2, 5)], tag="_of_dtypes")
sweep("Add", [IDS, IDS], tag="_of_integers")
sweep("Concatenate", [(3, 4), (3, 4), (3, 4)], axis=[0, 1, -2])
sweep("Concatenate", [IDS, floats(2, 5), IDS.astype("int64")], tag="_of_dtypes")
sweep("Dot", [(4, 4), (4, 4)], {"axes": 1}, axes=[-1, (1, 2), (2, -2)], normalize=[True])
sweep("Dot", [(4,), (3, 4)], {"axes": (1, 2)}, tag="_of_ranks", normalize=[True])

masked = lambda layer, x: layer(L.Masking()(x))
sequence = dict(return_sequences=[True], return_state=[True], go_backwards=[True], zero_output_for_mask=[True], time_major=[True])
gates = dict(recurrent_activation=["hard_sigmoid"], unroll=[True], dropout=[0.5], recurrent_dropout=[0.5], implementation=[1], use_cudnn=[False],
             reset_after=[False], unit_forget_bias=[False], seed=[1], **COMMON)
for name in each("SimpleRNN GRU LSTM"):
    sweep(name, (5, 4), {"units": 3}, **sequence, **gates)
    sweep(name, PADDED, {"units": 3, "return_sequences": True}, call=masked, tag="_masked", **sequence)
    states = [(3,)] * (2 if name == "LSTM" else 1)
    sweep(name, [PADDED, *states], {"units": 3}, call=lambda layer, x, *state: layer(L.Masking()(x), initial_state=list(state)), tag="_from_state", return_state=[True])
cells = [lambda: L.GRUCell(2, reset_after=False), lambda: L.SimpleRNNCell(2, use_bias=False), lambda: [L.LSTMCell(3), L.GRUCell(2)]]
sweep("RNN", PADDED, {"cell": lambda: L.LSTMCell(2)}, call=masked, cell=cells, trainable=[False], **sequence)
inner = [lambda: L.GRU(2, return_state=True), lambda: L.LSTM(2, return_sequences=True, go_backwards=True), lambda: L.RNN(L.GRUCell(2), return_sequences=True)]
sweep("Bidirectional", PADDED, {"layer": lambda: L.SimpleRNN(2)}, call=masked, layer=inner, merge_mode=["sum", "mul", "ave", None],
      backward_layer=[lambda: L.GRU(2, go_backwards=True)], trainable=[False])
sweep("Bidirectional", [PADDED, (2,), (2,)], {"layer": lambda: L.GRU(2)}, call=lambda layer, x, *state: layer(x, initial_state=list(state)), tag="_from_state")
steps = [lambda: L.Conv1D(2, 2), lambda: L.Flatten(), lambda: L.BatchNormalization(), lambda: L.GRU(2), lambda: L.Bidirectional(L.LSTM(2)),
         lambda: L.TimeDistributed(L.Dense(2)), lambda: keras.Sequential([L.Dense(2), L.LayerNormalization()])]
sweep("TimeDistributed", random.integers(0, 5, (2, 3, 4)).astype("float32"), {"layer": lambda: L.Embedding(5, 2, mask_zero=True)}, tag="_of_ids",
      call=lambda layer, x: L.TimeDistributed(L.GRU(2))(layer(x)))
sweep("TimeDistributed", (3, 4, 2), {"layer": lambda: L.Dense(2)}, layer=steps, trainable=[False])

attend = lambda layer, *xs: layer(*xs)
heads = dict(dropout=[0.5], use_bias=[False], use_gate=[True], sliding_window=[2], flash_attention=[False], seed=[1])
sweep("MultiHeadAttention", [(5, 4), (5, 3), (5, 2)], {"num_heads": 2, "key_dim": 3}, call=attend, value_dim=[2], output_shape=[5, (2, 3)], attention_axes=[1], **heads)
sweep("MultiHeadAttention", [(3, 2, 4), (3, 2, 4)], {"num_heads": 2, "key_dim": 3}, call=attend, tag="_of_images", attention_axes=[(1, 2), 2, -2 if is3 else 1])
sweep("GroupQueryAttention", [(5, 4), (5, 3)], {"head_dim": 3, "num_query_heads": 4, "num_key_value_heads": 2}, call=attend, num_key_value_heads=[1, 4], **heads)
for name, fixed in [("MultiHeadAttention", {"num_heads": 2, "key_dim": 3}), ("GroupQueryAttention", {"head_dim": 3, "num_query_heads": 2, "num_key_value_heads": 1})]:
    calls = lambda layer, x, allowed: [
        layer(query=x, value=x, attention_mask=allowed), layer(x, x, use_causal_mask=True, return_attention_scores=True),
        layer(L.Masking()(x), L.Masking()(x), use_causal_mask=True), layer(x, value=L.Masking()(x), key=x),
    ]
    sweep(name, [PADDED, random.random((2, 5, 5)) < 0.6], fixed, call=calls, tag="_calls", dropout=[0.1], sliding_window=[2])
for name in each("Attention AdditiveAttention"):
    calls = lambda layer, x, y: [layer([x, y, x]), layer([L.Masking()(x), L.Masking()(x)], use_causal_mask=True, return_attention_scores=True)]
    sweep(name, [PADDED, (5, 4)], call=calls, use_scale=[True, False], score_mode=["concat"], dropout=[0.5], seed=[1])

# Whether each layer hands a mask on shows in the mean of its steps.
for name, fixed in {
    "Dense": {"units": 2}, "Conv1D": {"filters": 2, "kernel_size": 1}, "Activation": {"activation": "exponential"},
    "Dropout": {"rate": 0.5}, "SpatialDropout1D": {"rate": 0.5}, "AlphaDropout": {"rate": 0.5}, "GaussianDropout": {"rate": 0.5},
    "GaussianNoise": {"stddev": 0.5}, "Reshape": {"target_shape": (5, 4)}, "Permute": {"dims": (1, 2)}, "Rescaling": {"scale": 2.0},
    "GroupNormalization": {"groups": 2}, "MaxPooling1D": {"pool_size": 1}, "TimeDistributed": {"layer": lambda: L.Dense(2)},
    "EinsumDense": {"equation": "abc,cd->abd", "output_shape": (None, 2)}, "Normalization": {"mean": 1.0, "variance": 2.0},
    **dict.fromkeys(each("BatchNormalization LayerNormalization RMSNormalization UnitNormalization ReLU LeakyReLU ELU PReLU ThresholdedReLU Softmax Identity ActivityRegularization"), {}),
}.items():
    chain = lambda layer, x: L.GlobalAveragePooling1D()(layer(L.Masking()(x)))
    both = lambda layer, x: [chain(layer, x), keras.Sequential([L.Masking(), layer.from_config(layer.get_config()), L.GlobalAveragePooling1D()])(x)]
    sweep(name, PADDED, fixed, call=both, tag="_with_a_mask", formats=("h5",))

for tag, image in [("", (6, 7, 3)), ("_of_bytes", PIXELS)]:
    sweep("Resizing", image, {"height": 4, "width": 9}, tag=tag, interpolation=each("nearest bicubic lanczos3 lanczos5 area gaussian mitchellcubic"), antialias=[True],
          crop_to_aspect_ratio=[True], pad_to_aspect_ratio=[True], fill_value=[3.0], data_format=FIRST)
    for name in each("CenterCrop RandomCrop"):
        sweep(name, image, {"height": 3, "width": 2}, tag=tag, height=[6, 9], data_format=FIRST)
    sweep("Rescaling", image, {"scale": 0.5}, tag=tag, scale=[[1, 2, 3], np.arange(3.0)], offset=[-1, [1, 2, 3]])
    warp = dict(fill_mode=["constant", "wrap", "nearest"], interpolation=["nearest"], fill_value=[1.0], data_format=FIRST, seed=[1]) if not tag else {}
    factors = [(0.1, 0.3), 0, 1.0]
    sweep("RandomFlip", image, tag=tag, mode=["horizontal", "vertical"], seed=[1])
    sweep("RandomRotation", image, {"factor": 0.2}, tag=tag, factor=[*factors, (-0.3, 0.1), 2.0], **warp)
    sweep("RandomZoom", image, {"height_factor": 0.2}, tag=tag, height_factor=factors, width_factor=[(-0.2, 0.1)], **warp)
    sweep("RandomTranslation", image, {"height_factor": 0.2, "width_factor": 0.1}, tag=tag, width_factor=factors, **warp)
    sweep("RandomShear", image, tag=tag, x_factor=factors, y_factor=[0.2], **warp)
    for name in each("RandomBrightness RandomContrast RandomHue RandomSaturation RandomHeight RandomWidth") if not tag else []:
        sweep(name, image, {"factor": 0.2}, formats=("keras",), factor=[*factors, 2.0], value_range=[(0, 1)], seed=[1])
for name in each("""AugMix CutMix MixUp RandAugment RandomColorDegeneration RandomColorJitter RandomElasticTransform RandomErasing
                    RandomGaussianBlur RandomGrayscale RandomInvert RandomPerspective RandomPosterization RandomSharpness Solarization"""):
    sweep(name, PIXELS.astype("float32"), factor=[0.5, 4], formats=("keras",))
sweep("Pipeline", (6, 7, 3), {"layers": lambda: [L.Rescaling(2.0), L.RandomFlip(), L.CenterCrop(3, 3)]}, formats=("keras",))

TEXT = words(["The cat, the hat!"], ["a dog  and Ünë DOG"], [""])
TOKENS = words(["a", "b", "zz"], ["", "c", "a"], ["é", "a", "a"])
NUMBERS = np.array([[7, 0, -1], [12, 7, 99], [5, 12, 7]], "int64")
ENCODINGS = ["one_hot", "multi_hot", "count", "tf_idf"]
splitting = dict(standardize=[None, "lower", "strip_punctuation"], split=[None, "character"], ngrams=[2, (1, 3), (2,)], max_tokens=[5])
sweep("TextVectorization", TEXT, prepare=lambda layer: layer.adapt(TEXT[:2]), formats=("keras",), output_mode=ENCODINGS, output_sequence_length=[2, 9], pad_to_max_tokens=[True], **splitting)
sweep("TextVectorization", TEXT[:, 0], {"vocabulary": ["the", "dog", "a"]}, tag="_given", formats=("keras", "h5") if is3 else ("keras",), output_mode=ENCODINGS, **splitting)
sweep("TextVectorization", TEXT, {"vocabulary": ["the", "dog"], "output_mode": "tf_idf", "idf_weights": [0.5, 2.0]}, tag="_weighted", formats=("keras",))
for name, data, known, mask, oov in [("StringLookup", TOKENS, ["a", "c", "é"], "", "?"), ("IntegerLookup", NUMBERS, [12, 7, 5], 0, 99)]:
    lookups = dict(num_oov_indices=[2, 3], mask_token=[mask], oov_token=[oov], output_mode=ENCODINGS, max_tokens=[8], pad_to_max_tokens=[True],
                   oov_method=["farmhash"], salt=[[1, 2], 3], vocabulary_dtype=["int32"])
    sweep(name, data, prepare=lambda layer: layer.adapt(data[::2]), formats=("keras",), **lookups)
    sweep(name, data[:, :1], {"vocabulary": known}, tag="_given", formats=("keras", "h5") if is3 else ("keras",), **lookups)
    if is3:
        sweep(name, data, {"vocabulary": lambda: np.array(known)}, tag="_of_an_array", formats=("keras",), vocabulary=[lambda: tf.constant(known)])
    sweep(name, IDS, {"vocabulary": known, "invert": True}, tag="_inverted", formats=("keras",), mask_token=[mask], num_oov_indices=[2], oov_token=[oov])
for tag, data, mask in [("", TOKENS, "a"), ("_of_integers", NUMBERS, 7)]:
    sweep("Hashing", data, {"num_bins": 5}, tag=tag, mask_value=[mask], salt=[3, [1, 2]], output_mode=ENCODINGS, dtype=["int32"])
    sweep("HashedCrossing", [data[:, :1], NUMBERS[:, :1]], {"num_bins": 5}, tag=tag, output_mode=["one_hot"])
for tag, data in [("", IDS), ("_of_a_column", IDS[:, :1]), ("_of_floats", IDS.astype("float32"))]:
    sweep("CategoryEncoding", data, {"num_tokens": 6}, tag=tag, output_mode=ENCODINGS, dtype=["int32"])
sweep("CategoryEncoding", [IDS, (5,)], {"num_tokens": 6, "output_mode": "count"}, call=lambda layer, x, w: layer(x, count_weights=w), tag="_weighted")
for tag, data in [("", (3,)), ("_of_a_column", (1,)), ("_of_integers", IDS)]:
    sweep("Discretization", data, {"bin_boundaries": [-0.5, 0.0, 2.0]}, tag=tag, output_mode=ENCODINGS, epsilon=[0.1], dtype=["int32"])
sweep("Discretization", (3,), {"num_bins": 4}, tag="_adapted", prepare=lambda layer: layer.adapt(floats(50, 3)), output_mode=["count"], formats=("keras", "h5"))
