/** Ops that read, build or replace the diagonals of matrices. As in Python, a padding value gets no gradient. */

import { staticShape } from "../../../graph/sizes.ts";
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rule, Rules } from "../../rule.ts";
import { zerosLike } from "../steps.ts";

const {
  Diag,
  DiagPart,
  MatrixBandPart,
  MatrixDiagPart,
  MatrixDiagPartV3,
  MatrixSetDiag,
  MatrixSetDiagV3,
  PlaceholderWithDefault,
} = raw;

/** The V2 ops are the V3 ops with this alignment. */
const V2 = "LEFT_LEFT";

/** TensorFlow infers a wrong rank from a band where the matrix has unknown sizes, so there its rank is hidden. */
function setBand(matrix: Tensor, band: Tensor, { k, align }: { k: Tensor; align: unknown }): Tensor {
  const hidden = staticShape(matrix) ? band : PlaceholderWithDefault(band, { shape: null });
  return MatrixSetDiagV3(matrix, hidden, k, { align });
}

const buildBand: Rule = ({ inputs: [, k], grads: [g], attrs: { align = V2 } }) => [
  MatrixDiagPartV3(g, k, 0, { align }),
];

const readBand: Rule = ({ inputs: [x, k], grads: [g], attrs: { align = V2 } }) => [
  setBand(zerosLike(x), g, { k, align }),
];

const replaceBand: Rule = ({ inputs: [, band, k], grads: [g], attrs: { align = V2 } }) => [
  () => setBand(g, zerosLike(band), { k, align }),
  () => MatrixDiagPartV3(g, k, 0, { align }),
];

export const diagonals = (): Rules => ({
  Diag: ({ grads: [g] }) => [DiagPart(g)],
  DiagPart: ({ grads: [g] }) => [Diag(g)],
  MatrixBandPart: ({ inputs: [, lower, upper], grads: [g] }) => [MatrixBandPart(g, lower, upper)],

  MatrixDiag: ({ grads: [g] }) => [MatrixDiagPart(g)],
  MatrixDiagV2: buildBand,
  MatrixDiagV3: buildBand,
  MatrixDiagPart: ({ inputs: [x], grads: [g] }) => [MatrixSetDiag(zerosLike(x), g)],
  MatrixDiagPartV2: readBand,
  MatrixDiagPartV3: readBand,
  MatrixSetDiag: ({ inputs: [, diagonal], grads: [g] }) => [
    () => MatrixSetDiag(g, zerosLike(diagonal)),
    () => MatrixDiagPart(g),
  ],
  MatrixSetDiagV2: replaceBand,
  MatrixSetDiagV3: replaceBand,
});
