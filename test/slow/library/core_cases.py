"""Prints cases that the library corpus lacks, in its format, with Python's answers."""
import base64, json, math, re
import numpy as np
import tensorflow as tf

random = np.random.default_rng(0)
def f(*shape, dtype="float32"): return tf.cast(random.normal(size=shape), dtype)
def d(*shape): return f(*shape, dtype="float64")
def c(*shape): return tf.complex(f(*shape), f(*shape))
def i(top, *shape, dtype="int32"): return tf.constant(random.integers(0, top, size=shape), dtype)
def t(value, dtype=None): return tf.constant(value, dtype)
def camel(name): return re.sub(r"_(.)", lambda m: m[1].upper(), name)

def encode(value):
    if isinstance(value, (list, tuple)): return [encode(item) for item in value]
    if isinstance(value, float) and math.isinf(value): return {"float": "inf" if value > 0 else "-inf"}
    if not tf.is_tensor(value): return value
    text = lambda data: base64.b64encode(data).decode()
    head = {"dtype": value.dtype.name, "shape": value.shape.as_list()}
    if value.dtype == tf.string: return {**head, "strings": [text(s) for s in np.ravel(np.array(value.numpy(), object))]}
    return {**head, "b64": text(np.asarray(value.numpy()).tobytes())}

def case(name, *args, dynamic=True, **options):
    case.count += 1
    fn = tf
    for part in name.split("."): fn = getattr(fn, part)
    result = fn(*args, **options)
    print(json.dumps({"id": f"{name}/{case.count}", "function": camel(name), "args": encode(args), "dynamic": dynamic,
                      "options": {camel(k): encode(v) for k, v in options.items()}, "result": encode(result)}))
case.count = 0

inf, nan = math.inf, math.nan
for direction in ["ASCENDING", "DESCENDING"]:
    for x in [t([3, -2**31, 2**31 - 1, 0, 3]), t([200, 0, 255, 7], "uint8"), t([2**62, -5, 9], "int64"), f(2, 0), f(0, 3), f(4, dtype="float16")]:
        case("sort", x, direction=direction)
        case("argsort", x, direction=direction, stable=True)
case("batch_to_space", f(4, 1, 1, 2), 2, [[0, 0], [0, 0]])
case("boolean_mask", f(2, 3, 0), t([True, False]))
case("boolean_mask", f(2, 3, 2), t([False, True]), axis=2)
case("cast", t(["a"]), "string")
case("cast", c(2), "complex128")
case("clip_by_global_norm", [f(2), f(3)], 100.0)
case("clip_by_global_norm", [f(2), f(3)], 1.0, use_norm=t(4.0))
case("clip_by_global_norm", [t([inf, 1.0]), f(3)], 1.0)
case("clip_by_norm", t([0.0, 0.0]), 1.0)
case("clip_by_norm", f(2, 3), t([[0.1], [9.0]]), axes=1)
case("clip_by_value", f(2, 3), f(3) - 3, 0.2)
case("clip_by_value", t([nan, inf, 0.5]), 0.0, 1.0)
case("clip_by_value", i(9, 4, dtype="uint32"), 2, 5)
for equation, shapes in [("...ij->...ji", [(2, 3, 4)]), ("i...,i", [(3, 2), (3,)]), ("ab,bc,cd,de->ae", [(2, 3), (3, 4), (4, 2), (2, 5)]),
                         ("...a,ab,...b->...", [(4, 2), (2, 3), (4, 3)]), ("Aa, aB", [(2, 3), (3, 4)]), (",i->i", [(), (3,)]),
                         ("iij,jk,k", [(2, 2, 3), (3, 4), (4,)]), ("ij->", [(2, 3)])]:
    case("einsum", equation, *[d(*shape) for shape in shapes])
case("eye", 2, batch_shape=[2, 0])
case("eye", 2, num_columns=3, batch_shape=t([2]), dtype="complex64")
case("gather", f(2, 3, 4), i(4, 2, 5), axis=2, batch_dims=1)
case("gather", f(3, 2), 1)
case("gather_nd", f(2, 3, 4, 2), i(3, 2, 3, 5, 1, dtype="int64"), batch_dims=2)
case("gather_nd", f(2, 3, 4), i(3, 2, 2), batch_dims=1)
case("linspace", t(1), t(10), 4)
case("linspace", f(2, 1), f(3), 1, axis=-1)
case("linspace", 0.0, 1.0, 0)
case("meshgrid", f(2, 2), f(0))
for x in [f(2, 3, 4), c(2, 3, 4)]:
    for order in ["euclidean", 1, 2, inf]:
        for axis in [None, 1, (0, 2), (-1, 1)]:
            for keepdims in [False, True]: case("norm", x, ord=order, axis=axis, keepdims=keepdims)
