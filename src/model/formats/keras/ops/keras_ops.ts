/** The functions of `keras.ops`, by the class that a saved graph names. Their defaults are NumPy's. */
import { dimsOf } from "../../../../graph/sizes.ts";
import * as array from "../../../../library/array/mod.ts";
import { refuse } from "../../../../library/define.ts";
import { einsum } from "../../../../library/linalg/einsum.ts";
import { matmul, tensordot } from "../../../../library/linalg/products.ts";
import * as math from "../../../../library/math/mod.ts";
import { raw } from "../../../../ops/raw.ts";
import type { Tensor } from "../../../../tensor/tensor.ts";
import { policyOf } from "../layers/options.ts";
import { each, type Fn, getItem, type Operation, op } from "./operation.ts";
import { booleans, floats, promoted } from "./promotion.ts";

const FLOAT_MAX = 3.4028234663852886e38;

const unary = (fn: Fn) => op("x", (x) => fn(x));
const inexact = (fn: Fn) => op("x", (x) => fn(floats(x)));
const binary = (fn: Fn) => op("x1 x2", (x, y) => fn(...promoted([x, y])));
const logical = (fn: Fn) => op("x1 x2", (x, y) => fn(booleans(x), booleans(y)));
const reduction = (convert: Fn) => (fn: Fn) =>
  op("x axis keepdims", (x, axis, keepdims) => fn(convert(x), { axis, keepdims }));
const bounded = (bound: Fn) => (fn: Fn) =>
  op("x axis keepdims initial", (x, axis, keepdims, initial) => {
    const found = fn(x, { axis, keepdims });
    return initial === undefined ? found : bound(found, initial);
  });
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

function split(x: Tensor, at: number | number[], axis = 0): Tensor[] {
  if (typeof at === "number") return array.split(x, at, { axis }) as unknown as Tensor[];
  return [0, ...at].map((start, i) => along(x, axis, { start, stop: at[i] }));
}

/** `x[..., part]`, with the part at that axis. */
function along(x: Tensor, axis: number, part: object): Tensor {
  return getItem(
    x,
    axesOf(x)
      .map(() => ({}))
      .with(axis, part),
  );
}

