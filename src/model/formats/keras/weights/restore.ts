/** Gives a model's layers the weights in a file. */
import { restate } from "../../../../../ffi/error.ts";
import { show, showShape } from "../../../../../meta/show.ts";
import { refuse } from "../../../../library/define.ts";
import { eagerly } from "../../../../ops/state.ts";
import { compatibleShapes } from "../../../../tensor/convert.ts";
import { tensorFromData } from "../../../../tensor/create.ts";
import type { SavedWeights } from "../files/saved.ts";
import type { LayerGraph } from "../graph.ts";
import { matchByClass } from "./by_class.ts";
import { matchByLayer } from "./by_layer.ts";
import { matchByName } from "./by_name.ts";
import { leavesOf, type Match, slotsOf } from "./slots.ts";

/** All of the file is checked and read before any weight changes. */
export function restore(graph: LayerGraph, saved: SavedWeights): void {
  try {
    const matches = match(graph, saved);
    const values = matches.flatMap(checked);
    for (const { unit, extras, weights } of matches)
      unit.restore?.(extras, weights.slice(slotsOf(unit).length));
    for (const { slot, data, name } of values) {
      eagerly(() => {
        using value = tensorFromData(data);
        slot.fill(value, name);
      });
    }
  } catch (error) {
    throw restate(error, `load ${saved.file}`);
  }
}

function match(graph: LayerGraph, saved: SavedWeights): Match[] {
  const { units } = graph;
  if (saved.filing === "class") return matchByClass(units, saved);
  if (saved.filing === "layer") return matchByLayer(units, saved);
  const { matches, strays } = matchByName(leavesOf(units), saved.list);
  if (!strays[0]) return matches;
  // The converter keeps the order of an .h5 file, where a name need not hold that of its layer.
  const counts = units.map((unit) => leavesOf([unit]).flatMap((leaf) => slotsOf(leaf.unit)).length);
  if (graph.dialect === "tfjs" || counts.reduce((a, b) => a + b) !== saved.list.length)
    refuse(`the model has no layer for its weight ${show(strays[0].name)}`);
  const rest = [...saved.list];
  const lists = new Map(units.map(({ spec }, at) => [spec.name, rest.splice(0, counts[at])]));
  return matchByLayer(units, { lists, dialect: graph.dialect });
}

function checked({ unit, names, weights }: Match) {
  const slots = slotsOf(unit);
  const layer = `the ${unit.spec.className} ${show(names.join("/"))}`;
  const taken = weights.slice(0, weights.length - (weights.length > slots.length ? (unit.spare ?? 0) : 0));
  if (slots.length !== taken.length) {
    const needs = slots.length > 0 ? `${slots.length}: ${slots.map(({ path }) => path).join(", ")}` : "none";
    refuse(`it has ${weights.length} weights for ${layer}, which needs ${needs}`);
  }
  return slots.map((slot, at) => {
    const stored = taken[at]!;
    if (!compatibleShapes(slot.shape, stored.shape))
      refuse(
        `its ${slot.path} for ${layer} has shape ${showShape(stored.shape)}, and must have ${showShape(slot.shape)}`,
      );
    const data = stored.read();
    if (!/float|int/.test(data.dtype)) refuse(`its ${slot.path} for ${layer} is ${data.dtype}`);
    return { slot, data, name: [...names, slot.path].join("/") };
  });
}
