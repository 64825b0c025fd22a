/** The functions of `keras.ops`, by the class that a saved graph names. Their defaults are NumPy's. */
import { dimsOf } from "../../../../graph/sizes.ts";
import * as array from "../../../../library/array/mod.ts";
import { refuse } from "../../../../library/define.ts";
import * as image from "../../../../library/image/mod.ts";
import { einsum } from "../../../../library/linalg/einsum.ts";
import { matmul, tensordot } from "../../../../library/linalg/products.ts";
import * as math from "../../../../library/math/mod.ts";
import * as nn from "../../../../nn/nn.ts";
import { raw } from "../../../../ops/raw.ts";
import type { Tensor } from "../../../../tensor/tensor.ts";
import { policyOf } from "../layers/options.ts";
import { each, getItem, type Operation, op, type Unchecked } from "./operation.ts";
import { booleans, floats, promoted } from "./promotion.ts";

type Fn = (...args: Unchecked[]) => Tensor;

const unary = (fn: Fn) => op("x", (x) => fn(x));
const inexact = (fn: Fn) => op("x", (x) => fn(floats(x)));
const binary = (fn: Fn) => op("x1 x2", (x, y) => fn(...promoted([x, y])));
const logical = (fn: Fn) => op("x1 x2", (x, y) => fn(booleans(x), booleans(y)));
const reduction = (convert: Fn) => (fn: Fn) =>
  op("x axis keepdims", (x, axis, keepdims) => fn(convert(x), { axis, keepdims }));
const counted = (x: Tensor) => promoted([x], "int32")[0]!;
const flat = (x: Tensor) => x.reshape([-1]);
const axesOf = (x: Tensor) => Array.from({ length: x.rank! }, (_, axis) => axis);

const extreme = (fn: Fn) =>
  op("x axis keepdims", (x, axis, keepdims) => {
    const at = fn(axis === undefined ? flat(x) : x, { axis, outputType: "int32" });
    if (!keepdims) return at;
    return axis === undefined ? at.reshape(axesOf(x).fill(1)) : array.expandDims(at, axis);
  });

const scan = (fn: Fn) =>
  op("x axis dtype", (x, axis, dtype) =>
    fn(array.cast(axis === undefined ? flat(x) : x, dtype ?? counted(x).dtype), { axis }),
  );

const normalizing = (fn: Fn) =>
  op("x axis", (x, axis = -1) => {
    if (typeof axis !== "number") refuse("it takes one axis");
    return fn(x, { axis });
  });

function split(x: Tensor, at: number | number[], axis = 0): Tensor[] {
  if (typeof at === "number") return array.split(x, at, { axis }) as unknown as Tensor[];
  const before = axesOf(x).slice(0, axis < 0 ? axis + x.rank! : axis);
  return [0, ...at].map((start, i) => getItem(x, [...before.map(() => ({})), { start, stop: at[i] }]));
}

function moved(x: Tensor, move: (axes: number[]) => void): Tensor {
  const perm = axesOf(x);
  move(perm);
  return array.transpose(x, { perm });
}

