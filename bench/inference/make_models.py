"""Saves Keras's MobileNetV2 and ResNet50 into a folder, with random weights and batch-norm statistics."""
import sys
from pathlib import Path

import keras
import numpy as np
from to_onnx import to_onnx

folder = Path(sys.argv[1])
keras.utils.set_random_seed(0)


def randomized(model):
    """Fresh batch norms change nothing, and fresh depthwise filters shrink values until they are denormal."""
    for layer in model.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            ranges = [(0.5, 1.5), (-0.2, 0.2), (-0.2, 0.2), (0.5, 1.5)]
            layer.set_weights([np.random.uniform(*r, layer.gamma.shape) for r in ranges])
        elif isinstance(layer, keras.layers.DepthwiseConv2D):
            layer.set_weights([np.random.normal(0, 0.4, layer.kernel.shape)])
    return model


mobilenet = randomized(keras.applications.MobileNetV2(weights=None))
mobilenet.export(folder / "mobilenet", verbose=False)
mobilenet.save(folder / "mobilenet.keras")
(folder / "mobilenet.onnx").write_bytes(to_onnx(mobilenet))
image = np.random.uniform(-1, 1, (1, 224, 224, 3)).astype("float32")
image.tofile(folder / "image.f32")
randomized(keras.applications.ResNet50(weights=None)).export(folder / "resnet", verbose=False)
mobilenet(image).numpy().tofile(folder / "expected.f32")
