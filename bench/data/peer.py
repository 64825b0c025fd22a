import sys

import tensorflow as tf
from serve import serve


def passes(size, shuffle=False):
    def read():
        for _ in tf.data.experimental.make_csv_dataset(
            sys.argv[1], size, label_name="label", num_epochs=1, shuffle=shuffle
        ):
            pass

    return lambda: read


serve({"large": passes(1024), "shuffled": passes(1024, True)})
