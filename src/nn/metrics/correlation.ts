/** How closely an example's predictions follow its labels, along an axis. */
import type { Tensor } from "../../tensor/tensor.ts";
import { byRow, EPSILON, type Formula } from "../losses/formula.ts";
import type { AxisOptions } from "../losses/regression.ts";

function covariance(t: Tensor, y: Tensor, axis: number): Tensor {
  const centred = (x: Tensor) => x.sub(x.mean(axis, { keepDims: true }));
  return centred(t).mul(centred(y)).mean(axis);
}

export const pearson: Formula<AxisOptions> = byRow(
  ["axis"],
  ({ axis = -1 }) =>
    (t, y) =>
      covariance(t, y, axis).div(t.std(axis).mul(y.std(axis))),
);

export const concordance: Formula<AxisOptions> = byRow(["axis"], ({ axis = -1 }) => (t, y) => {
  const spread = t.variance(axis).add(y.variance(axis)).add(t.sub(y).mean(axis).square());
  return covariance(t, y, axis).mul(2).div(spread.add(EPSILON));
});
