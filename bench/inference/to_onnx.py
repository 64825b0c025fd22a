"""The layers of MobileNetV2 as an ONNX model. The field numbers are those of onnx.proto."""
import struct

import numpy as np

FLOAT, INT, INTS = 1, 2, 7


def varint(n):
    return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + varint(n >> 7)


def field(number, *values):
    def one(value):
        if isinstance(value, int):
            return varint(number << 3) + varint(value)
        if isinstance(value, float):
            return varint(number << 3 | 5) + struct.pack("<f", value)
        data = value.encode() if isinstance(value, str) else value
        return varint(number << 3 | 2) + varint(len(data)) + data

    return b"".join(map(one, values))


def attribute(name, value):
    if isinstance(value, (list, tuple)):
        return field(1, name) + field(8, *value) + field(20, INTS)
    number, kind = (2, FLOAT) if isinstance(value, float) else (3, INT)
    return field(1, name) + field(number, value) + field(20, kind)


def port(name, shape):
    dims = [field(2, "batch") if size is None else field(1, size) for size in shape]
    return field(1, name) + field(2, field(1, field(1, FLOAT) + field(2, field(1, *dims))))


def to_onnx(model):
    nodes, weights = [], []

    def node(op, *inputs, **attrs):
        name = f"{op}_{len(nodes)}"
        names = [x if isinstance(x, str) else weight(x) for x in inputs]
        attributes = [attribute(*item) for item in attrs.items()]
        nodes.append(field(1, *names) + field(2, name) + field(4, op) + field(5, *attributes))
        return name

    def weight(value):
        array, name = np.asarray(value, "float32"), f"weight_{len(weights)}"
        weights.append(field(1, *array.shape) + field(2, FLOAT) + field(8, name) + field(9, array.tobytes()))
        return name

    def convolution(layer, x, kernel, group):
        size, stride = layer.kernel_size[0], layer.strides[0]
        # Each one of stride 2 is padded at the end alone, whether by "same" or by a ZeroPadding2D.
        pads = [0, 0, 1, 1] if stride == 2 else [size // 2] * 4
        return node("Conv", x, kernel, strides=layer.strides, pads=pads, group=group)

    def convert(layer, x, *others):
        w = layer.get_weights()
        match type(layer).__name__:
            case "Conv2D":
                return convolution(layer, x, w[0].transpose(3, 2, 0, 1), 1)
            case "DepthwiseConv2D":
                return convolution(layer, x, w[0].transpose(2, 3, 0, 1), w[0].shape[2])
            case "BatchNormalization":
                return node("BatchNormalization", x, *w, epsilon=layer.epsilon)
            case "ReLU":
                return node("Clip", x, 0, 6)
            case "Add":
                return node("Add", x, *others)
            case "ZeroPadding2D":
                return x
            case "GlobalAveragePooling2D":
                return node("Flatten", node("GlobalAveragePool", x))
            case "Dense":
                return node("Softmax", node("Gemm", x, *w))

    values = {model.input.name: node("Transpose", "image", perm=[0, 3, 1, 2])}
    for layer in model.layers[1:]:
        inputs = layer.input if isinstance(layer.input, list) else [layer.input]
        values[layer.output.name] = convert(layer, *(values[x.name] for x in inputs))
    ports = field(11, port("image", model.input.shape))
    ports += field(12, port(values[model.output.name], model.output.shape))
    graph = field(1, *nodes) + field(2, model.name) + field(5, *weights) + ports
    return field(1, 8) + field(7, graph) + field(8, field(2, 17))
