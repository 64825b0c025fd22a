/** Windows, which taper a frame's ends. They are computed in float64. */
import { type Int, minus, over, times } from "../../graph/sizes.ts";
import { raw } from "../../ops/raw.ts";
import { checkDType } from "../../tensor/create.ts";
import { define, refuse } from "../define.ts";
import { intOf } from "../ints.ts";
import { integersOf, isFloat, tensorOf } from "../operands.ts";
import type { DType, FloatDType, Input, Size, Tensor } from "../types.ts";
import { positions } from "./lengths.ts";

export function inFloats(x: Tensor, dtype: DType = "float32"): Tensor {
  return isFloat(checkDType(dtype)) ? x.cast(dtype) : refuse(`the dtype must be a float, not ${dtype}`);
}

export const float64Of = (value: unknown): Tensor => tensorOf(value, "float64").cast("float64");

/** From -1 at a window's start, in steps that reach 1 after `span` of them. A lone point is the middle. */
function fromMiddle(length: Int, span: Int): Tensor {
  const half = integersOf(span).cast("float64").div(2);
  return raw.DivNoNan(positions(length).sub(half), half);
}

/** Options of `hannWindow` and `hammingWindow`. */
export interface WindowOptions<D extends FloatDType = FloatDType> {
  /** Makes an even length one period of the cosine, as spectra want, in place of symmetric. By default true. */
  periodic?: boolean;
  dtype?: D;
}

type RaisedCosine = <D extends FloatDType = "float32">(
  windowLength: Size,
  options?: WindowOptions<D>,
) => Tensor<D>;

const raisedCosine = (name: string, mean: number): RaisedCosine =>
  define<RaisedCosine>(name, ["periodic", "dtype"], (windowLength, { periodic = true, dtype } = {}) => {
    const length = intOf(windowLength, "windowLength", 0);
    const span = periodic ? times(over(length, 2), 2) : minus(length, 1);
    return inFloats(
      fromMiddle(length, span)
        .mul(Math.PI)
        .cos()
        .mul(1 - mean)
        .add(mean),
      dtype,
    );
  });

/** A raised cosine that falls to 0. */
export const hannWindow: RaisedCosine = raisedCosine("signal.hannWindow", 0.5);
/** A raised cosine that falls to 0.08. */
export const hammingWindow: RaisedCosine = raisedCosine("signal.hammingWindow", 0.54);

/** Kaiser's window at places from -1 to 1. The scaled Bessel function does not overflow. */
export function kaiser(places: Tensor, beta: Tensor): Tensor {
  const argument = raw.Sub(1, places.square()).relu().sqrt().mul(beta);
  return raw.BesselI0e(argument).div(raw.BesselI0e(beta)).mul(argument.sub(beta).exp());
}

/** Kaiser's window. A greater `beta`, which is 12 by default, makes it narrower and its side lobes lower. */
export const kaiserWindow: <D extends FloatDType = "float32">(
  windowLength: Size,
  options?: { beta?: Input; dtype?: D },
) => Tensor<D> = define<typeof kaiserWindow>(
  "signal.kaiserWindow",
  ["beta", "dtype"],
  (windowLength, { beta = 12, dtype } = {}) => {
    const length = intOf(windowLength, "windowLength", 0);
    return inFloats(kaiser(fromMiddle(length, minus(length, 1)), float64Of(beta).abs()), dtype);
  },
);
