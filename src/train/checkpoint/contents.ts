/** Finds the variables, optimizers and mutable tables in what a Checkpoint was given. */
import { invalid } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import {
  type HasVariables,
  hasVariables,
  type SavedTable,
  tablesOf,
  type UnmadeVariable,
  unmadeOf,
} from "../../variable/stateful.ts";
import { Variable } from "../../variable/variable.ts";
import { Optimizer } from "../optimizers/optimizer.ts";
import { type Path, SAVE_COUNTER } from "./keys.ts";

/** Variables and what has them, in any nesting of arrays, objects and maps. */
export type Checkpointable =
  | Variable
  | HasVariables
  | readonly Checkpointable[]
  | ReadonlyMap<string, Checkpointable>
  | { readonly [name: string]: Checkpointable | undefined };

export interface Contents {
  /** Every path to each variable. The first names it. */
  readonly variables: ReadonlyMap<Variable, readonly [Path, ...Path[]]>;
  readonly optimizers: ReadonlyMap<Optimizer, Path>;
  readonly tables: ReadonlyMap<SavedTable, Path>;
  readonly unmade: ReadonlyMap<UnmadeVariable, Path>;
}

export function contentsOf(root: unknown, attempt: string): Contents {
  const variables = new Map<Variable, [Path, ...Path[]]>();
  const optimizers = new Map<Optimizer, Path>();
  const tables = new Map<SavedTable, Path>();
  const unmade = new Map<UnmadeVariable, Path>();
  const ancestors = new Set<unknown>();
  const taken = new Set<string>();
  const refuse = (path: Path, problem: string) =>
    invalid(`Cannot ${attempt}: ${path.length > 0 ? show(path.join("/")) : "what it was given"} ${problem}`);

  const visit = (value: unknown, path: Path): void => {
    if (value === undefined || value === null) return;
    if (path[0] === SAVE_COUNTER) throw refuse(path, "is a name that TensorFlow keeps for itself");
    if (value instanceof Variable) {
      if (path.length === 0) throw refuse(path, "needs a name, as in { weights }");
      if (taken.has(JSON.stringify(path))) throw refuse(path, "names two variables");
      taken.add(JSON.stringify(path));
      if (variables.has(value)) variables.get(value)!.push(path);
      else variables.set(value, [path]);
      return;
    }
    if (ancestors.has(value)) throw refuse(path, "contains itself");
    const children = childrenOf(value);
    if (!children) {
      throw refuse(path, `is ${show(value)}, which cannot be restored in place. Keep it in a tf.Variable`);
    }
    if (value instanceof Optimizer && !optimizers.has(value)) optimizers.set(value, path);
    for (const [inner, table] of tablesOf(value)) {
      const whole = inner ? [...path, ...inner.split("/")] : path;
      if (whole.length === 0) throw refuse(path, "needs a name, as in { table }");
      if (!tables.has(table)) tables.set(table, whole);
    }
    for (const [inner, variable] of unmadeOf(value))
      if (!unmade.has(variable)) unmade.set(variable, [...path, ...inner.split("/")]);
    ancestors.add(value);
    for (const [names, child] of children) visit(child, [...path, ...names]);
    ancestors.delete(value);
  };
  visit(root, []);
  return { variables, optimizers, tables, unmade };
}

function childrenOf(value: NonNullable<unknown>): [Path, unknown][] | undefined {
  if (hasVariables(value))
    return Array.from(value.namedVariables(), ([path, child]) => [path.split("/"), child]);
  if (value instanceof Map || Array.isArray(value)) {
    return [...value.entries()].map(([name, child]) => [[String(name)], child]);
  }
  if (![null, Object.prototype].includes(Object.getPrototypeOf(value))) return undefined;
  return Object.entries(value).map(([name, child]) => [[name], child]);
}
