/** Installs the chainable methods on tensors and variables. `method_types.ts` documents them. */

import { TensorFlowError } from "../../ffi/error.ts";
import type { DType } from "../../meta/dtypes.ts";
import { Operand } from "../tensor/operand.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { CumsumOptions, MatMulOptions, Methods, ReduceOptions } from "./method_types.ts";
import { raw } from "./raw.ts";
import { slice } from "./slice.ts";
import { markAsSize } from "./weak_sizes.ts";

const { AddV2 } = raw;

type Op = (...args: unknown[]) => Tensor;
type Method = (this: Operand, ...args: never[]) => Tensor | Tensor[] | number;

const unary = (op: Op): Method =>
  function () {
    return op(this);
  };

const binary = (op: Op): Method =>
  function (y: unknown) {
    return op(this, y);
  };

const reduction = (op: Op): Method =>
  function (axis?: unknown, options?: ReduceOptions) {
    const attrs = options && { keep_dims: known(options, ["keepDims"]).keepDims ?? false };
    if (axis !== undefined && axis !== null) return op(this, axis, attrs);
    if (this.rank !== null) return op(this, axesOf(this.rank), attrs);
    return tidy(() => op(this, raw.Range(0, raw.Rank(this), 1), attrs));
  };

/** For an op that works along the last axis: swaps `axis` there and back. */
const alongAxis = (op: Op): Method =>
  function (axis: number = -1) {
    if (axis === -1) return op(this);
    const at = checkedAxis(this, axis, "normalize");
    const order = axesOf(this.shape.length)
      .with(at, this.shape.length - 1)
      .with(-1, at);
    return tidy(() => raw.Transpose(op(raw.Transpose(this, order)), order));
  };

