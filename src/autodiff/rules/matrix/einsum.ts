/** The gradient of a contraction is the contraction with the operand and the result exchanged. */
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rules } from "../../rule.ts";
import { conj, sumTo } from "../steps.ts";

const { Einsum, OnesLike } = raw;

/** A tensor and its subscripts. */
type Term = readonly [tensor: Tensor, subscripts: string];

function contract(terms: readonly Term[], result: string): Tensor {
  const given = terms.map(([, subscripts]) => subscripts).join(",");
  const tensors = terms.map(([tensor]) => tensor);
  return terms[0] && given === result ? terms[0][0] : Einsum(tensors, { equation: `${given}->${result}` });
}

/** `others` are the gradient of the result, and the conjugate of the other operand if there is one. */
function gradientOf(operand: Term, others: readonly Term[]): Tensor {
  const [, subscripts] = operand;
  const elsewhere = others.map(([, labels]) => labels).join("");
  const labels = [...new Set(subscripts.replace("...", ""))];
  const shared = labels.filter((label) => elsewhere.includes(label)).join("");
  const summed = labels.filter((label) => !elsewhere.includes(label)).join("");
  const batch = subscripts.includes("...") ? "..." : "";
  const kept = batch + shared;

  // The axes of an ellipsis broadcast. In front, they can be summed as for any other broadcast.
  const partial = elsewhere.includes("...")
    ? sumTo(contract(others, `...${shared}`), contract([operand], kept))
    : contract(others, shared);
  const terms: Term[] = [[partial, kept]];
  // Along an axis that the operand alone has, each element has the same gradient.
  if (summed) terms.push([OnesLike(contract([operand], batch + summed)), batch + summed]);
  return contract(terms, subscripts);
}

export const einsum = (): Rules => ({
  Einsum: ({ inputs, grads: [g], attrs }) => {
    const [given = "", result = ""] = String(attrs.equation).replaceAll(" ", "").split("->");
    const operands = given.split(",").map((subscripts, i): Term => [inputs[i] as Tensor, subscripts]);
    return operands.map((operand) => () => {
      const others = operands.filter((other) => other !== operand);
      return gradientOf(operand, [[g, result], ...others.map(([x, labels]): Term => [conj(x), labels])]);
    });
  },
});
