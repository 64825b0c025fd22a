/** With oneDNN, Grappler takes `max(x, slope * x)` for a leaky ReLU, which it is only up to a slope of 1. */
import { ONE_DNN_DTYPES, type Workaround } from "./workaround.ts";

/** A steeper one is written as a minimum. */
export const maximum: Workaround = (_, inputs, { add, producerOf, scalarOf }) => {
  const isSteep = inputs.some((product, i) => {
    const { op, inputs: factors = [] } = producerOf?.(product) ?? {};
    const at = op === "Mul" ? factors.indexOf(inputs[1 - i]!) : -1;
    return at >= 0 && ONE_DNN_DTYPES.includes(product.dtype) && (scalarOf?.(factors[1 - at]!) ?? 0) > 1;
  });
  if (!isSteep) return undefined;
  const negated = inputs.map((input) => add("Neg", [input]));
  return ["Neg", [add("Minimum", negated)]];
};
