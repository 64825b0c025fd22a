/** Finds weights in an `.h5` file, which has one list for each layer of the outermost model. */
import { show } from "../../../../../meta/show.ts";
import { refuse } from "../../../../library/define.ts";
import type { SavedWeights } from "../files/saved.ts";
import type { StoredWeight } from "../files/stored_weight.ts";
import type { Unit } from "../layers/adapter.ts";
import { matchByName, sorted } from "./by_name.ts";
import { hasWeights, type Leaf, leavesOf, type Match, slotsOf } from "./slots.ts";

type Lists = Pick<Extract<SavedWeights, { filing: "layer" }>, "lists" | "dialect">;

export function matchByLayer(units: readonly Unit[], { lists, dialect }: Lists): Match[] {
  const weighted = units.filter(hasWeights);
  const filled = [...lists.values()].filter((list) => list.length > 0);
  // The weights of another run of the same program have other numbers in their names, and the same order.
  const isNamed = lists.size > 0 && units.every(({ spec, layer }) => !layer || lists.has(spec.name));
  const named = units.flatMap(({ spec }) => lists.get(spec.name) ?? []);
  if (isNamed ? named.length < filled.flat().length : filled.length !== weighted.length)
    refuse(`it has weights for ${filled.length} layers, and the model has ${weighted.length} with weights`);
  const listOf = new Map(weighted.map((unit, at) => [unit, filled[at]!]));
  return units.flatMap((unit) =>
    divide(unit, (isNamed ? lists.get(unit.spec.name) : listOf.get(unit)) ?? [], dialect === "keras3"),
  );
}

/** A user's layer may hold others, whose weights the list has in two runs: those that train, and the rest. */
const withWeights = (leaf: Leaf, weights: readonly StoredWeight[]): Match => ({
  ...leaf,
  weights: leaf.unit.isCustom ? sorted(weights, leaf.unit) : weights,
});

const isComplete = ({ unit, weights }: Match): boolean =>
  [0, unit.spare].includes(weights.length - slotsOf(unit).length);

/** Divides a list among the layers of a nested model. */
function divide(unit: Unit, weights: readonly StoredWeight[], isKeras3: boolean): Match[] {
  const leaves = leavesOf([unit]);
  if (!unit.members && !unit.wrapped) return leaves.map((leaf) => withWeights(leaf, weights));
  // Names are the surer guide: the order depends on what was frozen when the file was written.
  const { matches, strays } = matchByName(leaves, weights);
  if (strays.length === 0 && matches.every(isComplete)) return matches;

  const slots = matches.flatMap((match) => {
    const trains =
      match.unit.spec.config.trainable !== false && !(isKeras3 && unit.spec.config.trainable === false);
    return slotsOf(match.unit).map(({ trainable }) => ({ match, isFirst: trains && trainable }));
  });
  if (slots.length !== weights.length)
    refuse(`it has ${weights.length} weights for ${show(unit.spec.name)}, which needs ${slots.length}`);
  const order = slots.toSorted((a, b) => Number(b.isFirst) - Number(a.isFirst));
  const shares = Map.groupBy(weights, (_, at) => order[at]!.match);
  return matches.map((match) => withWeights(match, shares.get(match) ?? []));
}
