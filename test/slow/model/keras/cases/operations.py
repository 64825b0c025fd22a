"""Functions between layers: those of keras.ops, and of TensorFlow in Keras 2. `x` is [2, 3, 4], `m` [2, 4, 4, 4]."""
from saving import *

OPERATORS = """
-x; x**2; 2**x; x > 0; x // 0.3; x % 0.7; 1 / x; 1 - x; abs(x); ~(x > 0); (x > 0) & (x <= 1); (x >= 0) | (x < -1)
x[0]; x[:, -1]; x[:, None, 1:, ::-1]; x[..., :2]; x[..., None]; x * np.arange(4, dtype="float32"); x @ ones
"""

KERAS = """
gelu(x); gelu(x, False); elu(x, 0.5); leaky_relu(x, 0.1); silu(x); hard_sigmoid(x); hard_swish(x); log_softmax(x, axis=1)
celu(x, 0.5); glu(x); soft_shrink(x, 0.3); hard_shrink(x); tanh_shrink(x); squareplus(x, 2)
sparse_plus(x); sparse_sigmoid(x); sparsemax(x); threshold(x, 0.1, 2.0); A.relu(x); A.relu(x, 0.1, 0.9, 0.2)
A.softmax(x); A.gelu(x); A.swish(x); A.selu(x); A.exponential(x); round(x, 1); trunc(x); exp2(x); erfc(x); erfinv(tanh(x) / 2)
hypot(x, x + 1); logaddexp(x, -x); nan_to_num(log(x)); argmin(x); argmax(x, axis=1, keepdims=True) * 0.5; argsort(x)
sum(x > 0, axis=(1, 2)); prod(x, 1); max(x, 1, initial=0.5); min(x); cumsum(x, axis=1); std(x, axis=-1); var(x, (1, 2), True)
average(x, 1); count_nonzero(x > 0, 1); moments(x, [1]); logsumexp(x); normalize(x); normalize(x, 1, 1); norm(x, axis=-1)
norm(x, 1, 1, True); flip(x, 1); split(x, [1, 3], axis=-1); split(x, 2, 2); unstack(x, axis=1); swapaxes(x, 0, -1)
moveaxis(x, -1, 0); moveaxis(x, [0, 1], [2, 0]); tile(x, [2, 1]); repeat(x, 2, axis=1); take(x, [0, -1], axis=2); roll(x, 1, axis=2)
top_k(x, 2); one_hot(argmax(x, -1), 4); logical_and(x > 0, x < 1); tril(x); triu(x, 1)
pad(x, [[0, 0], [1, 1], [0, 2]], "reflect"); dot(x, ones); matmul(x, ones[:, 0])
matmul(x, transpose(x, (0, 2, 1))); tensordot(x, ones, 1); einsum("abc,adc->abd", x, x); expand_dims(x, (0, -1)); zeros_like(x)
full_like(x, 2.0); sort(x); diff(x); where(x > 0, 1.5, x); where(x > 0, 1, 0); clip(x, 0, np.inf); cast(x > 0, "float32")
hstack([x, x]); vstack([x, x]); append(x, x, 1); reshape(x, (-1, 12)); squeeze(x[:, :1], 1); stop_gradient(x); convert_to_tensor(x)
slice(x, (0, 1, 0), (2, 2, 3)); broadcast_to(x[:, :1], (2, 3, 4)); maximum(x, 0); minimum(0.5, x); cast(x * 9, "int32") / 2
layer_normalization(x); rms_normalization(x); dot_product_attention(m, m, m); dot_product_attention(m, m, m, is_causal=True)
max_pool(m, 2); average_pool(m, 3, 1, "same"); conv(m, kernel, padding="same"); depthwise_conv(m, kernel, 2); nn.depth_to_space(m, 2)
nn.space_to_depth(m, 2); image.resize(m, (5, 2)); image.resize(m, (2, 3), "nearest", crop_to_aspect_ratio=True)
image.extract_patches(m, 2); image.rgb_to_grayscale(m[..., :3])
"""

