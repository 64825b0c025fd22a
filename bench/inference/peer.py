import sys

import numpy as np
import tensorflow as tf
from serve import serve

model = tf.saved_model.load(f"{sys.argv[1]}/mobilenet")
image = tf.constant(np.fromfile(f"{sys.argv[1]}/image.f32", "float32").reshape(1, 224, 224, 3))

serve({"saved": lambda: lambda: model.serve(image).numpy()})
