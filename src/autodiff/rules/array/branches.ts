/** TF1's branches. In a graph, the output of a `Switch` that is not taken is dead, as is all that follows from it. */
import { endpointOf } from "../../../graph/endpoints.ts";
import { raw } from "../../../ops/raw.ts";
import type { Rule, Rules } from "../../rule.ts";
import { zerosLike } from "../steps.ts";

const { Equal, Merge, Switch } = raw;

const split: Rule = ({ inputs: [x, pred], outputs: [y], grads, seeded }) => {
  if (!endpointOf(y)) return [seeded[Number(pred.item())] ? grads[Number(pred.item())] : zerosLike(x)];
  return [Merge([0, 1].map((side) => (seeded[side] ? grads[side] : Switch(zerosLike(x), pred)[side])))[0]];
};

const merge: Rule = ({ inputs, outputs: [, taken], grads: [g] }) =>
  inputs.map((_, i) => () => (inputs.length === 1 ? g : Switch(g, Equal(taken, i))[1]));

export const branches = (): Rules => ({ Switch: split, RefSwitch: split, Merge: merge, RefMerge: merge });
