import type { Tensor } from "../../../../mod.ts";
import { raw as ops } from "../../../../src/ops/raw.ts";
import { singles } from "../../../autodiff/nn_inputs.ts";
import { testByDifferences } from "../../../support/gradients.ts";

const [mean, variance] = [
  [0.1, -0.2],
  [0.5, 1.5],
];
const batch = [2, 2, 2, 2];

for (const version of ["", "V2", "V3"] as const) {
  for (const is_training of [true, false]) {
    for (const data_format of version === "V3" ? ["NHWC", "NCHW"] : ["NHWC"]) {
      const attrs = { is_training, data_format, epsilon: 0.01, ...(version && { U: "float32" }) };
      const normalize = (x: Tensor, scale: Tensor, offset: unknown) =>
        ops[`FusedBatchNorm${version}`](x, scale, offset, mean, variance, attrs);
      const note = `in ${is_training ? "training" : "inference"}, ${data_format}`;
      testByDifferences({
        [`FusedBatchNorm${version} ${note}`]: {
          inputs: singles(batch, [2], [2]),
          f: (x, scale, offset) => ops.Sin(normalize(x, scale, offset)[0]),
          order: 2,
        },
      });
    }
  }
}

/** The backprop op's three gradients, for the statistics that the forward op keeps of `x`. */
function backprop(op: (...args: unknown[]) => readonly Tensor[], reserves: number) {
  return (dy: Tensor, x: Tensor, scale: Tensor) => {
    const kept = ops.FusedBatchNormV3(x, scale, [0, 0], mean, variance).slice(3, 3 + reserves);
    return op(ops.Cos(dy), x, scale, ...kept).slice(0, 3);
  };
}

testByDifferences({
  FusedBatchNormGrad: { inputs: singles(batch, batch, [2]), f: backprop(ops.FusedBatchNormGrad, 2) },
  FusedBatchNormGradV2: { inputs: singles(batch, batch, [2]), f: backprop(ops.FusedBatchNormGradV2, 2) },
  FusedBatchNormGradV3: { inputs: singles(batch, batch, [2]), f: backprop(ops.FusedBatchNormGradV3, 3) },
});
