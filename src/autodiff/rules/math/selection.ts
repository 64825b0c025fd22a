/** Ops that choose each element from one of their operands. The gradient goes to the one that was chosen. */
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Lazy, Rule, Rules } from "../../rule.ts";
import { once, sumTo, zerosLike } from "../steps.ts";

const { Greater, GreaterEqual, Less, LessEqual, LogicalOr, Select, SelectV2 } = raw;

const share = (g: Tensor, takesX: Tensor, [x, y]: readonly [Tensor, Tensor]): Lazy[] => [
  () => sumTo(SelectV2(takesX, g, 0), x),
  () => sumTo(SelectV2(takesX, 0, g), y),
];

/** A tie goes to the first operand. */
const extreme =
  (wins: typeof GreaterEqual): Rule =>
  ({ inputs: [x, y], grads: [g] }) =>
    share(g, wins(x, y), [x, y]);

export const selection = (): Rules => ({
  Maximum: extreme(GreaterEqual),
  Minimum: extreme(LessEqual),
  SelectV2: ({ inputs: [condition, x, y], grads: [g] }) => [null, ...share(g, condition, [x, y])],
  Select: ({ inputs: [condition], grads: [g] }) => {
    const zeros = once(() => zerosLike(g));
    return [null, () => Select(condition, g, zeros()), () => Select(condition, zeros(), g)];
  },
  ClipByValue: ({ inputs: [x, low, high], grads: [g] }) => {
    const [below, above] = [once(() => Less(x, low)), once(() => Greater(x, high))];
    return [
      () => sumTo(SelectV2(LogicalOr(below(), above()), 0, g), x),
      () => sumTo(SelectV2(below(), g, 0), low),
      () => sumTo(SelectV2(above(), g, 0), high),
    ];
  },
});