const METHODS: Record<keyof Methods<DType> & string, Method> = {
  add(y: unknown) {
    return this.dtype === "string" ? raw.Add(this, y) : AddV2(this, y);
  },
  sub: binary(raw.Sub),
  mul: binary(raw.Mul),
  div: binary(raw.Div),
  floorDiv: binary(raw.FloorDiv),
  mod: binary(raw.FloorMod),
  pow: binary(raw.Pow),
  maximum: binary(raw.Maximum),
  minimum: binary(raw.Minimum),

  neg: unary(raw.Neg),
  abs() {
    if (!isComplex(this)) return raw.Abs(this);
    return raw.ComplexAbs(this, { Tout: this.dtype === "complex64" ? "float32" : "float64" });
  },
  sign: unary(raw.Sign),
  square: unary(raw.Square),
  sqrt: unary(raw.Sqrt),
  rsqrt: unary(raw.Rsqrt),
  exp: unary(raw.Exp),
  log: unary(raw.Log),
  log1p: unary(raw.Log1p),
  sin: unary(raw.Sin),
  cos: unary(raw.Cos),
  tan: unary(raw.Tan),
  tanh: unary(raw.Tanh),
  sigmoid: unary(raw.Sigmoid),
  relu: unary(raw.Relu),
  floor: unary(raw.Floor),
  ceil: unary(raw.Ceil),
  round: unary(raw.Round),
  softmax: alongAxis(raw.Softmax),
  logSoftmax: alongAxis(raw.LogSoftmax),
  clip(min: unknown, max: unknown) {
    // ClipByValue does not broadcast its bounds.
    if (typeof min !== "object" && typeof max !== "object") return raw.ClipByValue(this, min, max);
    return tidy(() => raw.Maximum(raw.Minimum(this, max), min));
  },

  equal: binary(raw.Equal),
  notEqual: binary(raw.NotEqual),
  less: binary(raw.Less),
  lessEqual: binary(raw.LessEqual),
  greater: binary(raw.Greater),
  greaterEqual: binary(raw.GreaterEqual),
  logicalAnd: binary(raw.LogicalAnd),
  logicalOr: binary(raw.LogicalOr),
  logicalXor(y: unknown) {
    return raw.NotEqual(this, y, { T: "bool" });
  },
  logicalNot: unary(raw.LogicalNot),
  where(condition: unknown, otherwise: unknown) {
    return raw.SelectV2(condition, this, otherwise);
  },

  matMul(y: unknown, options?: MatMulOptions) {
    const areMatrices = this.rank === 2 && y instanceof Operand && y.rank === 2;
    if (!options) return areMatrices ? raw.MatMul(this, y) : raw.BatchMatMulV2(this, y);
    const { transposeA = false, transposeB = false } = known(options, ["transposeA", "transposeB"]);
    if (areMatrices) return raw.MatMul(this, y, { transpose_a: transposeA, transpose_b: transposeB });
    // The batched op takes adjoints, and the adjoint of a conjugate is a transpose.
    const operand = (x: unknown, isTransposed: boolean) =>
      isTransposed && isComplex(this) ? raw.Conj(x, { T: this.dtype }) : x;
    const attrs = { adj_x: transposeA, adj_y: transposeB };
    return tidy(() => raw.BatchMatMulV2(operand(this, transposeA), operand(y, transposeB), attrs));
  },
  sum: reduction(raw.Sum),
  mean: reduction(raw.Mean),
  prod: reduction(raw.Prod),
  max: reduction(raw.Max),
  min: reduction(raw.Min),
  all: reduction(raw.All),
  any: reduction(raw.Any),
  argMax(axis: number = 0) {
    return raw.ArgMax(this, axis);
  },
  argMin(axis: number = 0) {
    return raw.ArgMin(this, axis);
  },
  cumsum(axis: number = 0, options?: CumsumOptions) {
    return raw.Cumsum(this, axis, options);
  },

  dim(axis: number) {
    const size = this.rank === null ? -1 : this.shape[checkedAxis(this, axis, "read the size")]!;
    if (size >= 0) return size;
    return markAsSize(raw.StridedSlice(raw.Shape(this), [axis], [axis + 1], [1], { shrink_axis_mask: 1 }));
  },
  reshape: binary(raw.Reshape),
  flatten() {
    return raw.Reshape(this, [-1]);
  },
  transpose(order?: unknown) {
    if (Array.isArray(order))
      return raw.Transpose(
        this,
        order.map((axis) => (axis < 0 ? axis + order.length : axis)),
      );
    if (order !== undefined) return raw.Transpose(this, order);
    if (this.rank !== null) return raw.Transpose(this, axesOf(this.rank).reverse());
    return tidy(() => raw.Transpose(this, raw.Range(raw.Sub(raw.Rank(this), 1), -1, -1)));
  },
  expandDims(axis: number = 0) {
    return raw.ExpandDims(this, axis);
  },
  squeeze(axis?: number | readonly number[]) {
    if (axis === undefined) return raw.Squeeze(this);
    const axes = [axis].flat();
    // To the op, no axes means all of them.
    return axes.length === 0 ? raw.Identity(this) : raw.Squeeze(this, { squeeze_dims: axes });
  },
  tile: binary(raw.Tile),
  broadcastTo: binary(raw.BroadcastTo),
  gather(indices: unknown, axis: number = 0) {
    return raw.GatherV2(this, indices, axis);
  },
  concat(others: unknown, axis: number = 0) {
    const parts = Array.isArray(others) ? [this, ...others] : [this, others];
    return parts.length === 1 ? raw.Identity(this) : raw.ConcatV2(parts, axis);
  },
  split(parts: number | readonly number[], axis: number = 0) {
    if (!Array.isArray(parts)) return raw.Split(axis, this, { num_split: parts });
    return raw.SplitV(this, parts, axis, { num_split: parts.length });
  },
  unstack(axis: number = 0) {
    const at = checkedAxis(this, axis, "unstack");
    const num = this.shape[at]!;
    if (num < 0) throw refusal(`unstack along axis ${axis}: its size is unknown. Use split, with a count`);
    return raw.Unpack(this, { num, axis });
  },
  slice(spec: string) {
    return slice(this, spec);
  },

  cast(dtype: DType) {
    return raw.Cast(this, { DstT: dtype });
  },
  bitcast(dtype: DType) {
    return raw.Bitcast(this, { type: dtype });
  },
};

function axesOf(rank: number): number[] {
  return Array.from({ length: rank }, (_, axis) => axis);
}

function isComplex(x: Operand): boolean {
  return x.dtype === "complex64" || x.dtype === "complex128";
}

/** `axis`, counted from the front. */
function checkedAxis(x: Operand, axis: number, action: string): number {
  const { rank } = x;
  if (rank === null) throw refusal(`${action} along axis ${axis}: the rank is unknown. Reshape it first`);
  if (!Number.isInteger(axis) || axis < -rank || axis >= rank) {
    throw refusal(`${action} along axis ${axis}: shape [${x.shape.join(", ")}] has no such axis`);
  }
  return axis < 0 ? axis + rank : axis;
}

/** Refuses a misspelt option, which would otherwise give a wrong result in silence. */
function known<Options extends object>(options: Options, names: readonly string[]): Options {
  const isObject = typeof options === "object";
  const stray = isObject ? Object.keys(options).find((name) => !names.includes(name)) : options;
  if (stray === undefined) return options;
  throw refusal(`use ${JSON.stringify(stray)} as an option: pass an object with ${names.join(" or ")}`);
}

function refusal(reason: string): TensorFlowError {
  return new TensorFlowError("INVALID_ARGUMENT", `Cannot ${reason}`);
}

for (const [name, value] of Object.entries(METHODS)) {
  Object.defineProperty(Operand.prototype, name, { value, writable: true, configurable: true });
}
