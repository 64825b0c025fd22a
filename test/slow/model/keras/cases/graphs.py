"""Models whose shape matters: masks, sharing, nesting and freezing."""
from saving import *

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
save("masks", keras.Model([a, b], outputs), ids, ids[::-1], formats=("keras", "weights") if is3 else ("keras", "h5"))

shared = L.Dense(4, name="shared")
left = keras.Sequential([keras.Input((4,)), shared, L.BatchNormalization(trainable=False), L.Dense(4)])
right = keras.Sequential([keras.Input((4,)), L.BatchNormalization(), shared])
save("shared", fan((4,), left, right, shared), floats(2, 4), formats=("keras",))

def tower():
    x = keras.Input((4,))
    y = L.BatchNormalization(name="norm")(L.Dense(3, name="dense", trainable=False)(x))
    return keras.Model(x, L.Dense(4, name="out")(y))

save("nested", fan((4,), keras.Sequential([keras.Input((4,)), tower(), tower()]), tower()), floats(2, 4),
     formats=("keras", "weights") if is3 else ("keras",))
base = tower()
base.trainable = False
twice = L.Dense(4)
save("frozen", keras.Sequential([keras.Input((4,)), base, L.Dense(4), tower()]), floats(2, 4))
save("many", keras.Sequential([keras.Input((4,))] + [L.Dense(4, "tanh") for _ in range(12)]), floats(2, 4),
     formats=("keras", "h5", "weights"))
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
                   L.Rescaling([1.0, 2.0, 3.0], 0.5), L.RandomZoom(0.2, 0.1), L.RandomContrast(0.2)), floats(2, 6, 7, 3))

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

left, right = keras.Input((4,), name="b"), keras.Input((4,), name="a")
pair = keras.Model({"z": left, "y": right}, {"sum": left + 2 * right, "both": L.Dense(2)(L.Concatenate()([left, right]))})
x, y = keras.Input((4,)), keras.Input((4,))
first = pair({"z": x, "y": y})
save("dicts", keras.Model([x, y], [first["both"], *pair({"z": first["sum"], "y": x}).values()]), floats(2, 4), floats(2, 4), formats=ALL)

base = keras.Sequential([keras.Input((4,)), L.Dense(3), L.BatchNormalization(), L.Dense(4)])
base.trainable = False
base.layers[-1].trainable = is3
save("thawed", keras.Sequential([keras.Input((4,)), base, L.Dense(2)]), floats(2, 4), formats=ALL)

late = keras.Sequential([L.Embedding(6, 3, mask_zero=True), L.Dropout(0.1), L.GRU(2), L.Dense(1, name="größe" if is3 else None)])
late(ids[:1])
save("built_late", late, ids.astype("float32"), formats=ALL)

x = keras.Input((3, 4), batch_size=2)
kept = keras.Model(x, [L.LSTM(2, stateful=True)(x), L.Bidirectional(L.GRU(2, stateful=True))(x)])
save("stateful", kept, floats(2, 3, 4))


class Block(L.Layer):
    """compare.ts has the same in JS."""

    def __init__(self, size, **options):
        super().__init__(**options)
        self.size = size
        self.norm = L.BatchNormalization()
        self.self_attention = L.MultiHeadAttention(2, size)
        self.ffn = keras.Sequential([L.Dense(size, "relu"), L.BatchNormalization(), L.Dense(size)])
        self.branches = [L.GRU(size, return_sequences=True), L.Dense(size)]

    def call(self, x):
        x = self.ffn(self.self_attention(x, self.norm(x)))
        return self.branches[0](x) + self.branches[1](x)

    def get_config(self):
        return {**super().get_config(), "size": self.size}


save("custom", fan((3, 4), Block(4), keras.Sequential([keras.Input((3, 4)), Block(4), L.Dense(2)])), floats(2, 3, 4))

if is3:
    save("shards", keras.Sequential([keras.Input((200,))] + [L.Dense(200) for _ in range(3)]), floats(2, 200), formats=("shards",))
    low_rank = keras.Sequential([keras.Input((5,), dtype="int32"), L.Embedding(6, 4, lora_rank=2), L.Dense(3, lora_rank=2, lora_alpha=4)])
    save("lora", low_rank, ids, formats=("keras",), trains=False)
else:
    regularized = fan((4,), L.Dense(2))
    regularized.add_loss(tf.reduce_mean(regularized.output**2))
    regularized.add_metric(tf.reduce_max(regularized.output), name="most")
    save("added_loss", regularized, floats(2, 4))

counts = L.CategoryEncoding(6, "count", sparse=True)
save("sparse", fan((5,), lambda x: L.Dense(2)(counts(x)), dtype="int32"), ids)