TENSORFLOW = """
exp(x); tanh(x); identity(x); zeros_like(x); ones_like(x, "int32"); stop_gradient(x); maximum(x, 0.1); minimum(0.1, x); equal(x, x)
add(x, 1); divide(x, 2); pow(x, 2); add_n([x, x]); math.log(abs(x)); math.rsqrt(abs(x)); math.erf(x); math.divide_no_nan(x, x)
math.squared_difference(x, 1); math.scalar_mul(2.0, x); math.l2_normalize(x, axis=-1); math.top_k(x, 2); math.reduce_std(x, 1)
math.reduce_variance(x, 1, True); math.count_nonzero(x, 1); reduce_max(x, [1, 2]); reduce_logsumexp(x, 1); reduce_any(x > 0, 1)
cumsum(x, 1); argmin(x, 1, "int32"); sort(x); argsort(x, direction="DESCENDING"); round(x); atan2(x, x + 1); realdiv(x, x)
nn.relu(x); nn.swish(x); nn.gelu(x); nn.gelu(x, True); nn.softplus(x); nn.elu(x); nn.selu(x); nn.leaky_relu(x, 0.1); nn.log_softmax(x, 1)
nn.bias_add(x, ones[:, 0]); nn.moments(x, [1], keepdims=True); nn.batch_normalization(x, x / 2, x * x, None, None, 0.1)
nn.depth_to_space(m, 2); nn.space_to_depth(m, 2); nn.max_pool2d(m, 2, 2, "VALID"); nn.avg_pool(m, 2, 1, "SAME")
nn.conv2d(m, kernel, 1, "SAME"); nn.depthwise_conv2d(m, kernel, [1, 1, 1, 1], "VALID"); nn.local_response_normalization(m)
clip_by_value(x, -0.5, np.inf); clip_by_norm(x, 1, [2]); pad(x, [[0, 0], [1, 1], [0, 0]], "REFLECT")
pad(x, [[0, 0], [1, 1], [0, 0]], constant_values=1); stack([x, x], 1); unstack(x, axis=1); tile(x, [1, 2, 1]); repeat(x, 2, 1)
gather(x, [0, 2], axis=2); gather(x, argmax(x, 1) % 3, batch_dims=1); where(x > 0, x, 0.5 * x); where(x > 0, 1.0, 0.0); norm(x, axis=1)
reverse(x, [1]); roll(x, 1, 2); slice(x, [0, 1, 0], [-1, 1, 2]); strided_slice(x, [0, 0, 0], [2, 3, 4], [1, 2, 2]); split(x, [1, -1], 2)
squeeze(x[:, :1], 1); transpose(x); one_hot(argmax(x, -1), 4); x[:, : shape(x)[1] - 1]; reshape(x, (shape(x)[0], -1)); size(x); rank(x)
range(shape(x)[1]); zeros([shape(x)[0], 2]); tf.ones(shape(x)); fill(shape(x), 2.0); broadcast_to(ones[:, 0], shape(x)); eye(shape(x)[1])
sequence_mask(argmax(x, -1), 4); concat([x, zeros_like(x)], -1); concat(values=[x, x], axis=1); ensure_shape(x, [None, 3, 4])
tensordot(x, ones, 1); matmul(x, x, transpose_b=True); linalg.band_part(m, -1, 0); linalg.diag_part(m); linalg.matrix_transpose(x)
linalg.normalize(x, axis=1); convert_to_tensor(x); cast(x, int32); saturate_cast(x * 200, uint8)
image.resize(m, [5, 2], method="nearest"); image.resize(m, shape(m)[1:3] * 2); compat.v1.image.resize_bilinear(m, [5, 2], True)
image.flip_left_right(m); image.central_crop(m, 0.5); image.per_image_standardization(m)
image.resize_with_crop_or_pad(m, 2, 6); image.crop_to_bounding_box(m, 1, 1, 2, 2); image.convert_image_dtype(sigmoid(m), uint8)
image.extract_patches(m, [1, 2, 2, 1], [1, 2, 2, 1], [1, 1, 1, 1], "VALID"); abs(signal.stft(reshape(x, [-1, 12]), 4, 2))
strings.to_number(strings.lower(strings.as_string(x))); keras.applications.resnet50.preprocess_input(m[..., :3])
keras.applications.densenet.preprocess_input(m[..., :3]); keras.applications.mobilenet_v2.preprocess_input(m)
A.relu(x); A.relu(x, 0.1, 0.9); A.softmax(x); A.sigmoid(x); A.gelu(x); A.swish(x); A.hard_sigmoid(x); A.tanh(x); A.mish(x)
K.mean(x, 1); K.std(x, 1); K.clip(x, 0, 1); K.sqrt(x); K.batch_dot(x, x, 2); K.dot(x, tf.constant(ones)); K.l2_normalize(x, 1); K.batch_flatten(x)
K.permute_dimensions(x, (0, 2, 1)); K.repeat_elements(x, 2, 1); K.concatenate([x, x]); K.cast(x > 0, "float32"); K.resize_images(m, 2, 2, "channels_last")
"""

x, m = keras.Input((3, 4)), keras.Input((4, 4, 4))
data = floats(2, 3, 4), floats(2, 4, 4, 4)
names = {**vars(keras.ops if is3 else tf), "A": keras.activations, "K": keras.backend, "keras": keras, "np": np, "tf": tf}
names.update(x=x, m=m, ones=floats(4, 2), kernel=floats(2, 2, 4, 2))
formulas = re.split("; |\n", OPERATORS.strip() + (KERAS if is3 else TENSORFLOW).rstrip())
for start in range(0, len(formulas), 20):
    outputs = [(formula, y) for formula in formulas[start : start + 20] for y in tf.nest.flatten(eval(formula, names))]
    model = keras.Model([x, m], [x * 1, m * 1, *(y for _, y in outputs)])
    # Keras 2 cannot put an ellipsis in an archive.
    formats = ("keras", "h5") if is3 or "..." not in str(outputs) else ("h5",)
    save(f"operations_{start}", model, *data, formats=formats, labels=["x", "m", *(formula for formula, _ in outputs)])
