/** The chainable methods of tensors and variables, over the library. `ops/method_types.ts` documents them. */

import type { DType } from "../../meta/dtypes.ts";
import { checkOptions, refuseStray } from "../base/options.ts";
import type { Methods } from "../ops/method_types.ts";
import { installMethods } from "../ops/methods.ts";
import { raw } from "../ops/raw.ts";
import { sliceArguments } from "../ops/slice.ts";
import { inContext } from "../tensor/flatten.ts";
import type { Operand } from "../tensor/operand.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { allowingUnknownSizes } from "../tensor/unknown_sizes.ts";
import * as array from "./array/mod.ts";
import { bodyOf } from "./define.ts";
import { alongLastAxis } from "./last_axis.ts";
import { matmul } from "./linalg/products.ts";
import * as math from "./math/mod.ts";

type Body = (x: Operand, ...args: never[]) => unknown;
/** How many arguments a method takes, the options that its last may have, and what it does. */
type Method = readonly [arity: number, body: Body, options?: readonly string[]];
type Defined = Parameters<typeof bodyOf>[0];

const unary = (fn: Defined): Method => [0, bodyOf(fn)];
const binary = (fn: Defined): Method => [1, bodyOf(fn)];

/** The method's first argument is the function's option `name`. */
function withOption(fn: Defined, name: string, options?: readonly string[]): Method {
  const body = bodyOf(fn);
  return [
    options ? 2 : 1,
    (x, value: unknown, rest?: object) => body(x, { ...rest, [name]: value }),
    options,
  ];
}

function reduction(fn: Defined): Method {
  const body = bodyOf(fn);
  return [
    2,
    (x, axis: unknown, options?: { keepDims?: boolean }) => body(x, { axis, keepdims: options?.keepDims }),
    ["keepDims"],
  ];
}

const alongAxis = (op: (x: Operand) => Tensor): Method => [
  1,
  (x, axis: number = -1) => (axis === -1 ? op(x) : tidy(() => alongLastAxis(x, axis, op))),
];

const METHODS: Record<Exclude<keyof Methods<DType> & string, "dim" | "slice">, Method> = {
  add: binary(math.add),
  sub: binary(math.subtract),
  mul: binary(math.multiply),
  div: [1, raw.Div],
  floorDiv: binary(math.floordiv),
  mod: binary(math.floormod),
  pow: binary(math.pow),
  maximum: binary(math.maximum),
  minimum: binary(math.minimum),

  neg: unary(math.negative),
  abs: unary(math.abs),
  sign: unary(math.sign),
  square: unary(math.square),
  sqrt: unary(math.sqrt),
  rsqrt: unary(math.rsqrt),
  exp: unary(math.exp),
  log: unary(math.log),
  log1p: unary(math.log1p),
  sin: unary(math.sin),
  cos: unary(math.cos),
  tan: unary(math.tan),
  tanh: unary(math.tanh),
  sigmoid: unary(math.sigmoid),
  relu: [0, raw.Relu],
  floor: unary(math.floor),
  ceil: unary(math.ceil),
  round: unary(math.round),
  softmax: alongAxis(raw.Softmax),
  logSoftmax: alongAxis(raw.LogSoftmax),
  clip: [2, bodyOf(array.clipByValue)],

  equal: binary(math.equal),
  notEqual: binary(math.notEqual),
  less: binary(math.less),
  lessEqual: binary(math.lessEqual),
  greater: binary(math.greater),
  greaterEqual: binary(math.greaterEqual),
  logicalAnd: binary(math.logicalAnd),
  logicalOr: binary(math.logicalOr),
  logicalXor: binary(math.logicalXor),
  logicalNot: unary(math.logicalNot),
  where: [2, (x, condition: unknown, otherwise: unknown) => raw.SelectV2(condition, x, otherwise)],

  matMul: [2, bodyOf(matmul), ["transposeA", "transposeB"]],
  sum: reduction(math.reduceSum),
  mean: reduction(math.reduceMean),
  prod: reduction(math.reduceProd),
  max: reduction(math.reduceMax),
  min: reduction(math.reduceMin),
  all: reduction(math.reduceAll),
  any: reduction(math.reduceAny),
  variance: reduction(math.reduceVariance),
  std: reduction(math.reduceStd),
  logSumExp: reduction(math.reduceLogsumexp),
  norm: [1, bodyOf(array.norm), ["ord", "axis", "keepdims"]],
  argMax: withOption(math.argmax, "axis"),
  argMin: withOption(math.argmin, "axis"),
  cumsum: withOption(math.cumsum, "axis", ["exclusive", "reverse"]),
  topK: withOption(math.topK, "k", ["sorted"]),
  sort: [1, bodyOf(array.sort), ["axis", "direction"]],
  argSort: [1, bodyOf(array.argsort), ["axis", "direction"]],
  oneHot: [2, bodyOf(array.oneHot), ["onValue", "offValue", "axis", "dtype"]],

  reshape: binary(array.reshape),
  flatten: [0, (x) => raw.Reshape(x, [-1])],
  transpose: withOption(array.transpose, "perm"),
  expandDims: [1, (x, axis: number = 0) => raw.ExpandDims(x, axis)],
  // To the op, no axes means all of them.
  squeeze: [
    1,
    (x, axis?: number | number[]) =>
      Array.isArray(axis) && axis.length === 0 ? raw.Identity(x) : bodyOf(array.squeeze)(x, { axis }),
  ],
  tile: binary(array.tile),
  broadcastTo: binary(array.broadcastTo),
  pad: [2, bodyOf(array.pad), ["mode", "constantValues"]],
  reverse: binary(array.reverse),
  gather: [
    3,
    (x, indices: unknown, axis?: number, { batchDims = 0 }: { batchDims?: number } = {}) =>
      raw.GatherV2(x, indices, axis ?? batchDims, batchDims ? { batch_dims: batchDims } : undefined),
    ["batchDims"],
  ],
  concat: [
    2,
    (x, others: unknown, axis: number = 0) => bodyOf(array.concat)([x].concat(others as Operand), axis),
  ],
  split: [2, (x, parts: unknown, axis?: number) => bodyOf(array.split)(x, parts, { axis })],
  unstack: withOption(array.unstack, "axis"),
  withSlice: [
    2,
    (x, spec: string, value: unknown) => {
      const { bounds, masks } = sliceArguments(x, spec);
      return raw.TensorStridedSliceUpdate(x, ...bounds, value, masks);
    },
  ],

  cast: binary(array.cast),
  bitcast: binary(array.bitcast),
};

function method(name: string, [arity, body, options]: Method): (this: Operand, ...args: never[]) => unknown {
  const attempt = `run ${name}`;
  return function (...args) {
    if (options && args[arity - 1] === null) args[arity - 1] = undefined as never;
    if (options && args[arity - 1] !== undefined) checkOptions(attempt, args[arity - 1], options);
    if (args.length > arity) refuseStray(attempt, args, args.splice(arity));
    try {
      return allowingUnknownSizes(body, this, ...args);
    } catch (error) {
      throw inContext(error, attempt);
    }
  };
}

installMethods(Object.fromEntries(Object.entries(METHODS).map(([name, row]) => [name, method(name, row)])));
