"""Writes seeded cases for the random, sparse, ragged and string functions, in the library corpus's format."""
import base64, itertools, json, random, re, sys
import numpy as np
import tensorflow as tf

rng = random.Random(1)
cases = []
b64 = lambda data: base64.b64encode(data).decode()
camel = lambda name: re.sub(r"_(.)", lambda match: match[1].upper(), name)
T = tf.constant


def plain(x):
    if isinstance(x, tf.RaggedTensor):
        return {"ragged": {"values": plain(x.values), "rowSplits": plain(x.row_splits)}}
    if isinstance(x, tf.SparseTensor):
        return {"sparse": {"indices": plain(x.indices), "values": plain(x.values), "denseShape": plain(x.dense_shape)}}
    if isinstance(x, tf.Tensor):
        head, array = {"dtype": x.dtype.name, "shape": x.shape.as_list()}, x.numpy()
        if x.dtype == tf.string:
            return {**head, "strings": [b64(s) for s in tf.reshape(x, [-1]).numpy()]}
        return {**head, "b64": b64(array.tobytes())}
    if isinstance(x, (list, tuple)):
        return [plain(item) for item in x]
    return x.name if isinstance(x, tf.DType) else x


def case(name, *args, **options):
    """What Python refuses is left out."""
    function = eval("tf." + name)
    try:
        result = function(*args, **options)
    except (ValueError, TypeError, IndexError, tf.errors.OpError):
        return
    cases.append({"id": f"{name}/{len(cases)}", "function": camel(name), "args": plain(args), "dynamic": True,
                  "options": {camel(k): plain(v) for k, v in options.items()}, "result": plain(result)})


def word():
    return rng.choice(["", "a", "b c", " x  y ", "é,ü", "1,2,,3", "it's", "日本 語", "a\\b"])


def dense(shape, make, dtype):
    return T([make() for _ in range(int(np.prod(shape)))], dtype, shape)


def ragged(ranks, inner, make, dtype, rows=3, splits=tf.int64):
    if ranks == 0:
        return dense([rows, *inner], make, dtype)
    lengths = [rng.choice([0, 1, 2, 3]) for _ in range(rows)]
    return tf.RaggedTensor.from_row_lengths(ragged(ranks - 1, inner, make, dtype, sum(lengths), splits), T(lengths, splits))


def sparse(shape, dtype=tf.float32, share=0.5):
    return tf.sparse.from_dense(dense(shape, lambda: rng.randint(1, 9) * (rng.random() < share), dtype))


def variety(make, dtype):
    shapes = [[], [0], [3], [2, 3], [0, 2], [2, 0], [2, 2, 2]]
    layouts = [(1, [], 3), (1, [], 0), (2, [], 3), (1, [2], 3), (2, [2], 2), (3, [], 3)]
    return [dense(s, make, dtype) for s in shapes] + [ragged(r, i, make, dtype, n) for r, i, n in layouts]


digit = lambda: rng.randint(0, 9)
axes = lambda x: range(-x.shape.rank, x.shape.rank)

for x in variety(word, tf.string):
    for name in ["bytes_split", "split", "strip", "length", "reduce_join", "upper"]:
        case("strings." + name, x)
    case("strings.split", x, sep=",", maxsplit=1)
    case("strings.upper", x, encoding="utf-8")
    case("strings.length", x, unit="UTF8_CHAR")
    case("strings.substr", x, 0, 2, unit="UTF8_CHAR")
    case("strings.regex_replace", x, T("[a-z]"), T("<\\0>"), replace_global=False)
    case("strings.regex_full_match", x, ".*,.*")
    case("strings.to_hash_bucket_fast", x, 7)
    case("strings.unicode_decode", x, "UTF-8")
    case("strings.unicode_split", x, "UTF-8")
    case("strings.join", [x, "-", x], separator="|")
    case("strings.format", "<%>", [x], placeholder="%", summarize=1)
    if not isinstance(x, tf.RaggedTensor) or x.flat_values.shape.rank == 1:  # Else Python keeps too many axes.
        case("strings.reduce_join", x, keepdims=True, separator="+")
    for axis, keepdims in itertools.product([*axes(x), [0, 1], [2, 0], []], [False, True]):
        case("strings.reduce_join", x, axis=axis, keepdims=keepdims, separator="+")
    for options in [{}, {"pad_values": ["<", ">"]}, {"pad_values": "_", "padding_width": 1}, {"preserve_short_sequences": True}]:
        case("strings.ngrams", x, rng.choice([2, 3, [1, 2]]), **options)
