/** The functions of TensorFlow that Keras 2 records as a TFOpLambda. The library has them by the same names. */
import * as array from "../../../../library/array/mod.ts";
import * as image from "../../../../library/image/mod.ts";
import * as linalg from "../../../../library/linalg/mod.ts";
import * as math from "../../../../library/math/mod.ts";
import * as signal from "../../../../library/signal/mod.ts";
import * as strings from "../../../../library/strings/mod.ts";
import * as nn from "../../../../nn/nn.ts";
import { raw } from "../../../../ops/raw.ts";
import { entryOf } from "../config/values.ts";
import { camelCase } from "../layers/options.ts";
import { type Fn, getItem, type Operation, op, type Unchecked } from "./operation.ts";

/** The required parameters of the functions that take more than one. The rest are the library's options. */
const REQUIRED: Record<string, string> = Object.fromEntries(
  `atan2 y x; band_part input num_lower num_upper; batch_normalization x mean variance offset scale variance_epsilon;
  bias_add value bias; boolean_mask tensor mask; broadcast_to input shape; cast x dtype; clip_by_norm t clip_norm;
  clip_by_value t clip_value_min clip_value_max; complex real imag; concat values axis;
  ensure_shape x shape; expand_dims input axis; fill dims value; gather params indices; gather_nd params indices;
  linspace start stop num; matmul|matvec|cross a b; moments x axes; one_hot indices depth; pad tensor paddings;
  repeat input repeats; reshape tensor shape; reverse tensor axis; roll input shift axis; saturate_cast value dtype;
  slice input_ begin size; split value num_or_size_splits; strided_slice input_ begin end; tensordot a b axes;
  tile input multiples; depth_to_space|space_to_depth input block_size; conv2d|conv3d input filters strides padding;
  conv1d input filters stride padding; depthwise_conv2d input filter strides padding;
  avg_pool|avg_pool1d|avg_pool2d|avg_pool3d|max_pool|max_pool1d|max_pool2d|max_pool3d input ksize strides padding;
  resize images size; central_crop image central_fraction; convert_image_dtype image dtype;
  resize_with_crop_or_pad|resize_with_pad image target_height target_width;
  crop_to_bounding_box|pad_to_bounding_box image offset_height offset_width target_height target_width;
  crop_and_resize image boxes box_indices crop_size; extract_patches images sizes strides rates padding;
  frame|stft signals frame_length frame_step; regex_replace input pattern rewrite; substr input pos len;
  to_hash_bucket_fast input num_buckets`
    .split(/;\s+/)
    .map((entry) => entry.split(" "))
    .flatMap(([names, ...parameters]) => names!.split("|").map((name) => [name, parameters.join(" ")])),
);

/** These are in `tf.nn` or `tf.image` here, and read files, draw random numbers, or take no tensors. */
const EXCLUDED = /^(read|write|random_\w+|summary|set_trainable|input_size|collect_losses)$/;

function special(): Record<string, Operation> {
  const binary = (fn: (x: Unchecked, y: Unchecked) => unknown) => op("x y", (x, y) => fn(x, y));
  const oldResize = (resize: Fn) =>
    op("images size align_corners half_pixel_centers", (x, size, align_corners, half_pixel_centers) =>
      resize(x, size, { align_corners, half_pixel_centers }),
    );
  return {
    "__operators__.add": binary(math.add),
    "__operators__.getitem": op("tensor slice_spec var", (x, key) => getItem(x, key)),
    "math.truediv": binary(math.divide),
    "compat.v1.floor_div": binary(math.floordiv),
    stop_gradient: op("input", (x) => raw.StopGradient(x)),
    realdiv: binary(raw.RealDiv),
    convert_to_tensor: op("value dtype dtype_hint", (x, dtype) => array.cast(x, dtype ?? x.dtype)),
    "nn.leaky_relu": op("features alpha", (x, alpha) => nn.leakyRelu(x, alpha)),
    "nn.silu": op("features beta", (x, beta = 1) => x.mul(nn.sigmoid(x.mul(beta)))),
    "compat.v1.math.scalar_mul": op("scalar x", (scalar, x) => x.mul(scalar)),
    "compat.v1.image.resize_bilinear": oldResize(raw.ResizeBilinear),
    "compat.v1.image.resize_nearest_neighbor": oldResize(raw.ResizeNearestNeighbor),
    "compat.v1.nn.conv2d": op(
      "input filter strides padding use_cudnn_on_gpu data_format dilations filters",
      (x, filter, strides, padding, _, dataFormat, dilations, filters = filter) =>
        nn.conv2d(x, filters, strides, padding, { dataFormat, dilations }),
    ),
    "keras.backend.batch_flatten": op("x", (x) => new nn.Flatten().forward(x)),
    "math.softplus": op("features", (x) => nn.softplus(x)),
  };
}

/** The operation for a name such as "math.reduce_sum", that is called with these keywords. */
export function tfOperation(symbol: string, keywords: readonly string[]): Operation | undefined {
  const known = entryOf(special(), symbol);
  if (known) return known;
  const [, space = "", name = ""] = /^(?:compat\.v1\.)?(?:(\w+)\.)?([a-z\d_]+)$/.exec(symbol) ?? [];
  if (EXCLUDED.test(name) || symbol.startsWith("compat.v1.image.")) return undefined;
  const spaces = { "": array, dtypes: array, math, linalg, nn, image, signal, strings };
  const fn = entryOf(entryOf<Record<string, unknown>>(spaces, space) ?? {}, camelCase(name));
  if (typeof fn !== "function") return undefined;
  const isBinary = space === "math" && keywords.includes("y");
  const required = (entryOf(REQUIRED, name) ?? (isBinary ? "x y" : "first")).split(" ");
  const optional = keywords.filter((keyword) => !required.includes(keyword));
  return {
    parameters: [...required, ...optional],
    compute(args) {
      const options = optional.flatMap((key) => (key in args ? [[camelCase(key), args[key]]] : []));
      const values = required.map((key) => args[key]);
      return options.length > 0 ? fn(...values, Object.fromEntries(options)) : fn(...values);
    },
  };
}
