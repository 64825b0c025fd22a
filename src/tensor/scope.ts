/** `tidy`: scopes that free the tensors made in them. */
import { callSync, refuseOptions, refuseStray } from "../base/options.ts";
import { Operand } from "./operand.ts";
import { Tensor } from "./tensor.ts";

/** The tensors of the innermost scope. */
let owned: Tensor[] | undefined;
const kept = new WeakSet<Tensor>();

/** Gives a new tensor to the innermost `tidy`, if there is one. */
export function adopt<T extends Tensor>(tensor: T): T {
  if (owned === undefined) return tensor;
  const { length } = owned;
  // At each doubling, forget those that a long loop has disposed of itself.
  if (length >= 4096 && (length & (length - 1)) === 0) forgetDisposed(owned);
  owned.push(tensor);
  return tensor;
}

function forgetDisposed(tensors: Tensor[]): void {
  const live = tensors.filter((tensor) => !tensor.disposed);
  if (live.length > tensors.length / 2) return;
  tensors.length = 0;
  for (const tensor of live) tensors.push(tensor);
}

/** Every Tensor in a value, through arrays, objects, maps, sets and composites, whose parts are fields. */
export function tensorsIn(value: unknown): Set<Tensor> {
  const found = new Set<Tensor>();
  const seen = new Set<unknown>([value]);
  for (const item of seen) {
    if (item instanceof Tensor) found.add(item);
    if (typeof item !== "object" || item === null || item instanceof Operand || ArrayBuffer.isView(item))
      continue;
    const isCollection = Array.isArray(item) || item instanceof Map || item instanceof Set;
    for (const child of isCollection ? (item as Iterable<unknown>) : Object.values(item)) {
      if (typeof child === "object") seen.add(child);
    }
  }
  return found;
}

/**
 * Runs `callback`, then disposes every Tensor that it made, except those that it returns or keeps.
 *
 * @example
 * ```ts
 * const mean = tf.tidy(() => tf.tensor([1, 2, 3]).square().mean());
 * ```
 */
export function tidy<T>(callback: () => T, ...extra: []): T {
  if (extra.length > 0) refuseStray("run tf.tidy", [callback], extra);
  return tidyCall(callSync<T>, ["tidy", callback]);
}

/** `tidy` for the library's own functions, with no checks and no closure. */
export function tidyCall<Args extends unknown[], T>(f: (...args: Args) => T, args: Args): T {
  const outer = owned;
  const scope: Tensor[] = [];
  let result: unknown;
  let returned: Set<Tensor> | undefined;
  owned = scope;
  try {
    result = f(...args);
    if (typeof result === "object" && !(result instanceof Tensor)) returned = tensorsIn(result);
    return result as T;
  } finally {
    owned = outer;
    for (const tensor of scope) {
      if (tensor === result || returned?.has(tensor)) adopt(tensor);
      else if (!kept.has(tensor)) tensor.dispose();
    }
  }
}

/** Runs library code whose tensors outlive the caller's `tidy`. */
export function outsideTidy<T>(callback: () => T): T {
  const outer = owned;
  owned = undefined;
  try {
    return callback();
  } finally {
    owned = outer;
  }
}

/** Shields a tensor, or all those in an array or object, from every `tidy`. Returns its argument. */
export function keep<T>(value: T, ...extra: []): T {
  refuseOptions("run tf.keep", value, extra);
  for (const tensor of tensorsIn(value)) kept.add(tensor);
  return value;
}

/** Disposes a tensor, or all those in nested arrays and objects. Variables are left alone. */
export function dispose(value: unknown, ...extra: []): void {
  refuseOptions("run tf.dispose", value, extra);
  for (const tensor of tensorsIn(value)) tensor.dispose();
}

/** Lets `using` dispose an array or object of tensors as a whole. It still looks like plain data. */
export function group<T extends object>(tensors: T): T & Disposable {
  return Object.defineProperty(tensors, Symbol.dispose, DISPOSE_GROUP) as T & Disposable;
}

const DISPOSE_GROUP: PropertyDescriptor = {
  configurable: true,
  value(this: object): void {
    for (const member of Array.isArray(this) ? this : Object.values(this)) {
      if (member instanceof Tensor) member.dispose();
      else dispose(member);
    }
  },
};

/** Runs `callback`, and hands the caller the tensors that a `tidy` around it would own. */
export function gathering<T>(made: Tensor[], callback: () => T): T {
  const outer = owned;
  const scope: Tensor[] = [];
  owned = scope;
  try {
    return callback();
  } finally {
    owned = outer;
    for (const tensor of scope) if (!tensor.disposed && !kept.has(tensor)) made.push(tensor);
  }
}