export function kerasOps(): Record<string, Operation> {
  return {
    ...each({ Abs: math.abs, Absolute: math.abs, Negative: math.negative, Sign: math.sign }, unary),
    ...each({ Square: math.square, Copy: raw.Identity, StopGradient: raw.StopGradient }, unary),
    ...each({ Isnan: math.isNan, Isinf: math.isInf, Isfinite: math.isFinite }, inexact),
    ...each({ Exp: math.exp, Expm1: math.expm1, Log: math.log, Log1p: math.log1p, Erf: math.erf }, inexact),
    ...each({ Sqrt: math.sqrt, Rsqrt: math.rsqrt, Reciprocal: math.reciprocal }, inexact),
    ...each({ Floor: math.floor, Ceil: math.ceil, Sin: math.sin, Cos: math.cos, Tan: math.tan }, inexact),
    ...each({ Sinh: math.sinh, Cosh: math.cosh, Tanh: math.tanh }, inexact),
    ...each({ Arcsin: math.asin, Arccos: math.acos, Arctan: math.atan }, inexact),
    ...each({ Arcsinh: math.asinh, Arccosh: math.acosh, Arctanh: math.atanh }, inexact),
    ...each({ Relu: nn.relu, Relu6: nn.relu6, Sigmoid: nn.sigmoid, Silu: nn.silu, Selu: nn.selu }, inexact),
    ...each({ Softplus: nn.softplus, Softsign: nn.softsign, LogSigmoid: math.logSigmoid }, inexact),
    ...each({ HardSigmoid: nn.hardSigmoid, HardSilu: nn.hardSilu, HardTanh: nn.hardTanh }, inexact),
    Log2: inexact((x) => math.log(x).div(Math.LN2)),
    Log10: inexact((x) => math.log(x).div(Math.LN10)),
    Round: op("x decimals", (x, decimals) =>
      decimals ? math.round(x.mul(10 ** decimals)).div(10 ** decimals) : math.round(x),
    ),
    LeakyRelu: op("x negative_slope", (x, slope) => nn.leakyRelu(x, slope)),
    Elu: op("x alpha", (x, alpha = 1) => raw.SelectV2(x.greater(0), x, nn.elu(x).mul(alpha))),
    Gelu: op("x approximate", (x, approximate = true) => nn.gelu(x, { approximate })),
    ...each({ Softmax: nn.softmax, LogSoftmax: nn.logSoftmax }, normalizing),

    ...each({ Add: math.add, Subtract: math.subtract, Multiply: math.multiply, Power: math.pow }, binary),
    ...each({ Maximum: math.maximum, Minimum: math.minimum, Arctan2: math.atan2 }, binary),
    ...each({ Mod: math.floormod, FloorDivide: math.floordiv, DivideNoNan: math.divideNoNan }, binary),
    ...each({ Equal: math.equal, NotEqual: math.notEqual, Less: math.less, Greater: math.greater }, binary),
    ...each({ LessEqual: math.lessEqual, GreaterEqual: math.greaterEqual }, binary),
    ...each({ Divide: math.divide, TrueDivide: math.divide }, (fn: Fn) =>
      op("x1 x2", (x, y) => fn(...promoted([x, y], "float32"))),
    ),
    ...each({ LogicalAnd: math.logicalAnd, LogicalOr: math.logicalOr, LogicalXor: math.logicalXor }, logical),
    LogicalNot: unary((x) => math.logicalNot(booleans(x))),
    Clip: op("x x_min x_max", (x, low = -Infinity, high = Infinity) =>
      (array.clipByValue as Fn)(...promoted([x, low, high])),
    ),
    Where: op("condition x1 x2", (condition, x, y) =>
      (raw.SelectV2 as Fn)(booleans(condition), ...promoted([x, y])),
    ),
    Cast: op("x dtype", (x, dtype) => array.cast(x, policyOf(dtype) as "float32")),

    Matmul: binary((x, y) =>
      x.rank > 1 && y.rank > 1 ? matmul(x, y) : tensordot(x, y, [[x.rank - 1], [Math.max(0, y.rank - 2)]]),
    ),
    Dot: binary((x, y) => tensordot(x, y, [[x.rank - 1], [Math.max(0, y.rank - 2)]])),
    Tensordot: op("x1 x2 axes", (x, y, axes = 2) => tensordot(x, y, axes)),
    Einsum: op("x1 x2 x3 x4 x5 subscripts", (...args) =>
      einsum(args.at(-1), ...promoted(args.slice(0, -1).filter((x) => x !== undefined))),
    ),

    ...each({ Sum: math.reduceSum, Prod: math.reduceProd }, reduction(counted)),
    ...each({ Max: math.reduceMax, Amax: math.reduceMax }, reduction(raw.Identity)),
    ...each({ Min: math.reduceMin, Amin: math.reduceMin }, reduction(raw.Identity)),
    ...each({ Mean: math.reduceMean, Var: math.reduceVariance, Std: math.reduceStd }, reduction(floats)),
    ...each({ Logsumexp: math.reduceLogsumexp }, reduction(floats)),
    ...each({ Any: math.reduceAny, All: math.reduceAll }, reduction(booleans)),
    ...each({ Argmax: math.argmax, Argmin: math.argmin }, extreme),
    ...each({ Cumsum: math.cumsum, Cumprod: math.cumprod }, scan),
    Normalize: op("x axis order epsilon", (x, axis = -1, order = 2, epsilon = 1e-7) => {
      const norm = math.reduceSum(math.abs(x).pow(order), { axis, keepdims: true });
      return x.div(math.maximum(norm, epsilon ** order).pow(1 / order));
    }),
    Sort: op("x axis", (x, axis) => array.sort(x, { axis })),
    TopK: op("x k sorted", (x, k, sorted) => [...raw.TopKV2(x, k, { sorted })]),

    GetItem: op("x key", getItem),
    Reshape: op("x newshape", (x, shape) => array.reshape(x, [shape].flat())),
    Ravel: unary(flat),
    Transpose: op("x axes", (x, perm) => array.transpose(x, { perm })),
    Swapaxes: op("x axis1 axis2", (x, a, b) =>
      moved(x, (axes) => axes.splice(0, x.rank, ...axes.with(a, axes.at(b)!).with(b, axes.at(a)!))),
    ),
    Moveaxis: op("x source destination", (x, from, to) => {
      if (typeof from !== "number") refuse("it moves one axis");
      return moved(x, (axes) => axes.splice((to + x.rank) % x.rank, 0, ...axes.splice(from, 1)));
    }),
    ExpandDims: op("x axis", (x, axis) => {
      const axes = [axis].flat().map((at, _, all) => (at < 0 ? at + x.rank + all.length : at));
      return axes.sort((a, b) => a - b).reduce((y, at) => array.expandDims(y, at), x);
    }),
    Squeeze: op("x axis", (x, axis) => array.squeeze(x, { axis })),
    BroadcastTo: op("x shape", (x, shape) => array.broadcastTo(x, shape)),
    Concatenate: op("xs axis", (xs, axis = 0) => array.concat(promoted(xs), axis)),
    Stack: op("x axis", (xs, axis) => array.stack(promoted(xs), { axis })),
    Unstack: op("x num axis", (x, num, axis) => array.unstack(x, { num, axis })),
    Split: op("x indices_or_sections axis", split),
    Repeat: op("x repeats axis", (x, repeats, axis) => array.repeat(x, repeats, { axis })),
    Tile: op("x repeats", (x, given) => {
      const rank = Math.max(x.rank, [given].flat().length);
      const padded = (sizes: unknown[]) => [...Array(rank - sizes.length).fill(1), ...sizes];
      return array.tile(x.reshape(padded(dimsOf(x))), padded([given].flat()));
    }),
    Flip: op("x axis", (x, axis = axesOf(x)) => array.reverse(x, axis)),
    Roll: op("x shift axis", (x, shift, axis) =>
      axis === undefined ? array.roll(flat(x), shift, 0).reshape(dimsOf(x)) : array.roll(x, shift, axis),
    ),
    Take: op("x indices axis", (given, indices, axis) => {
      const x = axis === undefined ? flat(given) : given;
      const at = raw.FloorMod(array.cast(indices, "int32"), x.dim(axis ?? 0));
      return array.gather(x, at, { axis });
    }),
    Pad: op("x constant_values pad_width mode", (x, constantValues, widths, mode = "constant") =>
      array.pad(x, widths.length === 1 ? axesOf(x).map(() => widths[0]) : widths, {
        mode: mode.toUpperCase(),
        constantValues,
      }),
    ),
    ...each({ ZerosLike: array.zerosLike, OnesLike: array.onesLike }, (fn: Fn) =>
      op("x dtype", (x, dtype) => fn(x, { dtype })),
    ),
    OneHot: op("x num_classes axis dtype sparse", (x, depth, axis, dtype, sparse) =>
      sparse
        ? refuse("sparse is not supported")
        : array.oneHot(raw.Cast(x, { DstT: "int64" }), depth, { axis, dtype }),
    ),
    Resize: op(
      "images size interpolation antialias crop_to_aspect_ratio pad_to_aspect_ratio fill_mode fill_value data_format",
      (x, size, method, antialias, crops, pads, _mode, _value, format) => {
        if (crops || pads || format === "channels_first") refuse("it only stretches, with channels last");
        return array.cast(image.resize(x, size, { method, antialias }), x.dtype);
      },
    ),
  };
}
