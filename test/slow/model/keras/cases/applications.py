"""One model of each family of keras.applications."""
from saving import *

SIZES = {
    "ConvNeXtTiny": 32, "DenseNet121": 32, "EfficientNetB0": 32, "EfficientNetV2B0": 32, "InceptionResNetV2": 75,
    "InceptionV3": 75, "MobileNet": 32, "MobileNetV2": 32, "MobileNetV3Small": 32, "NASNetMobile": 32,
    "RegNetY002": 32, "ResNet50": 32, "ResNet50V2": 32, "ResNetRS50": 32, "VGG16": 32, "Xception": 71,
}

for name, size in SIZES.items():
    if not hasattr(keras.applications, name) or not is_wanted(name):
        continue
    keras.backend.clear_session()
    model = getattr(keras.applications, name)(weights=None, input_shape=(size, size, 3), classes=5)
    # The signal of a deep untrained network fades, so layers along the way are compared too.
    along = [layer.output for layer in model.layers[1:-1]]
    model = keras.Model(model.input, [*along[len(along) // 8 :: len(along) // 4], model.output])
    save(name, model, floats(2, size, size, 3), formats=("keras",) if is3 else ("h5",), tolerance=1e-3)
