/** Validation of attrs against an OpDef, so that C sees only what is right. */
import { invalid } from "../ffi/error.ts";
import { guessType, kindOf } from "./attr_value.ts";
import { DTYPE_NAMES, isDType } from "./dtypes.ts";
import { LIMITS } from "./limits.ts";
import {
  type AttrDef,
  type AttrScalar,
  type AttrValue,
  attrKey,
  type OpDef,
  type PartialShape,
  type TensorData,
} from "./op_def.ts";
import { show } from "./show.ts";
import { didYouMean } from "./suggest.ts";

/** Says what is wrong with a value, after its name: `strides[1]` "must be an integer". */
type Refuse = (problem: string) => never;

/** Turns the caller's form of a `tensor` or `func` value into plain data. */
export type Adapter = (attr: AttrDef, value: unknown) => unknown;

/** Other names that people try for a dtype. */
const DTYPE_ALIASES: Record<string, string> = {
  float: "float32",
  double: "float64",
  half: "float16",
  int: "int32",
};

export function suggestDType(value: unknown): string {
  if (typeof value !== "string") return "";
  const name = value.toLowerCase().replace(/^(dt_|tf\.)/, "");
  return didYouMean(Object.hasOwn(DTYPE_ALIASES, name) ? DTYPE_ALIASES[name]! : name, DTYPE_NAMES);
}

/**
 * Checks the attrs that a caller gave, and returns them by their OpDef names. `name` is left out, as it
 * names the node. An attr that starts with an underscore is for the runtime, and no OpDef lists it.
 */
export function checkAttrs(def: OpDef, given: object, adapt?: Adapter): Record<string, AttrValue> {
  const attrs: Record<string, AttrValue> = {};
  for (const [key, value] of Object.entries(given)) {
    if (key === "name") continue;
    const attr = def.attrs.find((known) => attrKey(known) === key) ?? runtimeAttr(def, key, value);
    if (value !== undefined) attrs[attr.name] = checkAttr(def.name, attr, value, adapt);
  }
  return attrs;
}

function runtimeAttr(def: OpDef, name: string, value: unknown): AttrDef {
  if (/^_[A-Za-z]\w*$/.test(name)) return { name, type: guessType(value as AttrValue) };
  const keys = def.attrs.map(attrKey);
  const advice = def.inputs.some((input) => input.name === name)
    ? " It is an input: pass it before the attrs"
    : didYouMean(name, keys) || (keys.length > 0 ? ` Its attrs are ${keys.join(", ")}` : " It has none");
  throw invalid(`Cannot run ${def.name}: unknown attr ${show(name)}.${advice}`, def.name);
}

/** Checks one value against its attr's kind, allowed values and minimum. */
export function checkAttr(op: string, attr: AttrDef, value: unknown, adapt?: Adapter): AttrValue {
  const refuser =
    (label: string): Refuse =>
    (problem) => {
      throw invalid(`Cannot run ${op}: attr ${label} ${problem}`, op);
    };
  const refuse = refuser(attrKey(attr));
  const { minimum = -Infinity } = attr;
  if (kindOf(attr.type) === attr.type) {
    const scalar = checkScalar(attr, value, refuse, adapt);
    if (attr.type === "int" && (scalar as number) < minimum)
      refuse(`must be at least ${minimum}, not ${scalar}`);
    return scalar;
  }
  const items = asArray(value) ?? refuse(`must be an array of ${kindOf(attr.type)}, not ${show(value)}`);
  if (items.length < minimum) refuse(`must have at least ${minimum} elements, not ${items.length}`);
  return Array.from(items, (item, i) => checkScalar(attr, item, refuser(`${attr.name}[${i}]`), adapt));
}

function asArray(value: unknown): ArrayLike<unknown> | undefined {
  const isTyped = ArrayBuffer.isView(value) && "length" in value;
  return Array.isArray(value) || isTyped ? (value as ArrayLike<unknown>) : undefined;
}

