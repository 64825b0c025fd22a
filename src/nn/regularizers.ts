/** Penalties on weights or outputs. Every export here is a member of `tf.nn.regularizers`. */
import { checkChoice, checkOptions, refuseStray } from "../base/options.ts";
import { checkNumber } from "../base/ranges.ts";
import { raw } from "../ops/raw.ts";
import { tidy } from "../tensor/scope.ts";
import { refuseInput } from "./base/axes.ts";
import type { Regularizer } from "./base/penalties.ts";
import { unitLength } from "./normalization/unit_length.ts";

const ATTEMPT = "create a regularizer";

/** `factor` times the sum of the absolute values. By default it is 0.01. */
export function l1(factor = 0.01, ...stray: never[]): Regularizer {
  refuseStray(ATTEMPT, [factor], stray);
  return l1l2({ l1: factor });
}

/** `factor` times the sum of the squares. By default it is 0.01. */
export function l2(factor = 0.01, ...stray: never[]): Regularizer {
  refuseStray(ATTEMPT, [factor], stray);
  return l1l2({ l2: factor });
}

/** The sum of both penalties. By default each factor is 0. */
export function l1l2(options: { l1?: number; l2?: number } = {}): Regularizer {
  checkOptions(ATTEMPT, options, ["l1", "l2"]);
  const l1 = checkNumber(ATTEMPT, "l1", options.l1 ?? 0, "of at least 0");
  const l2 = checkNumber(ATTEMPT, "l2", options.l2 ?? 0, "of at least 0");
  return (x) =>
    tidy(() => {
      const squares = () => x.square().sum().mul(l2);
      if (l1 === 0) return squares();
      const sizes = x.abs().sum().mul(l1);
      return l2 === 0 ? sizes : sizes.add(squares());
    });
}

/** `factor`, by default 0.01, times the mean absolute cosine between the rows of a matrix, or its columns. */
export function orthogonal(options: { factor?: number; mode?: "rows" | "columns" } = {}): Regularizer {
  checkOptions(ATTEMPT, options, ["factor", "mode"]);
  const factor = checkNumber(ATTEMPT, "factor", options.factor ?? 0.01, "of at least 0");
  const mode = checkChoice(ATTEMPT, "mode", options.mode ?? "rows", ["rows", "columns"]);
  return (x) =>
    tidy(() => {
      if (x.rank !== 2) refuseInput(x, "and the orthogonal regularizer takes a matrix");
      const rows = unitLength(mode === "rows" ? x : x.transpose(), [1]);
      const cosines = rows.matMul(rows, { transposeB: true }).abs();
      const count = raw.Cast(rows.dim(0), { DstT: x.dtype });
      return raw
        .DivNoNan(cosines.sum().sub(raw.MatrixDiagPart(cosines).sum()), count.mul(count.sub(1)))
        .mul(factor);
    });
}
