/**
 * The shape function of `MatrixDiagV3` adds the band's offset to an unknown length as if that were -1, and Grappler
 * folds sizes by the result. So where that matters the offset is hidden from both.
 */
import { endpointOf } from "../graph/endpoints.ts";
import { nodeOf } from "../graph/internals.ts";
import type { Endpoint } from "../graph/node_output.ts";
import type { Operation } from "../graph/operation.ts";
import type { Call } from "../ops/plan.ts";
import { raw } from "../ops/raw.ts";
import type { Tensor } from "../tensor/tensor.ts";

/** The offset and the numbers of rows and columns with which the arithmetic keeps a -1 as it is. */
const HARMLESS = "0,-1,-1";

export function misleadsInference({ def }: Call, inputs: readonly Endpoint[]): boolean {
  if (!/^MatrixDiagV[23]$/.test(def.name) || inputs[0]!.shape()?.at(-1) !== -1) return false;
  const values = inputs.slice(1, 4).map((input) => {
    using value = input.constant();
    return value?.data().join();
  });
  return values.join() !== HARMLESS;
}

export function addBand(
  inputs: readonly Endpoint[],
  add: (inputs: readonly Endpoint[]) => Operation,
  unscoped: (make: () => Tensor) => Tensor,
): Operation {
  const [diagonals, k] = [inputs[0]!, inputs[1]!];
  using offsets = k.constant();
  const hidden = unscoped(() =>
    raw.PreventGradient(raw.PlaceholderWithDefault(k.tensor(), { shape: k.shape() }), {
      _grappler_do_not_remove: true,
    }),
  );
  const node = add(inputs.with(1, endpointOf(hidden)!));
  if (offsets) {
    const batch = diagonals.shape()!.slice(0, new Set<unknown>(offsets.data()).size === 1 ? -1 : -2);
    nodeOf(node).endpoints[0]!.refineShape([...batch, -1, -1]);
  }
  return node;
}
