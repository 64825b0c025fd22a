import { show } from "../../../meta/show.ts";
import { raw } from "../../ops/raw.ts";
import { defineVariadic, refuse } from "../define.ts";
import { tensorsOf } from "../operands.ts";
import type { Data, Like, NumericDType, Tensor } from "../types.ts";

interface Term {
  readonly labels: string;
  readonly tensor: Tensor;
}

const ELLIPSIS = "...";
const lettersOf = (labels: string) => [...labels.replaceAll(ELLIPSIS, "")];

function parse(equation: unknown): { inputs: string[]; output: string } {
  const text = typeof equation === "string" ? equation.replace(/\s/g, "") : "?";
  const [left = "", right, ...more] = text.split("->");
  const inputs = left.split(",");
  if (
    more.length > 0 ||
    ![...inputs, right ?? ""].every((term) => /^[a-zA-Z]*(\.\.\.[a-zA-Z]*)?$/.test(term))
  )
    refuse(`${show(equation)} is not an equation such as "ij,jk->ik"`);
  if (right !== undefined) return { inputs, output: right };
  const letters = inputs.flatMap(lettersOf).sort();
  const once = letters.filter((letter) => letters.indexOf(letter) === letters.lastIndexOf(letter));
  return { inputs, output: (left.includes(ELLIPSIS) ? ELLIPSIS : "") + once.join("") };
}

/** The labels of a pair's product: those that the output or another term still needs. */
function keptBy(pair: readonly Term[], later: string): string {
  const labels = pair.map((term) => term.labels).join("");
  const letters = [...new Set(lettersOf(labels))].filter((letter) => later.includes(letter));
  return (labels.includes(ELLIPSIS) ? ELLIPSIS : "") + letters.join("");
}

/** The size behind a letter. One that is unknown while tracing counts as fairly large. */
function sizeOf(letter: string, terms: readonly Term[]): number {
  const sizes = terms.map(({ labels, tensor }) => {
    const at = labels.indexOf(letter);
    if (at < 0 || tensor.rank === null) return -1;
    return tensor.shape.at(labels.slice(0, at).includes(ELLIPSIS) ? at - labels.length : at) ?? -1;
  });
  return sizes.find((size) => size >= 0) ?? 128;
}

/** Contracts the two terms whose product is the smallest. */
function contractOnce(terms: readonly Term[], output: string): Term[] {
  const choices = terms.flatMap((a, i) =>
    terms.slice(i + 1).map((b) => {
      const others = terms.filter((term) => term !== a && term !== b);
      const labels = keptBy([a, b], output + others.map((term) => term.labels).join(""));
      return {
        a,
        b,
        others,
        labels,
        size: lettersOf(labels).reduce((size, letter) => size * sizeOf(letter, [a, b]), 1),
      };
    }),
  );
  const { a, b, others, labels } = choices.reduce((best, choice) =>
    choice.size < best.size ? choice : best,
  );
  return [
    ...others,
    { labels, tensor: raw.Einsum([a.tensor, b.tensor], { equation: `${a.labels},${b.labels}->${labels}` }) },
  ];
}

/**
 * Multiplies tensors and sums over the letters that the output lacks. With no `->`, the output has those that
 * occur once, in alphabetical order. `...` stands for axes that broadcast.
 *
 * @example
 * ```ts
 * tf.einsum("ij,j->i", [[1, 2], [3, 4]], [1, 1]).toArray(); // [3, 7]
 * ```
 */
export const einsum: <X extends Data<NumericDType>>(equation: string, ...inputs: X[]) => Like<X> =
  defineVariadic<typeof einsum>("einsum", (equation, ...operands) => {
    const { inputs, output } = parse(equation);
    if (inputs.length !== operands.length)
      refuse(`${show(equation)} has ${inputs.length} operands, but ${operands.length} were given`);
    let terms = tensorsOf(operands).map((tensor, i): Term => ({ labels: inputs[i]!, tensor }));
    while (terms.length > 2) terms = contractOnce(terms, output);
    return raw.Einsum(
      terms.map((term) => term.tensor),
      { equation: `${terms.map((term) => term.labels)}->${output}` },
    );
  });