function checkScalar(attr: AttrDef, value: unknown, refuse: Refuse, adapt?: Adapter): AttrScalar {
  const expect = (what: string, advice = ""): never =>
    refuse(`must be ${what}, not ${show(value)}${advice && `.${advice}`}`);
  const { allowed } = attr;
  switch (kindOf(attr.type)) {
    case "string": {
      if (typeof value !== "string" && !(value instanceof Uint8Array))
        return expect("a string or a Uint8Array");
      if (typeof value === "string" && !value.isWellFormed())
        return refuse("has half of a surrogate pair, which UTF-8 cannot hold");
      if (!allowed) return typeof value === "string" ? value : new Uint8Array(value);
      const text = typeof value === "string" ? value : new TextDecoder().decode(value);
      if (allowed.includes(text)) return text;
      return expect(`one of ${allowed.map(show).join(", ")}`, didYouMean(text, allowed));
    }
    case "int":
      if (typeof value !== "bigint" && !Number.isInteger(value)) return expect("an integer");
      if ((value as number) < -(2 ** 63) || (value as number) >= 2 ** 63) return expect("within 64 bits");
      return Number.isSafeInteger(Number(value)) ? Number(value) : BigInt(value as number);
    case "float":
      return typeof value === "number" ? value : expect("a number");
    case "bool":
      return typeof value === "boolean" ? value : expect("true or false");
    case "type":
      if (!isDType(value)) return expect("the name of a dtype", suggestDType(value));
      return !allowed || allowed.includes(value) ? value : expect(`one of ${allowed.join(", ")}`);
    case "shape":
      return checkPartialShape(value, refuse);
    case "tensor": {
      const data = adapt ? adapt(attr, value) : value;
      return isTensorData(data) ? data : expect("a Tensor");
    }
    case "func": {
      const ref = (adapt ? adapt(attr, value) : value) as { name?: unknown } | null;
      if (typeof ref === "string") return { name: ref };
      const isRef = typeof ref === "object" && typeof ref?.name === "string";
      return isRef ? (ref as AttrScalar) : expect("a compiled function, or the name of a registered one");
    }
  }
}

function isTensorData(value: unknown): value is TensorData {
  const { dtype, shape, content } = (value ?? {}) as Partial<TensorData>;
  if (!isDType(dtype) || !Array.isArray(shape) || !shape.every(Number.isSafeInteger)) return false;
  if (dtype !== "string") return content instanceof Uint8Array;
  return Array.isArray(content) && content.every((element) => element instanceof Uint8Array);
}

/** Reads a shape in which `null` or -1 is an unknown size, and that is `null` itself for an unknown rank. */
export function checkPartialShape(value: unknown, refuse: Refuse): PartialShape {
  if (value === null) return null;
  const sizes =
    asArray(value) ?? refuse(`must be an array of sizes, or null for an unknown rank, not ${show(value)}`);
  if (sizes.length > LIMITS.rank) refuse(`has ${sizes.length} dimensions, and the most is ${LIMITS.rank}`);
  let elements = 1;
  return Array.from(sizes, (given) => {
    const size = given === null ? -1 : typeof given === "bigint" ? Number(given) : (given as number);
    if (!Number.isSafeInteger(size) || size < -1) refuse(`has the size ${show(given)}, which is not a count`);
    elements *= Math.max(size, 1);
    if (elements >= 2 ** 63) refuse("has more elements than 64 bits can count");
    return size;
  });
}

/** Every attr of the op: those that are settled, and the defaults of the rest. */
export function withDefaults(def: OpDef, settled: Record<string, AttrValue>): Record<string, AttrValue> {
  const attrs = { ...settled };
  const missing = def.attrs.filter((attr) => !Object.hasOwn(attrs, attr.name) && attr.default === undefined);
  if (missing.length > 0) {
    const names = missing.map((attr) => `${attrKey(attr)} (${attr.type})`).join(", ");
    throw invalid(
      `Cannot run ${def.name}: it needs the ${missing.length > 1 ? "attrs" : "attr"} ${names}`,
      def.name,
    );
  }
  for (const attr of def.attrs) if (!Object.hasOwn(attrs, attr.name)) attrs[attr.name] = attr.default!;
  return attrs;
}