for errors in ["ignore", "replace"]:
    case("strings.unicode_decode", T([b"a\xff\x01"]), "UTF-8", errors=errors, replacement_char=63, replace_control_characters=True)
    case("strings.unicode_split", T([b"a\xffb"]), "UTF-8", errors=errors)
case("strings.join", [ragged(1, [], word, tf.string), T([["p"], ["q"], ["r"]])])
case("strings.join", [T([[["p"]], [["q"]], [["r"]]]), ragged(2, [], word, tf.string)])
case("strings.substr", T([["abc", "def"]]), T([0, 1]), T([1, 2]))
case("strings.format", "none", [])
case("strings.format", "é {}", tf.ragged.range([9, 1, 0, 2, 3, 4, 5]), summarize=-1)
case("strings.format", "{}", tf.ragged.range([9, 1, 0, 2, 3, 4, 5]))

for x in variety(lambda: rng.randint(65, 900), tf.int32):
    case("strings.unicode_encode", x, "UTF-8")
    case("strings.as_string", x, width=5)
    for rank in range(1, x.shape.rank + 1):
        picked = tf.reduce_sum(x, list(range(rank, x.shape.rank)))
        case("ragged.boolean_mask", x, picked % 3 > 0)
    for axis in range(-x.shape.rank - 1, x.shape.rank + 1):
        case("ragged.stack", [x, x + 1, x], axis=axis)
    case("ragged.stack", [x])
for axis in range(3):
    case("ragged.stack", [dense([3, 2], digit, tf.int32), ragged(1, [], digit, tf.int32)], axis=axis)
    case("ragged.stack", [dense([3, 2], digit, tf.int32), dense([3, 1], digit, tf.int32)], axis=axis)
    case("ragged.stack", [ragged(1, [2], digit, tf.int32), ragged(2, [], digit, tf.int32)], axis=axis)
    case("ragged.stack", [ragged(1, [], digit, tf.int32, 3, tf.int32) for _ in "ab"], axis=axis)
case("ragged.stack", [T([1, 2]), T([3])])
case("ragged.boolean_mask", dense([2, 2], digit, tf.int32), tf.ragged.constant([[True, False], [True, True]]))
for value in [1.5, [], [[]], [[], [[]]], [[1.5], []], [[[1.5, 2]], [[3, 4], [5, 6]]], [[[], [1.5]], []]]:
    for rank, inner in itertools.product([None, 1, 2, 3], [None, [], [2]]):
        case("ragged.constant", value, ragged_rank=rank, inner_shape=inner)
for starts, limits, deltas in [(T(3), None, 1), (T([5, 1]), T(0), T(-2)), (T([1], tf.int64), T([4.5]), 1), (T([0, 1]), 2, 0.5), (T([], tf.int32), None, 1)]:
    case("ragged.range", starts, limits=limits, deltas=deltas)
for ids, count in itertools.product([[], [2, 0, 2], [1, 1, 4]], [None, 0, 3, 7]):
    case("ragged.segment_ids_to_row_splits", T(ids, tf.int32), num_segments=count)
for splits in [[0], [0, 0], [0, 2, 2, 3], [1, 3]]:
    case("ragged.row_splits_to_segment_ids", T(splits), out_type=tf.int64)

for x in variety(lambda: rng.randint(1, 4), tf.float32)[7:]:
    rank = x.shape.rank
    case("math.sqrt", x)
    case("math.multiply", x, x)
    case("math.greater", 2.0, x)
    case("math.add", T([1.0, 2.0]), x)
    case("math.subtract", x, dense([x.shape[0]] + [1] * (rank - 1), digit, tf.float32))
    case("math.subtract", x, tf.reduce_max(x, -1, keepdims=True))
    for axis in [None, *range(rank), [0, -1]]:
        keepdims = axis is not None and rng.random() < 0.5
        for name in ["sum", "prod", "mean", "max", "min"]:
            case("math.reduce_" + name, x, axis=axis, keepdims=keepdims)
        case("math.reduce_mean", tf.cast(x, tf.int32), axis=axis)
        case("math.reduce_any", x > 2, axis=axis)
        case("math.reduce_all", x > 1, axis=axis)

