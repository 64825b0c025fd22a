/** `tf.ops` and `tf.call`: every op of the library, resolved by name at first use. */

import { invalid } from "../../ffi/error.ts";
import type { OpDef } from "../../meta/op_def.ts";
import type { Ops } from "../../meta/ops.d.ts";
import { findOpDef, opDefBytes, opNames, unknownOp } from "../../meta/registry.ts";
import { show } from "../../meta/show.ts";
import { didYouMean } from "../../meta/suggest.ts";
import { dispatch, type Output, tuple } from "./dispatch.ts";
import type { GivenAttrs, Plan } from "./plan.ts";
import { planFor } from "./plans.ts";
import type { CallByName } from "./types.ts";

type OpFunction = (...args: unknown[]) => unknown;

function isPlainObject(value: unknown): value is GivenAttrs {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

function arityError({ name, inputs }: OpDef, found: string): Error {
  const names = inputs.map((input) => input.name).join(", ");
  const takes =
    inputs.length === 0
      ? "no inputs"
      : `${inputs.length} ${inputs.length === 1 ? "input" : "inputs"} (${names})`;
  return invalid(`Cannot run ${name}: it takes ${takes} and then an object of attrs, but ${found}`, name);
}

function checkGiven(def: OpDef, given: unknown): GivenAttrs | undefined {
  if (given === undefined || isPlainObject(given)) return given;
  throw arityError(def, `${show(given)} stands in the attrs' place`);
}

/** The op as a function of its inputs in order, then its attrs. */
export function opFunction(plan: Plan): OpFunction {
  const { def } = plan;
  const arity = def.inputs.length;
  const op: OpFunction = (...args) => {
    if (args.length <= arity) return dispatch(plan, args, undefined);
    if (args.length > arity + 1) throw arityError(def, `was given ${args.length} arguments`);
    const given = checkGiven(def, args.pop());
    return dispatch(plan, args, given);
  };
  return Object.defineProperty(op, "name", { value: def.name });
}

const functions = new Map<string, OpFunction>();

/** Ops start with a capital. Other names are those that runtimes probe for, such as `then` and `toJSON`. */
function findOp(key: string | symbol): OpFunction | undefined {
  if (typeof key !== "string") return undefined;
  let op = functions.get(key);
  if (op || !/^_?[A-Z]/.test(key) || !findOpDef(key)) return op;
  op = opFunction(planFor(key));
  functions.set(key, op);
  return op;
}

/** Names that runtimes and test runners look for on any object. */
const PROBED = /^(then|to[A-Z]\w*|inspect|length|constructor|nodeType|tagName|asymmetricMatch|[$_@].*)$/;

/** Runtimes print a Proxy's target. */
const target = Object.create(Object.prototype, {
  [Symbol.for("nodejs.util.inspect.custom")]: {
    value: () => `tf.ops { ${opNames().length} ops, which tf.opNames() lists }`,
    configurable: true,
  },
}) as object;

/**
 * Every op, by its OpDef name. It takes its inputs in order, then one object of attrs.
 *
 * @example
 * ```ts
 * tf.ops.MatMul([[1, 2]], [[3, 4]], { transpose_a: true });
 * const { values, indices } = tf.ops.TopKV2([3, 9, 5], 2);
 * ```
 */
export const ops: Ops = new Proxy(target, {
  get(target, key) {
    const op = functions.get(key as string) ?? findOp(key);
    if (op) return op;
    if (typeof key === "symbol" || key in target || PROBED.test(key)) return Reflect.get(target, key);
    throw unknownOp(key);
  },
  has: (target, key) => findOp(key) !== undefined || key in target,
  ownKeys: () => opNames(),
  getOwnPropertyDescriptor(_, key) {
    // A getter, so that listing the names does not decode every OpDef.
    const exists = typeof key === "string" && /^[A-Z]/.test(key) && opDefBytes(key) !== undefined;
    return exists ? { get: () => findOp(key), enumerable: true, configurable: true } : undefined;
  },
  set: () => false,
  defineProperty: () => false,
  deleteProperty: () => false,
  preventExtensions: () => false,
}) as Ops;

/**
 * Runs an op by its name, in any letter case and with or without underscores. The inputs are an array,
 * or an object by their names. Gives a tuple with one entry for each output.
 *
 * @example
 * ```ts
 * const [values, indices] = tf.call("top_k_v2", [[3, 9, 5], 2]);
 * const [sum] = tf.call("AddV2", { x: 1, y: 2 });
 * ```
 */
export const call: CallByName = ((
  name: string,
  inputs: unknown = [],
  attrs?: unknown,
  stray?: unknown,
): Output[] => {
  const plan = planFor(name);
  const { def } = plan;
  const args = Array.isArray(inputs) ? inputs : inputsInOrder(def, inputs);
  if (args.length > def.inputs.length) throw arityError(def, `was given ${args.length} inputs`);
  if (stray !== undefined) throw arityError(def, `${show(stray)} follows the attrs`);
  const result = dispatch(plan, args, checkGiven(def, attrs));
  if (def.outputs.length > 1) return result as Output[];
  return tuple(result === undefined ? [] : [result as Output], def.outputs);
}) as CallByName;

function inputsInOrder(def: OpDef, inputs: unknown): unknown[] {
  if (!isPlainObject(inputs)) {
    throw invalid(
      `Cannot run ${def.name}: its inputs go in an array, or an object by name, not ${show(inputs)}`,
      def.name,
    );
  }
  const names = def.inputs.map((input) => input.name);
  const stray = Object.keys(inputs).find((key) => !names.includes(key));
  if (stray === undefined) return names.map((name) => inputs[name]);
  const advice = didYouMean(stray, names) || ` Its inputs are ${names.join(", ") || "none"}`;
  throw invalid(`Cannot run ${def.name}: unknown input ${show(stray)}.${advice}`, def.name);
}
