import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rules } from "../../rule.ts";
import { castLike } from "../steps.ts";
import { sumLast } from "./steps.ts";

const {
  Abs,
  AddN,
  AdjustContrastv2,
  AddV2,
  ConcatV2,
  Cumsum,
  DivNoNan,
  Equal,
  FloorMod,
  Less,
  Max,
  Maximum,
  Mean,
  Min,
  Minimum,
} = raw;
const { Mul, Neg, Reshape, Roll, Sign, Split, Sub, Sum } = raw;

function channels(pixels: Tensor): readonly [Tensor, Tensor, Tensor] {
  return Split(-1, pixels, { num_split: 3 }) as unknown as [Tensor, Tensor, Tensor];
}

/** 1 at the first channel that equals `level`, or with `reverse` at the last, and 0 at the others. */
function channelAt(rgb: Tensor, level: Tensor, { reverse = false } = {}): Tensor {
  const equal = castLike(Equal(rgb, level), rgb);
  return Mul(equal, castLike(Equal(Cumsum(equal, -1, { reverse }), 1), rgb));
}

/** Conversions and adjustments of colour. */
export const colors = (): Rules => ({
  // value = max, saturation = 1 - min / max, hue = a constant + (next - previous) / (6 (max - min)),
  // where next and previous are the channels either side of the largest.
  RGBToHSV: ({ inputs: [rgb], grads: [g] }) => {
    const [gHue, gSaturation, gValue] = channels(g);
    const [max, min] = [Max(rgb, -1, { keep_dims: true }), Min(rgb, -1, { keep_dims: true })];
    const [top, bottom] = [channelAt(rgb, max), channelAt(rgb, min, { reverse: true })];
    const range = Sub(max, min);
    const sides = Sub(Roll(top, 1, -1), Roll(top, -1, -1));
    const turn = DivNoNan(sumLast(Mul(sides, rgb)), range);
    const viaHue = Mul(DivNoNan(gHue, Mul(range, 6)), Sub(sides, Mul(turn, Sub(top, bottom))));
    const viaSaturation = Mul(DivNoNan(gSaturation, max), Sub(Mul(top, DivNoNan(min, max)), bottom));
    return [AddN([viaHue, viaSaturation, Mul(gValue, top)])];
  },
  // Each channel is value (1 - saturation fade), where fade is a trapezium in the hue.
  HSVToRGB: ({ inputs: [hsv], grads: [g] }) => {
    const [hue, saturation, value] = channels(hsv);
    const offset = Sub(FloorMod(AddV2(Mul(hue, 6), [0, 4, 2]), 6), 3);
    const ramp = Sub(2, Abs(offset));
    const fade = Minimum(Maximum(ramp, 0), 1);
    const slope = Mul(Sign(offset), castLike(Less(Abs(Sub(ramp, 0.5)), 0.5), g));
    const ofHue = Mul(sumLast(Mul(g, slope)), Mul(Mul(value, saturation), 6));
    const faded = sumLast(Mul(g, fade));
    return [ConcatV2([ofHue, Neg(Mul(value, faded)), Sub(sumLast(g), Mul(saturation, faded))], -1)];
  },
  AdjustContrastv2: ({ inputs: [x, factor], grads: [g] }) => [
    () => AdjustContrastv2(g, factor),
    () => castLike(Sum(Reshape(Mul(g, Sub(x, Mean(x, [-3, -2], { keep_dims: true }))), [-1]), 0), factor),
  ],
});
