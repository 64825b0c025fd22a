/** Finds weights whose names hold those of their layers, such as "encoder/dense_1/kernel". */
import type { StoredWeight } from "../files/stored_weight.ts";
import { type Leaf, type Match, slotsOf } from "./slots.ts";

/** The order of weights within a layer. A manifest may list them in any. */
const ROLES = [
  /^(kernel|depthwise_kernel|gamma|mean)$/,
  /^(pointwise_kernel|recurrent_kernel|beta|variance)$/,
  /^(bias|moving_mean|count)$/,
  /^moving_variance$/,
];
const PARTS = [/^(forward_|query$)/, /^(backward_|key$)/, /^gate$/, /^value$/, /^attention_output$/];

export function matchByName(
  leaves: readonly Leaf[],
  list: readonly StoredWeight[],
): { matches: Match[]; strays: StoredWeight[] } {
  const matches = new Map<Leaf["unit"], Leaf & { weights: StoredWeight[] }>();
  for (const leaf of leaves) if (!matches.has(leaf.unit)) matches.set(leaf.unit, { ...leaf, weights: [] });
  const weighted = [...matches.values()].filter(({ unit }) => slotsOf(unit).length > 0);
  const own = Map.groupBy(weighted, ({ names }) => names.at(-1));
  // A wrapper may lend its name to the weights of the layer in it.
  const wrapping = Map.groupBy(weighted, ({ names }) => names.at(-2));
  const strays = list.filter((weight) => {
    const spans = spansOf(weight.name);
    const among = (named: typeof wrapping) => spans.flatMap((span) => named.get(span) ?? []);
    const score = ({ names }: Leaf) => names.filter((name) => spans.includes(name)).length;
    const found = among(own).length > 0 ? among(own) : among(wrapping);
    // Of layers with one name, in several models, the first that still lacks a weight takes it.
    const lacks = (match: Match) => Number(match.weights.length < slotsOf(match.unit).length);
    const [best] = found.sort((a, b) => score(b) - score(a) || lacks(b) - lacks(a));
    return !best?.weights.push(weight);
  });
  return {
    matches: Array.from(matches.values(), (match) => ({
      ...match,
      weights: sorted(match.weights, match.unit),
    })),
    strays,
  };
}

/** Each run of the parts before the last, longest first, as a layer's name may hold slashes. */
function spansOf(name: string): string[] {
  const parts = name.split("/", 32).slice(0, -1);
  return parts.flatMap((_, from) =>
    parts.slice(from).map((_, cut) => parts.slice(from, parts.length - cut).join("/")),
  );
}

/** A backward layer that the user made has no mark, and comes last. */
function partOf(folders: readonly string[]): number {
  const at = PARTS.findLastIndex((mark) => folders.some((folder) => mark.test(folder)));
  return at < 0 ? PARTS.length : at;
}

/** In the order of a layer's slots. In a user's layer, the parts keep the order in which the file first names them. */
export function sorted(weights: readonly StoredWeight[], { isCustom }: Leaf["unit"]): StoredWeight[] {
  const split = weights.map((weight) => ({ weight, parts: weight.name.replace(/:\d+$/, "").split("/") }));
  const folders = split.map(({ parts }) => parts.slice(0, -1).join("/"));
  const ranked = split.map(({ weight, parts }, at) => ({
    weight,
    part: isCustom ? 0 : partOf(parts.slice(1, -1)),
    folder: folders.indexOf(folders[at]!),
    role: ROLES.findIndex((mark) => mark.test(parts.at(-1)!)),
  }));
  const hasRoles = !isCustom && ranked.every(({ role }) => role >= 0);
  return ranked
    .sort((a, b) => a.part - b.part || a.folder - b.folder || (hasRoles ? a.role - b.role : 0))
    .map(({ weight }) => weight);
}
