/** Ops that write at indices. An update's gradient is read back from where it went. */
import type { Attrs } from "../../../../meta/op_def.ts";
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rule, Rules } from "../../rule.ts";
import { zerosLike } from "../steps.ts";

const { Cast, Equal, GatherNd, Mul, Neg, RealDiv, TensorScatterAdd, TensorScatterUpdate } = raw;

/** Older versions of TensorFlow lack this attr, so it is passed on only where it was set. */
function policy({ bad_indices_policy }: Attrs): object | undefined {
  return bad_indices_policy ? { bad_indices_policy } : undefined;
}

const added: Rule = ({ inputs: [, indices], grads: [g], attrs }) => [
  g,
  null,
  () => GatherNd(g, indices, policy(attrs)),
];

/** The values that tie for an extreme share its gradient equally. */
const extreme: Rule = ({ inputs: [x, indices, updates], outputs: [y], grads: [g], attrs }) => {
  const read = (from: Tensor) => GatherNd(from, indices, policy(attrs));
  const kept = Cast(Equal(x, y), { DstT: g.dtype });
  const taken = Cast(Equal(updates, read(y)), { DstT: g.dtype });
  const share = RealDiv(g, TensorScatterAdd(kept, indices, taken, policy(attrs)));
  return [() => Mul(share, kept), null, () => Mul(read(share), taken)];
};

export const scatters = (): Rules => ({
  ScatterNd: ({ inputs: [indices], grads: [g], attrs }) => [null, GatherNd(g, indices, policy(attrs))],
  ScatterNdNonAliasingAdd: added,
  TensorScatterAdd: added,
  TensorScatterSub: ({ inputs: [, indices], grads: [g], attrs }) => [
    g,
    null,
    () => Neg(GatherNd(g, indices, policy(attrs))),
  ],
  TensorScatterUpdate: ({ inputs: [, indices, updates], grads: [g], attrs }) => [
    () => TensorScatterUpdate(g, indices, zerosLike(updates), policy(attrs)),
    null,
    () => GatherNd(g, indices, policy(attrs)),
  ],
  TensorScatterMax: extreme,
  TensorScatterMin: extreme,
});
