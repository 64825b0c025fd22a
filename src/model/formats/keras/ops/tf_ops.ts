/** The functions of TensorFlow that Keras 2 records as a TFOpLambda. The library has them by the same names. */
import * as array from "../../../../library/array/mod.ts";
import * as image from "../../../../library/image/mod.ts";
import * as linalg from "../../../../library/linalg/mod.ts";
import { norm } from "../../../../library/linalg/norms.ts";
import { tensordot } from "../../../../library/linalg/products.ts";
import * as math from "../../../../library/math/mod.ts";
import * as nn from "../../../../nn/nn.ts";
import { raw } from "../../../../ops/raw.ts";
import { entryOf } from "../config/values.ts";
import { camelCase } from "../layers/options.ts";
import { getItem, type Operation, op, type Unchecked } from "./operation.ts";

/** The required parameters of the functions that take more than one. The rest are the library's options. */
const REQUIRED: Record<string, string> = {
  broadcast_to: "input shape",
  cast: "x dtype",
  clip_by_value: "t clip_value_min clip_value_max",
  concat: "values axis",
  ensure_shape: "x shape",
  expand_dims: "input axis",
  fill: "dims value",
  gather: "params indices",
  gather_nd: "params indices",
  one_hot: "indices depth",
  pad: "tensor paddings",
  repeat: "input repeats",
  reshape: "tensor shape",
  reverse: "tensor axis",
  roll: "input shift axis",
  slice: "input_ begin size",
  split: "value num_or_size_splits",
  tile: "input multiples",
  matmul: "a b",
  matvec: "a b",
  bias_add: "value bias",
  depth_to_space: "input block_size",
  space_to_depth: "input block_size",
  resize: "images size",
  ...Object.fromEntries(
    "avg_pool avg_pool1d avg_pool2d max_pool max_pool1d max_pool2d"
      .split(" ")
      .map((name) => [name, "input ksize strides padding"]),
  ),
};

/** Of `tf.image`, which can also read and write files, only these. */
const IMAGE =
  /^image\.(resize|flip_left_right|flip_up_down|rgb_to_grayscale|grayscale_to_rgb|rgb_to_hsv|hsv_to_rgb|per_image_standardization|sobel_edges)$/;

function special(): Record<string, Operation> {
  const binary = (fn: (x: Unchecked, y: Unchecked) => unknown) => op("x y", (x, y) => fn(x, y));
  return {
    "__operators__.add": binary(math.add),
    "__operators__.getitem": op("tensor slice_spec var", (x, key) => getItem(x, key)),
    "math.truediv": binary(math.divide),
    "compat.v1.floor_div": binary(math.floordiv),
    stop_gradient: op("input", (x) => raw.StopGradient(x)),
    realdiv: binary(raw.RealDiv),
    convert_to_tensor: op("value dtype dtype_hint", (x, dtype) => array.cast(x, dtype ?? x.dtype)),
    tensordot: op("a b axes", (a, b, axes) => tensordot(a, b, axes)),
    "nn.leaky_relu": op("features alpha", (x, alpha) => nn.leakyRelu(x, alpha)),
    "nn.silu": op("features beta", (x, beta = 1) => x.mul(nn.sigmoid(x.mul(beta)))),
    "math.softplus": op("features", (x) => nn.softplus(x)),
  };
}

/** The operation for a name such as "math.reduce_sum", that is called with these keywords. */
export function tfOperation(symbol: string, keywords: readonly string[]): Operation | undefined {
  const known = entryOf(special(), symbol);
  if (known) return known;
  const [, space = "", name = ""] = /^(?:compat\.v1\.)?(?:(\w+)\.)?([a-z\d_]+)$/.exec(symbol) ?? [];
  const spaces = { "": { ...array, norm }, math, linalg, nn, ...(IMAGE.test(symbol) && { image }) };
  const fn = entryOf(entryOf<Record<string, unknown>>(spaces, space) ?? {}, camelCase(name));
  if (typeof fn !== "function") return undefined;
  const isBinary = space !== "" && keywords.includes("y");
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
