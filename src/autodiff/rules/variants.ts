/** Sums of gradients that are variants. AddN takes lists and maps, but no CSR matrices and no vectors of variants. */
import { raw } from "../../ops/raw.ts";
import type { Tensor } from "../../tensor/tensor.ts";

const adders = new WeakMap<Tensor, (other: Tensor) => Tensor>();

/** Notes how to add another gradient to this one, as a variant does not show what it holds. */
export function withAdder(gradient: Tensor, add: (other: Tensor) => Tensor): Tensor {
  adders.set(gradient, add);
  return gradient;
}

/** `fresh` is as its rule gave it. */
export function addVariants(total: Tensor, fresh: Tensor): Tensor {
  return adders.get(fresh)?.(total) ?? raw.AddN([total, fresh]);
}
