/** Evenly spaced numbers. */
import { raw } from "../../../ops/raw.ts";
import type { Rules } from "../../rule.ts";
import { once } from "../steps.ts";

const { LinSpace, Mul, Sub, Sum } = raw;

export const sequences = (): Rules => ({
  LinSpace: ({ inputs: [, , count], grads: [g] }) => {
    const byStop = once(() => Sum(Mul(g, LinSpace(0, 1, count, { T: g.dtype })), 0));
    return [() => Sub(Sum(g, 0), byStop()), byStop];
  },
});
