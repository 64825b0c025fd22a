/** Evenly spaced numbers. */
import { raw } from "../../../ops/raw.ts";
import type { Rules } from "../../rule.ts";
import { once } from "../steps.ts";
import { castLike } from "./forms.ts";

const { LinSpace, Mul, Range, Size, Sub, Sum } = raw;

export const sequences = (): Rules => ({
  // The limit decides only how many elements there are.
  Range: ({ grads: [g] }) => [() => Sum(g, 0), null, () => Sum(Mul(g, castLike(Range(0, Size(g), 1), g)), 0)],
  LinSpace: ({ inputs: [, , count], grads: [g] }) => {
    const byStop = once(() => Sum(Mul(g, LinSpace(0, 1, count, { T: g.dtype })), 0));
    return [() => Sub(Sum(g, 0), byStop()), byStop];
  },
});
