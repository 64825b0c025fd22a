/** The forms that most elementwise rules take. */
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rule } from "../../rule.ts";
import { conj, sumTo } from "../steps.ts";

const { Mul } = raw;

/** The rule of `y = f(x)`, from its derivative. A complex gradient takes the derivative's conjugate. */
export function derivative(slope: (x: Tensor, y: Tensor) => Tensor): Rule {
  return ({ inputs: [x], outputs: [y], grads: [g] }) => [Mul(g, conj(slope(x, y)))];
}

type Slope = (x: Tensor, y: Tensor, z: Tensor) => Tensor;

/** The rule of `z = f(x, y)` with broadcasting, from its partial derivatives. `null` gives no gradient. */
export function partials(byX: Slope | null, byY: Slope): Rule {
  return ({ inputs: [x, y], outputs: [z], grads: [g] }) => [
    byX && (() => sumTo(Mul(g, conj(byX(x, y, z))), x)),
    () => sumTo(Mul(g, conj(byY(x, y, z))), y),
  ];
}
