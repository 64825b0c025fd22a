import { invalid } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";
import {
  earlyLists,
  type HasVariables,
  hasVariables,
  NAMED_TABLES,
  type SavedTable,
  tablesOf,
  UNMADE_VARIABLES,
  type UnmadeVariable,
} from "../variable/stateful.ts";
import { Variable } from "../variable/variable.ts";
import { declaredWeights } from "./base/weight_slot.ts";

/** The modules whose fields are being searched. A cycle may lead back to one through another holder. */
const searching = new Set<Module>();

/** A module does not know what holds it, so an error finds its path by searching all of these. */
const alive = new Set<WeakRef<Module>>();
const collected = new FinalizationRegistry<WeakRef<Module>>((ref) => alive.delete(ref));

/**
 * The base of layers and models. It finds the Variables in its public fields, through other modules, loaded
 * models, arrays, plain objects, Maps and Sets.
 *
 * @example
 * ```ts
 * class Net extends tf.nn.Module {
 *   hidden = new tf.nn.Dense(4, 8, { activation: "relu" });
 *   scale = new tf.Variable(1);
 * }
 * using net = new Net();
 * [...net.namedVariables().keys()]; // ["hidden/kernel", "hidden/bias", "scale"]
 * ```
 */
export abstract class Module implements HasVariables, Disposable {
  constructor() {
    const ref = new WeakRef(this);
    alive.add(ref);
    collected.register(this, ref);
  }

  /** Each Variable once, under the first path that leads to it. Checkpoints store these paths. */
  namedVariables(): Map<string, Variable> {
    const named = new Map<string, Variable>();
    if (searching.has(this)) return named;
    const seen = new Set<Variable>();
    const add = (path: string, variable: Variable): void => {
      if (seen.has(variable)) return;
      if (named.has(path)) {
        throw invalid(
          `Cannot list the variables of ${this.constructor.name}: two have the path ${show(path)}. Give them different keys`,
        );
      }
      seen.add(variable);
      named.set(path, variable);
    };
    searching.add(this);
    try {
      for (const [path, part] of partsOf(this, "namedVariables")) {
        if (part instanceof Variable) add(path, part);
        else for (const [inner, variable] of part.namedVariables()) add(`${path}/${inner}`, variable);
      }
    } finally {
      searching.delete(this);
    }
    return named;
  }

  /** @internal */
  [NAMED_TABLES](): [string, SavedTable][] {
    return [...partsOf(this, NAMED_TABLES)].flatMap(([path, part]) =>
      tablesOf(part).map(([inner, table]): [string, SavedTable] => [
        inner ? `${path}/${inner}` : path,
        table,
      ]),
    );
  }

  /** @internal */
  [UNMADE_VARIABLES](): [string, UnmadeVariable][] {
    return modulesIn(this).flatMap(([path, layer]) =>
      (declaredWeights.get(layer) ?? [])
        .filter(({ variable }) => !variable)
        .map((slot): [string, UnmadeVariable] => [path ? `${path}/${slot.name}` : slot.name, slot]),
    );
  }

  get variables(): Variable[] {
    return listed(this, () => true);
  }

  get trainableVariables(): Variable[] {
    return listed(this, (variable) => variable.trainable);
  }

  /** Disposes the Variables, tables, modules and loaded models in its fields, even those that it shares. */
  dispose(): void {
    if (searching.has(this)) return;
    searching.add(this);
    try {
      for (const [, part] of partsOf(this, "dispose")) (part as Partial<Disposable>)[Symbol.dispose]?.();
    } finally {
      searching.delete(this);
    }
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

/** In `minimize(loss, model.trainableVariables)`, the list is made before the call that makes the weights. */
function listed(module: Module, keeps: (variable: Variable) => boolean): Variable[] {
  const list = () => [...module.namedVariables().values()].filter(keeps);
  const variables = list();
  if (module[UNMADE_VARIABLES]().length > 0) earlyLists.set(variables, list);
  return variables;
}

/**
 * The Variables and their holders in a module's fields, depth first. Other modules are searched in the same
 * pass, so that each is visited once, unless they have their own version of `method`.
 */
function* partsOf(
  module: Module,
  method: "namedVariables" | "dispose" | typeof NAMED_TABLES,
): Generator<[string, Variable | HasVariables]> {
  const seen = new Set<unknown>([module]);
  function* search(entries: Iterable<[unknown, unknown]>, prefix: string): ReturnType<typeof partsOf> {
    for (const [key, value] of entries) {
      if (typeof value !== "object" || value === null || seen.has(value)) continue;
      seen.add(value);
      const path = prefix + escapeKey(key);
      if (value instanceof Module && value[method] === Module.prototype[method])
        yield* search(Object.entries(value), `${path}/`);
      else if (value instanceof Variable || hasVariables(value)) yield [path, value];
      else yield* search(entriesOf(value), `${path}/`);
    }
  }
  yield* search(Object.entries(module), "");
}

/** A module, under "", and then each of the modules in it by its path, depth first. */
export function modulesIn(root: Module): [path: string, module: Module][] {
  const found: [string, Module][] = [];
  const seen = new Set<unknown>();
  const visit = (value: unknown, path: string): void => {
    if (typeof value !== "object" || value === null || seen.has(value)) return;
    seen.add(value);
    if (value instanceof Module) found.push([path, value]);
    for (const [key, item] of value instanceof Module ? Object.entries(value) : entriesOf(value))
      visit(item, (path && `${path}/`) + escapeKey(key));
  };
  visit(root, "");
  return found;
}

/** The path of a module in the outermost one that holds it, or "". Of several, the newest is taken. */
export function pathTo(module: Module): string {
  const all = [...alive].flatMap((ref) => ref.deref() ?? []).reverse();
  const searched = new Set<Module>();
  let [top, whole] = [module, ""];
  for (const root of all) {
    if (searched.has(root)) continue;
    const inside = modulesIn(root);
    for (const [, each] of inside) searched.add(each);
    if (root === top || !inside.some(([, each]) => each === top)) continue;
    [top, whole] = [root, inside.find(([, each]) => each === module)![0]];
  }
  return whole;
}

function entriesOf(value: object): Iterable<[unknown, unknown]> {
  if (Array.isArray(value) || value instanceof Set) return [...value].entries();
  // An object has no name that would be the same in the next run, so its position stands for it.
  if (value instanceof Map)
    return [...value].map(([key, item], at) => [Object(key) === key ? at : key, item]);
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null ? Object.entries(value) : [];
}

function escapeKey(key: unknown): string {
  return String(key).replace(/[%/]/g, encodeURIComponent);
}
