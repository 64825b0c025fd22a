/** Fourier transforms. Each is linear, so its gradient is its adjoint. */
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rule, Rules } from "../../rule.ts";

const { Cast, ConcatV2, Maximum, Mul, Pack, Pad, Prod, Real, RealDiv, Shape, Slice, Sub, ZerosLike } = raw;

/** The number of points in a transform over these sizes, in the dtype of `like`. */
const points = (sizes: Tensor, like: Tensor): Tensor => Cast(Prod(sizes, 0), { DstT: like.dtype });

/** Cuts or pads with zeros at the end of each axis. */
function resize(x: Tensor, shape: Tensor): Tensor {
  const origin = ZerosLike(shape);
  return Slice(Pad(x, Pack([origin, Maximum(Sub(shape, Shape(x)), 0)], { axis: 1 })), origin, shape);
}

function transforms(rank: number, suffix: "" | "2D" | "3D"): Rules {
  const [forward, inverse] = [raw[`FFT${suffix}`], raw[`IFFT${suffix}`]];
  const inner = (g: Tensor) => Shape(g).slice(`-${rank}:`);

  // The real transform keeps half of the full one's bins, so the adjoint pads the other half with zeros.
  const real: Rule = ({ inputs: [x, length], grads: [g] }) => {
    const full = resize(g, ConcatV2([Shape(g).slice(`:-${rank}`), length], 0));
    const signal = Real(inverse(full), { Tout: x.dtype });
    return [resize(Mul(signal, points(length, x)), Shape(x))];
  };
  // Every bin but the first, and the last of an even length, also stands for its mirror image.
  const realInverse: Rule = ({ inputs: [x, length], grads: [g] }) => {
    const spectrum = raw[`RFFT${suffix}`](g, length, { Tcomplex: x.dtype });
    const bins = raw.Range(0, Shape(spectrum).slice("-1"), 1);
    const isMirrored = raw.LogicalAnd(raw.Greater(bins, 0), raw.Less(Mul(bins, 2), length.slice("-1")));
    const weights = Cast(raw.SelectV2(isMirrored, 2, 1), { DstT: x.dtype });
    return [resize(RealDiv(Mul(spectrum, weights), points(length, x)), Shape(x))];
  };
  return {
    [`FFT${suffix}`]: ({ grads: [g] }) => [Mul(inverse(g), points(inner(g), g))],
    [`IFFT${suffix}`]: ({ grads: [g] }) => [RealDiv(forward(g), points(inner(g), g))],
    [`RFFT${suffix}`]: real,
    [`IRFFT${suffix}`]: realInverse,
  };
}

export const fourier = (): Rules => ({
  ...transforms(1, ""),
  ...transforms(2, "2D"),
  ...transforms(3, "3D"),
});
