import { describe } from "bun:test";
import * as tf from "../../../../mod.ts";
import { testByDifferences } from "../../../support/gradients.ts";

const { ops } = tf;
const SIGNED = [-0.7, 0.2, 0.6];
const POSITIVE = [0.4, 1.3, 2.1];
const COLUMN = [[0.9], [1.7]];

/** A case of first and second derivatives for each of several ops. */
const twice = (names: string, inputs: unknown[]) =>
  Object.fromEntries(
    names.split(" ").map((name) => [name, { inputs, f: (...xs) => tf.call(name, xs), order: 2 }]),
  );

describe("functions of one operand", () => {
  testByDifferences({
    ...twice("Abs Neg Square Exp Expm1 Log1p Inv Reciprocal Sigmoid", [SIGNED]),
    ...twice("Sin Cos Tan Acos Atan Sinh Cosh Tanh Asinh Atanh", [SIGNED]),
    // The check takes a sine of the result, which alone would undo this op.
    Asin: { inputs: [SIGNED], f: (x) => ops.Asin(x).mul(2), order: 2 },
    ...twice("Log Sqrt Rsqrt", [POSITIVE]),
    ...twice("Acosh", [[1.3, 2.1]]),
    ...twice("InvGrad ReciprocalGrad RsqrtGrad SigmoidGrad SqrtGrad TanhGrad", [POSITIVE, SIGNED]),
  });
});

describe("functions of two operands, broadcast", () => {
  testByDifferences({
    ...twice("Add AddV2 Sub Mul MulNoNan Div RealDiv DivNoNan SquaredDifference Atan2", [SIGNED, COLUMN]),
    ...twice("FloorMod Mod TruncateMod Xdivy Xlogy Xlog1py", [SIGNED, COLUMN]),
    ...twice("Pow Maximum Minimum NextAfter", [POSITIVE, COLUMN]),
    AddN: { inputs: [SIGNED, POSITIVE], f: (x, y) => ops.AddN([x, y, x]), order: 2 },
    Select: { inputs: [SIGNED, POSITIVE], f: (x, y) => ops.Select([true, false, true], x, y), order: 2 },
    SelectV2: { inputs: [SIGNED, COLUMN], f: (x, y) => ops.SelectV2([true, false, true], x, y), order: 2 },
    ...twice("ClipByValue", [SIGNED, -0.3, 0.5]),
  });
});

describe("special functions", () => {
  testByDifferences({
    ...twice("Erf Erfc Erfinv Dawsn FresnelCos FresnelSin", [SIGNED]),
    ...twice("BesselI0 BesselI0e BesselI1 BesselI1e BesselJ0 BesselJ1", [SIGNED]),
    ...twice("BesselK0 BesselK0e BesselK1 BesselK1e BesselY0 BesselY1 Lgamma Digamma Expint Spence", [
      POSITIVE,
    ]),
    ...twice("Ndtri", [[0.2, 0.7]]),
    Igamma: { inputs: [COLUMN, POSITIVE], f: (a, x) => ops.Igamma(a, x) },
    Igammac: { inputs: [COLUMN, POSITIVE], f: (a, x) => ops.Igammac(a, x) },
    "Igamma by x": { inputs: [POSITIVE], f: (x) => ops.Igamma(COLUMN, x), order: 2 },
    Betainc: { inputs: [[0.2, 0.7]], f: (x) => ops.Betainc(1.5, 2.5, x), order: 2 },
    Polygamma: { inputs: [POSITIVE], f: (x) => ops.Polygamma(1, x), order: 2 },
    Zeta: { inputs: [POSITIVE], f: (q) => ops.Zeta(2.5, q), order: 2 },
    "BesselI1 at 0": { inputs: [[0]], f: (x) => ops.BesselI1(x) },
    "BesselJ1 at 0": { inputs: [[0]], f: (x) => ops.BesselJ1(x) },
    "Spence at 1": { inputs: [[1]], f: (x) => ops.Spence(x) },
  });
});

describe("complex numbers", () => {
  const complex = (re, im) => ops.Complex(re, im, { Tout: "complex128" });
  const parts = (z) => [ops.Real(z, { Tout: "float64" }), ops.Imag(z, { Tout: "float64" })];
  const through = (names: string, arity: 1 | 2) =>
    Object.fromEntries(
      names.split(" ").map((name) => [
        `${name} of complex numbers`,
        {
          inputs: [POSITIVE, SIGNED],
          f: (x, y) => parts(tf.call(name, [complex(x, y), complex(ops.Square(y), x)].slice(0, arity))[0]),
          order: 2,
        },
      ]),
    );

  testByDifferences({
    ...through("Conj Square Exp Expm1 Log Log1p Sqrt Rsqrt Reciprocal Sigmoid", 1),
    ...through("Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh", 1),
    ...through("Mul MulNoNan RealDiv DivNoNan Pow SquaredDifference Xdivy Xlogy Xlog1py", 2),
    Complex: { inputs: [COLUMN, SIGNED], f: (x, y) => parts(ops.Exp(complex(x, y))), order: 2 },
    Angle: {
      inputs: [POSITIVE, SIGNED],
      f: (x, y) => ops.Angle(complex(x, y), { Tout: "float64" }),
      order: 2,
    },
    ComplexAbs: {
      inputs: [POSITIVE, SIGNED],
      f: (x, y) => ops.ComplexAbs(complex(x, y), { Tout: "float64" }),
      order: 2,
    },
    Cast: { inputs: [SIGNED], f: (x) => parts(ops.Exp(ops.Cast(x, { DstT: "complex128" }))), order: 2 },
  });
});
