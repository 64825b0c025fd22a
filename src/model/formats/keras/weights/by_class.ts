/** Finds weights in an archive, where the second Dense of a model is `layers/dense_1`, whatever its name. */

import { show } from "../../../../../meta/show.ts";
import { refuse } from "../../../../library/define.ts";
import { type Module, modulesIn } from "../../../../nn/module.ts";
import { entryOf, type Fields } from "../config/values.ts";
import type { SavedWeights } from "../files/saved.ts";
import type { StoredWeight } from "../files/stored_weight.ts";
import type { Unit } from "../layers/adapter.ts";
import { leavesOf, type Match, slotsOf } from "./slots.ts";

type Archive = Extract<SavedWeights, { filing: "class" }>;

/** Keras 2.12 and 2.13 call the layers this, and count one that has weights twice. */
const OLD_LAYERS = /(?<=^|\/)_layer_checkpoint_dependencies(?=\/)/g;
const RENAMED: Record<string, string> = { GroupQueryAttention: "GroupedQueryAttention", Model: "Functional" };

/** As Keras spells it: "PReLU" is "p_re_lu". */
export const snakeCase = (name: string): string =>
  name
    .replace(/\W+/g, "")
    .replace(/(.)([A-Z][a-z]+)/g, "$1_$2")
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .toLowerCase();

/** The group of each of these classes, in a list that holds them in this order. */
export function groupNames(classNames: readonly string[], countOf = (_at: number) => 1): string[] {
  const counts = new Map<string, number>();
  return classNames.map((className, at) => {
    const name = snakeCase(entryOf(RENAMED, className) ?? className.split(">").at(-1)!);
    const count = counts.get(name) ?? 0;
    counts.set(name, count + countOf(at));
    return count > 0 ? `${name}_${count}` : name;
  });
}

export function matchByClass(units: readonly Unit[], { arrays, asset }: Archive): Match[] {
  const isOld = [...arrays.keys()].some((path) => path.match(OLD_LAYERS));
  const list = isOld ? "_layer_checkpoint_dependencies" : "layers";
  const leaves = new Map<string, Omit<Match, "weights"> & { weights: StoredWeight[] }>();
  const seen = new Set<Unit>();

  const visit = (unit: Unit, group: string, names: string[]): void => {
    // A shared layer is stored where it is first met.
    if (seen.has(unit)) return;
    seen.add(unit);
    const array = (name: string) => arrays.get(`${group}/vars/${name}`);
    const extras = asset && { asset: (name: string) => asset(`${group}/${name}`), array };
    if (unit.wrapped) visit(unit.wrapped, `${group}/layer`, [...names, unit.wrapped.spec.name]);
    else if (unit.members) visitAll(unit.members, `${group}/`, names);
    else leaves.set(group, { unit, names, weights: [], extras });
  };
  const visitAll = (members: readonly Unit[], prefix: string, names: string[]) => {
    const layers = members.filter(({ layer }) => layer);
    const isWeighted = (at: number) => leavesOf([layers[at]!]).some(({ unit }) => slotsOf(unit).length > 0);
    const groups = groupNames(
      layers.map(({ spec }) => spec.className),
      (at) => (isOld && isWeighted(at) ? 2 : 1),
    );
    for (const [at, unit] of layers.entries())
      visit(unit, `${prefix}${list}/${groups[at]}`, [...names, unit.spec.name]);
  };
  visitAll(units, "", []);

  for (const [path, stored] of arrays) {
    if (!path.startsWith(`${list}/`) || !/\/vars\/\d+$/.test(path)) continue;
    let group = path;
    while (group && !leaves.has(group)) group = group.slice(0, Math.max(0, group.lastIndexOf("/")));
    (leaves.get(group) ?? refuse(`the model has no layer for its weight ${show(path)}`)).weights.push(stored);
  }
  return Array.from(leaves, ([group, leaf]) => ({
    ...leaf,
    weights: inOrder(leaf.unit, group, leaf.weights),
  }));
}

/**
 * A Sequential does not mark a layer that it shares with another model. What shows it is that the archive has
 * weights for only the first layer of that name. Gives that one's configuration for each of them.
 */
export function twinsIn(units: readonly Unit[], saved: SavedWeights): Map<Fields, Fields> {
  const twins = new Map<Fields, Fields>();
  const firsts = new Map<string, Fields>();
  for (const { unit, weights } of saved.filing === "class" ? matchByClass(units, saved) : []) {
    const { name, className, config } = unit.spec;
    const first = firsts.get(`${className} ${name}`);
    if (weights.length > 0 && !first) firsts.set(`${className} ${name}`, config);
    if (weights.length === 0 && first) twins.set(first, first).set(config, first);
  }
  return twins;
}

/** A layer's own come first, and then those of its parts. */
function inOrder(unit: Unit, group: string, weights: StoredWeight[]): StoredWeight[] {
  const parts = unit.groups?.map(plainly) ?? groupsIn(unit.layer!);
  const partOf = ({ name }: StoredWeight) => plainly(name.slice(group.length + 1));
  const rank = (weight: StoredWeight) => parts.findLastIndex((part) => partOf(weight).startsWith(`${part}/`));
  return weights.toSorted((a, b) => rank(a) - rank(b) || compareNumbered(partOf(a), partOf(b)));
}

/** Some versions put "_" before a part's name, and `tf.nn` calls attention's "query_dense" just "query". */
const plainly = (path: string): string =>
  path.replace(/(?<=^|\/)_/g, "").replace(/(?<=^|\/)(query|key|gate|value|output)_dense(?=\/|$)/g, "$1");

/** The groups that Keras would give the layers in a layer: by their fields, and in a list by their classes. */
function groupsIn(layer: Module): string[] {
  const inner = modulesIn(layer).slice(1);
  const lists = Map.groupBy(inner, ([path]) => /^(.*)\/\d+$/.exec(path)?.[1]);
  lists.delete(undefined);
  const listed = new Map(
    [...lists.values()].flatMap((list) =>
      groupNames(list.map(([, each]) => each.constructor.name)).map(
        (name, at) => [list[at]![0], name] as const,
      ),
    ),
  );
  return inner.map(([path]) => {
    const keys = path.split("/");
    return plainly(
      keys.map((key, at) => listed.get(keys.slice(0, at + 1).join("/")) ?? snakeCase(key)).join("/"),
    );
  });
}

function compareNumbered(a: string, b: string): number {
  const [x, y] = [a, b].map((path) => path.replace(/\d+/g, (digits) => digits.padStart(9, "0")));
  return x! < y! ? -1 : 1;
}