for shape, share in itertools.product([[4], [3, 4], [2, 3, 2], [0, 3]], [0.5, 0]):
    x, y = sparse(shape, share=share), sparse(shape)
    full = tf.sparse.to_dense(y)
    case("sparse.from_dense", full)
    case("sparse.to_dense", x, default_value=-1.0)
    case("sparse.add", x, y, threshold=6.0)
    case("sparse.add", full, x)
    case("sparse.softmax", x)
    case("sparse.transpose", x)
    case("sparse.transpose", x, perm=T([1, 0, 2]))
    case("sparse.reshape", x, T([-1, 2]))
    case("sparse.slice", x, [1] * len(shape), [2] * len(shape))
    case("sparse.retain", x, x.values > 4)
    case("sparse.fill_empty_rows", x, 7.0)
    case("sparse.expand_dims", x, axis=T(-2))
    case("edit_distance", x, y, normalize=share == 0)
    for axis in axes(x):
        case("sparse.expand_dims", x, axis=axis)
        case("sparse.concat", axis, [x, y])
        case("sparse.concat", axis, [x, sparse([size + 1 for size in shape])], expand_nonconcat_dims=True)
    for name, axis in itertools.product(["reduce_sum", "reduce_max"], [None, 0, -1, [0, 1], T([0])]):
        case("sparse." + name, x, axis=axis, keepdims=rng.random() < 0.5, output_is_sparse=rng.random() < 0.5)
for a, b in itertools.product([False, True], repeat=2):
    case("sparse.sparse_dense_matmul", sparse([3, 3]), dense([3, 3], digit, tf.float32), adjoint_a=a, adjoint_b=b)
    case("sparse.sparse_dense_matmul", dense([3, 3], digit, tf.float32), sparse([3, 3]), adjoint_a=a, adjoint_b=b)
for x, axis in itertools.product([ragged(1, [], digit, tf.int32), sparse([3, 4], tf.int32)], [None, -1]):
    case("math.bincount", x, axis=axis)
    case("math.bincount", x, axis=axis, weights=tf.cast(x, tf.float32), maxlength=6)
    case("cast", x, tf.float64)
    case("math.square", x)
    case("math.abs", x)
for x in [T(["a", "", "b"]), T([[True, False]]), T([1j, 0], tf.complex64)]:
    case("sparse.from_dense", x)
    case("sparse.to_dense", tf.sparse.from_dense(x))
case("sparse.eye", T(3), num_columns=T(2), dtype=tf.int32)
case("sparse.eye", 0, dtype=tf.bool)
case("sparse.segment_sum", dense([4, 2], digit, tf.float32), [0, 3], [0, 2], num_segments=4, sparse_gradient=True)

for seed, alg in itertools.product([[1, 2], [-5, 2**40], T([3, -4]), T([3, 4], tf.int64)], ["auto_select", "philox"]):
    for dtype in [tf.float16, tf.bfloat16, tf.float32, tf.float64]:
        case("random.stateless_uniform", [3], seed, minval=-1.0, maxval=3.0, dtype=dtype, alg=alg)
        case("random.stateless_normal", T([2, 2]), seed, mean=1.0, dtype=dtype, alg=alg)
        case("random.stateless_truncated_normal", [], seed, stddev=2.0, dtype=dtype, alg=alg)
    for dtype in [tf.int32, tf.int64, tf.uint32, tf.uint64]:
        case("random.stateless_uniform", [3], seed, minval=None, maxval=None, dtype=dtype, alg=alg)
        case("random.stateless_uniform", [3], seed, minval=2, maxval=9, dtype=dtype, alg=alg)
    case("random.split", seed, num=3, alg=alg)
    case("random.fold_in", seed, T(7, tf.int64), alg=alg)
    case("random.stateless_gamma", [2, 3, 2], seed, T([[0.001], [1], [5]]), beta=[1.0, 2.0])
    case("random.stateless_poisson", [2, 2], seed, [0.5, 40.0], dtype=tf.float64)
    case("random.stateless_categorical", T([[0.0, 1, 2]]), 5, seed, dtype=tf.int32)

json.dump(cases, open(sys.argv[1], "w"))