const triangle = (keeps: Fn) =>
  op("x k", (x, k = 0) => {
    const [rows, columns] = [-2, -1].map((axis) => raw.Range(0, x.dim(axis), 1));
    return raw.SelectV2(keeps(columns, rows!.expandDims(1).add(k)), x, raw.ZerosLike(x));
  });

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
    ...each({ Erfc: math.erfc, Erfinv: math.erfinv }, inexact),
    Exp2: inexact((x) => math.pow(2, x)),
    Trunc: inexact((x) => raw.SelectV2(x.less(0), math.ceil(x), math.floor(x))),
    NanToNum: op("x nan posinf neginf", (x, nan = 0, high = FLOAT_MAX, low = -FLOAT_MAX) =>
      raw.SelectV2(
        math.isNan(x),
        nan,
        raw.SelectV2(math.isInf(x), raw.SelectV2(x.less(0), low, high, { T: x.dtype }), x),
      ),
    ),
    Log2: inexact((x) => math.log(x).div(Math.LN2)),
    Log10: inexact((x) => math.log(x).div(Math.LN10)),
    Round: op("x decimals", (x, decimals) =>
      decimals ? math.round(x.mul(10 ** decimals)).div(10 ** decimals) : math.round(x),
    ),

    ...each({ Add: math.add, Subtract: math.subtract, Multiply: math.multiply, Power: math.pow }, binary),
    ...each({ Maximum: math.maximum, Minimum: math.minimum, Arctan2: math.atan2 }, binary),
    ...each({ Mod: math.floormod, FloorDivide: math.floordiv, DivideNoNan: math.divideNoNan }, binary),
    ...each({ Equal: math.equal, NotEqual: math.notEqual, Less: math.less, Greater: math.greater }, binary),
    ...each({ LessEqual: math.lessEqual, GreaterEqual: math.greaterEqual }, binary),
    ...each({ Divide: math.divide, TrueDivide: math.divide }, (fn: Fn) =>
      op("x1 x2", (x, y) => fn(...promoted([x, y], "float32"))),
    ),
    ...each({ LogicalAnd: math.logicalAnd, LogicalOr: math.logicalOr, LogicalXor: math.logicalXor }, logical),
    Hypot: binary((x, y) => math.sqrt(floats(x.square().add(y.square())))),
    Logaddexp: binary((x, y) => math.maximum(x, y).add(math.log1p(math.exp(math.abs(x.sub(y)).neg())))),
    LogicalNot: unary((x) => math.logicalNot(booleans(x))),
    Clip: op("x x_min x_max", (x, low = -Infinity, high = Infinity) =>
      (array.clipByValue as Fn)(...promoted([x, low, high])),
    ),
    Where: op("condition x1 x2", (condition, x, y) =>
      (raw.SelectV2 as Fn)(booleans(condition), ...promoted([x, y])),
    ),
    ConvertToTensor: op("x dtype", (x, dtype) => array.cast(x, dtype ?? x.dtype)),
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
    ...each({ Max: math.reduceMax, Amax: math.reduceMax }, bounded(math.maximum)),
    ...each({ Min: math.reduceMin, Amin: math.reduceMin }, bounded(math.minimum)),
    ...each({ Mean: math.reduceMean, Var: math.reduceVariance, Std: math.reduceStd }, reduction(floats)),
    ...each({ Logsumexp: math.reduceLogsumexp }, reduction(floats)),
    ...each({ Any: math.reduceAny, All: math.reduceAll }, reduction(booleans)),
    ...each({ Argmax: math.argmax, Argmin: math.argmin }, extreme),
    ...each({ Cumsum: math.cumsum, Cumprod: math.cumprod }, scan),
    CountNonzero: op("x axis", (x, axis) => math.countNonzero(x, { axis, dtype: "int32" })),
    Average: op("x weights axis", (x, weights, axis) =>
      weights === undefined ? math.reduceMean(floats(x), { axis }) : refuse("its weights are not supported"),
    ),
    Norm: op("x ord axis keepdims", (x, ord, axis, keepdims) =>
      typeof axis === "number" || ord === undefined
        ? array.norm(floats(x), { ord, axis, keepdims })
        : refuse("it takes an ord only along one axis"),
    ),
    Argsort: op("x axis", (x, axis) => array.argsort(x, { axis, stable: true })),
    Sort: op("x axis", (x, axis) => array.sort(x, { axis })),
    TopK: op("x k sorted", (x, k, sorted) => [...raw.TopKV2(x, k, { sorted })]),

    GetItem: op("x key", getItem),
    Reshape: op("x newshape", (x, shape) => array.reshape(x, [shape].flat())),
    Ravel: unary(flat),
    Transpose: op("x axes", (x, perm) => array.transpose(x, { perm })),
    Swapaxes: op("x axis1 axis2", (x, a, b) => {
      const axes = axesOf(x);
      return array.transpose(x, { perm: axes.with(a, axes.at(b)!).with(b, axes.at(a)!) });
    }),
    Moveaxis: op("x source destination", (x, ...ends) => {
      const [from, to] = ends.map((axes) => [axes].flat().map((axis) => (axis + x.rank) % x.rank));
      const others = axesOf(x).filter((axis) => !from!.includes(axis));
      return array.transpose(x, {
        perm: axesOf(x).map((axis) => from![to!.indexOf(axis)] ?? others.shift()!),
      });
    }),
    ExpandDims: op("x axis", (x, axis) => {
      const axes = [axis].flat().map((at, _, all) => (at < 0 ? at + x.rank + all.length : at));
      return axes.sort((a, b) => a - b).reduce((y, at) => array.expandDims(y, at), x);
    }),
    Squeeze: op("x axis", (x, axis) => array.squeeze(x, { axis })),
    BroadcastTo: op("x shape", (x, shape) => array.broadcastTo(x, shape)),
    Concatenate: op("xs axis", (xs, axis = 0) => array.concat(promoted(xs), axis)),
    Hstack: op("xs", (xs) => array.concat(promoted(xs), xs[0].rank > 1 ? 1 : 0)),
    Vstack: op("xs", (xs) => (xs[0].rank > 1 ? array.concat(promoted(xs), 0) : array.stack(promoted(xs)))),
    Append: op("x1 x2 axis", (x, y, axis) =>
      array.concat(
        promoted([x, y]).map((each) => (axis === undefined ? flat(each) : each)),
        axis ?? 0,
      ),
    ),
    Slice: op("inputs start_indices shape", (x, begin, size) => array.slice(x, begin, size)),
    Diff: op("a n axis", (x, n = 1, axis = -1) =>
      n === 1
        ? along(x, axis, { start: 1 }).sub(along(x, axis, { stop: -1 }))
        : refuse("it takes one difference"),
    ),
    ...each({ Tril: math.lessEqual, Triu: math.greaterEqual }, triangle),
    FullLike: op("x fill_value dtype", (x, value, dtype) =>
      array.cast(array.fill(dimsOf(x), value), dtype ?? x.dtype),
    ),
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
  };
}