case("norm", f(2, 3), ord=0.5, axis=1)
case("one_hot", i(3, 2, dtype="uint8"), 3, dtype="int32")
case("one_hot", [0, -1, 5], 3, on_value="a", off_value="b")
case("one_hot", i(3, 2), 3, on_value=t(2, "int64"), dtype="int64")
case("one_hot", i(3, 2), 0)
case("pad", t(["a"]), [[1, 0]], constant_values="")
case("pad", f(2, 3), [[1, 0], [3, 1]], mode="SYMMETRIC")
case("pad", t([True]), [[1, 1]])
case("repeat", f(2, 3), [0, 2, 0], axis=1)
case("repeat", f(2, 3), t([2]), axis=0)
case("repeat", f(0, 3), i(2, 0), axis=0)
case("repeat", f(2), 0)
case("roll", f(2, 3), [1, -4], [0, 1])
for x in [t([-3e38, -300.7, -0.5, 300.7, 3e9, 1e19, inf, -inf]), t([-1e300, 3e9, 1e19], "float64"), t([-70000, 300, 2**40], "int64"),
          t([-128, 127], "int8"), t([0, 255], "uint8")]:
    for dtype in ["uint8", "int8", "int16", "int32"] + (["float16", "float32", "uint32"] if x.dtype.is_floating else []):
        case("saturate_cast", x, dtype)
case("searchsorted", tf.sort(f(2, 2, 4)), f(2, 2, 3), side="right")
case("searchsorted", tf.sort(f(4)), f(0))
case("sequence_mask", t([-1, 0]))
case("split", f(5, 2), t([1, -1, 2]), num=3)
case("split", f(2, 4), 2, axis=-1)
case("stack", [1.5, t(2.5)])
case("stack", f(2, 3), dynamic=False)
case("strided_slice", f(4, 3), t([1, 0]), t([3, 2]))
for axes in [0, 2, [[0], [2]], [[], []], [[2, 1], [1, 0]]]: case("tensordot", f(2, 3, 4), f(3, 4, 2), axes)
case("transpose", f(2, 3), conjugate=True)
case("transpose", f())
case("where", t([[True], [False]]), x=t(["a", "b"]), y="c")
case("zeros_like", f(2), dtype="string")
case("ones_like", f(2), dtype="bool")

case("math.add", t(["a"]), "b")
case("math.angle", t([-0.0, -1.0, 2.0], "float64"))
case("math.argmax", t([False, True, True]))
for options in [{"weights": f(2, 4)}, {"weights": d(2, 4), "axis": -1}, {"maxlength": 3}, {"minlength": 9, "maxlength": 7},
                {"binary_output": True}, {"binary_output": True, "axis": -1, "minlength": 8}, {"dtype": "int64"}, {"axis": 0}]:
    case("math.bincount", i(6, 2, 4), **options)
case("math.bincount", [1, 1, 3])
case("math.confusion_matrix", i(3, 6), i(3, 6), weights=f(6), dtype="float32")
case("math.confusion_matrix", [1, 2, 4], [2, 2, 4])
case("math.count_nonzero", c(2, 2), axis=[])
case("math.divide", t([1, 2], "int16"), 3)
case("math.divide", 1, t([3], "int64"))
case("math.divide", c(2), c(2))
case("math.l2_normalize", t([0.0, 1e-9]))
case("math.polyval", [f(2, 1), 2.0, f(3)], f(3))
case("math.reduce_logsumexp", t([[-inf, -inf], [inf, 1.0], [1e4, 1e4]]), axis=1)
case("math.reduce_logsumexp", f(2, 0), axis=1)
case("math.reduce_sum", f(2, 3), axis=t([1]), keepdims=True)
case("math.reduce_sum", f())
case("math.reduce_std", c(2, 3), axis=0)
case("math.reduce_euclidean_norm", t([3, 4]))
case("math.round", t([1, 2], "int8"))
case("math.top_k", f(2, 5), k=t(2), index_type="int64")
case("math.unsorted_segment_mean", f(4, 2, 3), [0, -1, 0, 2], 4)
case("math.unsorted_segment_mean", i(9, 3), [0, 0, 1], 2)

case("linalg.diag", t([True, False]))
case("linalg.diag_part", f(2, 3, 4), k=1)
case("linalg.eig", c(2, 2))
case("linalg.eigvalsh", c(2, 2))
for x in [d(2, 3, 3) * t([[[0.01]], [[9.0]]], "float64"), f(4, 4) * 2, f(0, 2, 2), t([[inf, 0.0], [0.0, 1.0]]), c(1, 1)]: case("linalg.expm", x)
case("linalg.logdet", tf.cast(tf.eye(2) * 3, "complex64"))
case("linalg.lstsq", t([[1.0, 1.0], [1.0, 1.0]]), f(2, 1), fast=False)
for flag in ["transpose_a", "transpose_b", "adjoint_a", "adjoint_b"]:
    case("linalg.matmul", c(2, 2), c(2, 2), **{flag: True})
    case("linalg.matmul", c(3, 2, 2), c(2, 2), **{flag: True})
case("linalg.matrix_rank", t([[1.0, 2.0], [2.0, 4.0]]))
case("linalg.matvec", f(4, 3, 2), f(3), transpose_a=True)
case("linalg.normalize", c(3))
case("linalg.pinv", t([[[1.0, 2.0], [2.0, 4.0]], [[0.0, 0.0], [0.0, 0.0]]]))
case("linalg.pinv", d(2, 2, 4), rcond=t([0.9, 0.0], "float64"))
case("linalg.trace", i(5, 2, 3, 3))
