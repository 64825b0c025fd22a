/** A sparse or ragged tensor is differentiated through its values alone. */
import { assemble, isComposite, partsOf, specOf, valuesIndexOf } from "../tensor/composite.ts";
import { adopt } from "../tensor/scope.ts";
import { leavesOf, mapLeaves, withLeaves } from "../tensor/structure.ts";
import { retain, type Tensor } from "../tensor/tensor.ts";
import type { Gradient } from "./rule.ts";
import { dense } from "./step.ts";

/** The structure with each composite replaced by its values. */
export function valuesOnly(structure: unknown): unknown {
  const valuesOf = (leaf: unknown) => (isComposite(leaf) ? partsOf(leaf)[valuesIndexOf(specOf(leaf))] : leaf);
  return mapLeaves(structure, valuesOf, isComposite);
}

/** `template` with a gradient for each leaf. A composite's is a composite with the same indices or rows. */
export function withGradients(template: unknown, gradients: readonly (Gradient | null)[]): unknown {
  const wrapped = leavesOf(template, isComposite).map((leaf, i) => {
    const gradient = gradients[i];
    if (!gradient || !isComposite(leaf)) return gradient;
    const at = valuesIndexOf(specOf(leaf));
    const own = (part: Tensor, place: number) => (place === at ? dense(gradient) : adopt(retain(part)));
    return assemble(specOf(leaf), partsOf(leaf).map(own));
  });
  return withLeaves(template, wrapped, isComposite);
}
