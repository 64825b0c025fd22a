/** Running sums and products. An element reaches those after it, so its gradient is a scan the other way. */
import type { Attrs } from "../../../../meta/op_def.ts";
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rules } from "../../rule.ts";
import { conj } from "../steps.ts";

const { AddV2, Cumsum, CumulativeLogsumexp, DivNoNan, Exp, Greater, Log, Mul, Neg, SelectV2, Sub } = raw;

const backwards = ({ exclusive, reverse }: Attrs): Attrs => ({ exclusive, reverse: !reverse }) as Attrs;

export const cumulative = (): Rules => ({
  Cumsum: ({ inputs: [, axis], grads: [g], attrs }) => [Cumsum(g, axis, backwards(attrs))],
  // As in Python, an element that is 0 gets a gradient of 0.
  Cumprod: ({ inputs: [x, axis], outputs: [y], grads: [g], attrs }) => [
    DivNoNan(Cumsum(Mul(g, conj(y)), axis, backwards(attrs)), conj(x)),
  ],
  // The sum over j of g[j] exp(x[i] - y[j]), taken in logarithms lest it overflow, and so one sign at a time.
  CumulativeLogsumexp: ({ inputs: [x, axis], outputs: [y], grads: [g], attrs }) => {
    // Stands for log 0. It is finite, because a scan subtracts its terms from one another.
    const lowest = g.dtype === "float16" ? -65504 : g.dtype === "float64" ? -1e300 : -1e38;
    const positivePart = (weights: Tensor): Tensor => {
      const counts = Greater(weights, 0);
      const terms = SelectV2(counts, Sub(Log(SelectV2(counts, weights, 1)), y), lowest);
      return Exp(AddV2(x, CumulativeLogsumexp(terms, axis, backwards(attrs))));
    };
    return [Sub(positivePart(g), positivePart(Neg(g)))];
  },
});
