import type * as js from "@tensorflow/tfjs-core";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { tensor } from "../../tensor/create.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { sameShape } from "../backend.ts";
import {
  float,
  type Kernel,
  type Kernels,
  named,
  numeric,
  onFloats,
  onNumbers,
  op,
  promoted,
} from "./kernel.ts";

type Binary = (a: Tensor, b: Tensor) => Tensor;

/** TensorFlow broadcasts over no more axes than this. */
const BROADCAST_RANK = 5;

function broadcasting(binary: Binary): Binary {
  return (a, b) => {
    const rank = Math.max(a.shape.length, b.shape.length);
    if (rank <= BROADCAST_RANK || sameShape(a.shape, b.shape) || a.size === 1 || b.size === 1)
      return binary(a, b);
    const shape = raw.BroadcastArgs([...a.shape], [...b.shape]).toArray() as number[];
    const tiled = (x: Tensor) => {
      const own = [...new Array<number>(rank - x.shape.length).fill(1), ...x.shape];
      const repeats = own.map((size, axis) => (size === 1 ? shape[axis] : 1));
      return raw.Tile(raw.Reshape(x, own), repeats);
    };
    return binary(tiled(a), tiled(b));
  };
}

function promoting(binary: Binary): Kernel {
  const run = broadcasting(binary);
  return ({ a, b }) => (a.dtype === b.dtype && a.dtype !== "bool" ? run(a, b) : run(...promoted(a, b)));
}

function arithmetic(binary: Binary): Kernel {
  const kernel = promoting(binary);
  return (inputs, attrs) => {
    const result = kernel(inputs, attrs) as Tensor;
    return inputs.a.dtype === "bool" && inputs.b.dtype === "bool" ? castTo(result, "bool") : result;
  };
}

/** An integer over zero is 0 in TensorFlow.js, and an error in TensorFlow. */
function dividing(divide: Binary): Binary {
  return (a, b) => {
    if (b.dtype !== "int32") return divide(a, b);
    const isZero = raw.Equal(b, 0);
    return raw.SelectV2(isZero, 0, divide(a, raw.SelectV2(isZero, 1, b)));
  };
}

/** TensorFlow does not order strings, so their ranks are compared. */
function ordering(compare: Binary): Binary {
  return (a, b) => {
    if (a.dtype !== "string") return compare(a, b);
    const textsOf = (x: Tensor) => raw.Reshape(x, [-1]).toArray() as string[];
    const [left, right] = [textsOf(a), textsOf(b)];
    const ranks = new Map([...left, ...right].sort().map((text, rank) => [text, rank]));
    const ranked = (texts: string[], { shape }: Tensor) =>
      tensor(
        Int32Array.from(texts, (text) => ranks.get(text)!),
        { shape },
      );
    return compare(ranked(left, a), ranked(right, b));
  };
}

/** TensorFlow refuses an integer's negative powers. */
const pow: Binary = (a, b) =>
  a.dtype === "int32" ? cast(raw.Pow(castTo(a, "float64"), castTo(b, "float64")), "int32") : raw.Pow(a, b);

function cast(x: Tensor, dtype: js.DataType): Tensor {
  if (x.dtype === dtype) return x;
  if (x.dtype === "complex64") return cast(raw.Real(x), dtype);
  if (dtype === "complex64") return raw.Complex(float(x), raw.ZerosLike(float(x)));
  // What is not finite becomes 0 in an Int32Array, and whatever the processor likes in TensorFlow.
  return castTo(dtype === "int32" && x.dtype !== "bool" ? raw.SelectV2(raw.IsFinite(x), x, 0) : x, dtype);
}

/** NaN stays NaN. A `Select` would take several times as long. */
function step(x: Tensor, alpha: number): Tensor {
  const above = raw.Maximum(raw.Sign(x), 0);
  return alpha === 0 ? above : raw.AddV2(above, raw.Mul(raw.Sub(1, above), alpha));
}

export const prelu = (x: Tensor, alpha: Tensor): Tensor =>
  raw.AddV2(raw.Maximum(x, 0), raw.Mul(raw.Minimum(float(x), 0), alpha));

export const ELEMENTWISE: Kernels = {
  ...named(
    `Acos Acosh Asin Asinh Atan Atanh Cos Cosh Elu Erf Exp Expm1 IsFinite IsInf IsNan Log Log1p Reciprocal Rsqrt
    Selu Sigmoid Sin Sinh Softplus Sqrt Tan Tanh`,
    (name) =>
      ({ x }) =>
        op(name)(float(x)),
  ),
  ...named(
    "Abs Neg Relu Relu6 Square",
    (name) =>
      ({ x }) =>
        onNumbers(x, op(name)),
  ),
  ...named(
    "Ceil Floor Round",
    (name) =>
      ({ x }) =>
        x.dtype === "float32" ? op(name)(x) : x,
  ),
  Sign: ({ x }) => onFloats(x, (x) => raw.SelectV2(raw.IsNan(x), 0, raw.Sign(x))),
  Step: ({ x }, { alpha }: js.StepAttrs) => onFloats(x, (x) => step(x, alpha)),
  LeakyRelu: ({ x }, { alpha }: js.LeakyReluAttrs) => raw.LeakyRelu(float(x), { alpha }),
  Prelu: ({ x, alpha }) => prelu(float(x), float(alpha)),
  EluGrad: ({ dy, y }) => raw.EluGrad(dy, y),
  ClipByValue: ({ x }, { clipValueMin, clipValueMax }: js.ClipByValueAttrs) =>
    x.dtype === "float32"
      ? raw.ClipByValue(x, clipValueMin, clipValueMax)
      : castTo(raw.ClipByValue(castTo(x, "float64"), clipValueMin, clipValueMax), x.dtype),
  Cast: ({ x }, { dtype }: js.CastAttrs) => cast(x, dtype),

  ...named("Maximum Minimum SquaredDifference Sub", (name) => arithmetic(op(name))),
  Add: arithmetic(raw.AddV2),
  Multiply: arithmetic(raw.Mul),
  Pow: arithmetic(pow),
  Mod: arithmetic(dividing(raw.FloorMod)),
  FloorDiv: promoting((a, b) => cast(dividing(raw.FloorDiv)(a, b), "int32")),
  RealDiv: promoting((a, b) => (a.dtype === "int32" ? raw.RealDiv(float(a), float(b)) : raw.RealDiv(a, b))),
  Atan2: promoting((a, b) => raw.Atan2(float(a), float(b))),
  BitwiseAnd: promoting(raw.BitwiseAnd),
  AddN: (tensors) => castTo(raw.AddN(tensors.map(numeric)), tensors[0]!.dtype),

  ...named("Equal NotEqual", (name) => promoting(op(name))),
  ...named("Greater GreaterEqual Less LessEqual", (name) => promoting(ordering(op(name)))),
  ...named(
    "LogicalAnd LogicalOr",
    (name) =>
      ({ a, b }) =>
        broadcasting(op(name))(a, b),
  ),
  LogicalNot: ({ x }) => raw.LogicalNot(x),
  Select({ condition, t, e }) {
    const dtype = t.dtype === "bool" || e.dtype === "float32" ? e.dtype : t.dtype;
    return raw.Select(condition, castTo(t, dtype), castTo(e, dtype));
  },

  Complex: ({ real, imag }) => raw.Complex(float(real), float(imag)),
  ComplexAbs: ({ x }) => raw.ComplexAbs(x),
  ...named(
    "FFT IFFT Imag Real",
    (name) =>
      ({ input }) =>
        op(name)(input),
  ),
};
