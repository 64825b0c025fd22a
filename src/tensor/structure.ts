/**
 * Nested arrays and plain objects, with tensors or anything else at their leaves. A composite is opened
 * too, and its parts are leaves, unless `isLeaf` says otherwise.
 */
import { invalid } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";
import { assemble, Composite, Decomposed, decompose, looseSpec, showSpec } from "./composite.ts";
import type { Operand } from "./operand.ts";
import { group } from "./scope.ts";
import { Tensor } from "./tensor.ts";

/** Tensors or Variables, in nested arrays and objects. */
export type Structure<Leaf = Operand> =
  Leaf | readonly Structure<Leaf>[] | { readonly [key: string]: Structure<Leaf> };

/** Says that an array or object is one leaf, and not to be opened. */
export type IsLeaf = (value: object) => boolean;

const DEEPEST = 100;

export function isRecord(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** Takes `[[1, 2], [3, 4]]` for one tensor's values, rather than for four scalars. */
export const isValueArray: IsLeaf = (value) => {
  let first: unknown = value;
  for (let depth = 0; Array.isArray(first) && depth <= DEEPEST; depth++) first = first[0];
  return Array.isArray(value) && ["number", "bigint", "boolean", "string"].includes(typeof first);
};

/**
 * The same structure with each leaf converted. An op's tuple keeps its names. A composite whose parts
 * become anything but tensors turns into a `Decomposed`, and back again once they are tensors.
 */
export function mapLeaves(
  value: unknown,
  convert: (leaf: unknown) => unknown,
  isLeaf?: IsLeaf,
  depth = 0,
): unknown {
  if (depth > DEEPEST)
    throw invalid(`Cannot read a structure that is over ${DEEPEST} deep, or that holds itself`);
  if (Array.isArray(value) && !isLeaf?.(value)) {
    const items = Array.from({ length: value.length }, (_, i) =>
      mapLeaves(value[i], convert, isLeaf, depth + 1),
    );
    if (!Object.hasOwn(value, Symbol.dispose)) return items;
    for (const name of Object.getOwnPropertyNames(value).slice(value.length + 1)) {
      const at = value.indexOf(Reflect.get(value, name));
      if (at >= 0) Object.defineProperty(items, name, { value: items[at] });
    }
    return group(items);
  }
  if (value instanceof Tensor) return convert(value);
  const composite = openComposite(value, isLeaf);
  if (composite) {
    const parts = composite.parts.map((part) => convert(part));
    const areTensors = parts.every((part) => part instanceof Tensor);
    return areTensors ? assemble(composite.spec, parts) : new Decomposed(composite.spec, parts);
  }
  if (!isRecord(value) || isLeaf?.(value)) return convert(value);
  return Object.fromEntries(
    Object.keys(value).map((key) => [key, mapLeaves(value[key], convert, isLeaf, depth + 1)]),
  );
}

/** As an `isLeaf`, it keeps composites whole. */
export function isOrWasComposite(value: unknown): value is Composite | Decomposed {
  return value instanceof Composite || value instanceof Decomposed;
}

function openComposite(value: unknown, isLeaf: IsLeaf | undefined): Decomposed | undefined {
  return isOrWasComposite(value) && !isLeaf?.(value) ? decompose(value) : undefined;
}

/**
 * The structure with each composite as a `Decomposed` with a loose spec. As a template, it fits parts
 * whose sizes differ, as in the next turn of a loop or the other branch.
 */
export function loosened(value: unknown, isLeaf?: IsLeaf): unknown {
  return mapLeaves(
    value,
    (leaf) => {
      const composite = decompose(leaf);
      return composite ? new Decomposed(looseSpec(composite.spec), composite.parts) : leaf;
    },
    (item) => isOrWasComposite(item) || isLeaf?.(item) === true,
  );
}

export function leavesOf(value: unknown, isLeaf?: IsLeaf): unknown[] {
  const leaves: unknown[] = [];
  mapLeaves(value, (leaf) => leaves.push(leaf), isLeaf);
  return leaves;
}

/** The structure of `template`, filled with other leaves. */
export function withLeaves(template: unknown, leaves: readonly unknown[], isLeaf?: IsLeaf): unknown {
  let next = 0;
  return mapLeaves(template, () => leaves[next++], isLeaf);
}

/**
 * What `value` has in the places of `template`'s leaves, in the same order. `what` completes "Cannot ..."
 * in the error for a structure that differs.
 */
export function leavesLike(
  template: unknown,
  value: unknown,
  { what, isLeaf }: { what: string; isLeaf?: IsLeaf },
): unknown[] {
  const leaves: unknown[] = [];
  const visit = (model: unknown, item: unknown, path: string): void => {
    const refuse = (wanted: string, found = show(item)): never => {
      throw invalid(`Cannot ${what}${path && ` at ${path}`} must be ${wanted}, not ${found}`);
    };
    if (Array.isArray(model) && !isLeaf?.(model)) {
      if (!Array.isArray(item) || item.length !== model.length) refuse(`an array of ${model.length}`);
      for (let i = 0; i < model.length; i++) visit(model[i], (item as unknown[])[i], `${path}[${i}]`);
    } else if (isRecord(model) && !isLeaf?.(model)) {
      const keys = Object.keys(model);
      const wanted = `an object with ${keys.join(", ") || "no keys"}`;
      const record = isRecord(item) ? item : refuse(wanted);
      if (Object.keys(record).length !== keys.length || !keys.every((key) => Object.hasOwn(record, key))) {
        refuse(wanted, `one with ${Object.keys(record).join(", ") || "no keys"}`);
      }
      for (const key of keys) visit(model[key], record[key], `${path}.${key}`);
    } else if (isOrWasComposite(model) && !isLeaf?.(model)) {
      const [wanted, found] = [decompose(model)!, decompose(item)];
      if (found?.spec.kind !== wanted.spec.kind || found.parts.length !== wanted.parts.length)
        refuse(showSpec(wanted.spec), found && showSpec(found.spec));
      leaves.push(...found!.parts);
    } else leaves.push(item);
  };
  visit(template, value, "");
  return leaves;
}

/** Lets `using` dispose a result, whatever its structure. */
export function disposable<T>(result: T): T {
  return result instanceof Tensor || !(Array.isArray(result) || isRecord(result)) ? result : group(result);
}
