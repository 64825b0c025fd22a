/** The three ways to bound gradients. */

import { invalid } from "../../../ffi/error.ts";
import { checkNumber } from "../../base/ranges.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";

/** At most one of these may be given. */
export interface ClipOptions {
  /** Bounds each element of each gradient to plus or minus this. */
  clipValue?: number;
  /** Scales each gradient down to this L2 norm, where it is longer. */
  clipNorm?: number;
  /** Scales all the gradients by one factor, so that their joint L2 norm is at most this. */
  globalClipNorm?: number;
}

export type Clip = (grads: Tensor[]) => Tensor[];

const { AddN, ClipByValue, L2Loss, Maximum, Mul, RealDiv, Sqrt } = raw;

function byJointNorm(grads: Tensor[], limit: number): Tensor[] {
  // The gradients that most need clipping have squares that overflow float32. L2Loss is half the sum of squares.
  const norm = Sqrt(Mul(AddN(grads.map((grad) => L2Loss(castTo(grad, "float64")))), 2));
  const scale = RealDiv(limit, Maximum(norm, limit));
  return grads.map((grad) => Mul(grad, castTo(scale, grad.dtype)));
}

const CLIPS: Record<keyof ClipOptions, (grads: Tensor[], limit: number) => Tensor[]> = {
  clipValue: (grads, limit) => grads.map((grad) => ClipByValue(grad, -limit, limit)),
  clipNorm: (grads, limit) => grads.flatMap((grad) => byJointNorm([grad], limit)),
  globalClipNorm: byJointNorm,
};

export const CLIP_OPTIONS = ["clipValue", "clipNorm", "globalClipNorm"] as const;

export function clipFor(attempt: string, options: ClipOptions): Clip {
  const [name, other] = CLIP_OPTIONS.filter((option) => options[option] !== undefined);
  if (other) throw invalid(`Cannot ${attempt}: both ${name} and ${other} are given. Choose one`);
  if (!name) return (grads) => grads;
  const limit = checkNumber(attempt, name, options[name], "above 0");
  return (grads) => CLIPS[name](grads, limit);
}
