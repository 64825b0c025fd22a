"""The same models in Keras. A step is one tf.function, without what train_on_batch spends on data and logs."""
import keras
import tensorflow as tf
from keras import layers
from serve import serve

BATCH, TIME, TOKENS, SIZE = 32, 50, 1000, 64


def block(x):
    attention = layers.MultiHeadAttention(4, SIZE // 4)
    x = layers.LayerNormalization()(x + attention(x, x, use_causal_mask=True))
    return layers.LayerNormalization()(x + layers.Dense(SIZE)(layers.Dense(4 * SIZE, "relu")(x)))


def steps(middle):
    ids = keras.Input([TIME], BATCH, "int32")
    model = keras.Model(ids, layers.Dense(10)(middle(layers.Embedding(TOKENS, SIZE)(ids))))
    optimizer = keras.optimizers.Adam()
    optimizer.build(model.trainable_variables)
    loss_of = keras.losses.SparseCategoricalCrossentropy(from_logits=True)

    @tf.function
    def step(x, y):
        with tf.GradientTape() as tape:
            loss = loss_of(y, model(x, training=True))
        optimizer.apply(tape.gradient(loss, model.trainable_variables), model.trainable_variables)
        return loss

    x, y = tf.reshape(tf.range(BATCH * TIME) % TOKENS, [BATCH, TIME]), tf.range(BATCH) % 10
    return lambda: step(x, y)


serve(
    {
        "lstm": lambda: steps(layers.LSTM(SIZE)),
        "gru": lambda: steps(layers.GRU(SIZE)),
        "transformer": lambda: steps(lambda x: layers.GlobalAveragePooling1D()(block(block(x)))),
    }
)
