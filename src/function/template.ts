/** The structure that control flow fills with its results. */
import { Decomposed, decompose } from "../tensor/composite.ts";
import { commonShape } from "../tensor/convert.ts";
import { isOrWasComposite, leavesLike, leavesOf, mapLeaves } from "../tensor/structure.ts";

/** A structure that fits each value that it is shown: its composites keep only the sizes that all share. */
export class Template {
  structure: unknown;
  #hasWidened = false;

  constructor(structure: unknown) {
    // A composite's own spec is gone once its parts are freed.
    this.structure = mapLeaves(structure, (leaf) => decompose(leaf) ?? leaf, isOrWasComposite);
  }

  /** The leaves of a value with this structure. `what` completes "Cannot ..." in the error for another. */
  leavesOf(value: unknown, what: string): unknown[] {
    const leaves = leavesLike(this.structure, value, { what });
    if (!leavesOf(this.structure, isOrWasComposite).some(isOrWasComposite)) return leaves;
    const others = leavesLike(this.structure, value, { what, isLeaf: isOrWasComposite });
    this.structure = mapLeaves(this.structure, (own) => this.#widen(own, others.shift()), isOrWasComposite);
    return leaves;
  }

  /** Whether a size has been forgotten since this was last asked. */
  takeWidened(): boolean {
    const hasWidened = this.#hasWidened;
    this.#hasWidened = false;
    return hasWidened;
  }

  #widen(own: unknown, other: unknown): unknown {
    const composite = decompose(own);
    if (!composite) return own;
    const shape = commonShape(composite.spec.shape, decompose(other)!.spec.shape);
    this.#hasWidened ||= `${shape}` !== `${composite.spec.shape}`;
    return new Decomposed({ ...composite.spec, shape }, composite.parts);
  }
}
