/** Finds the first difference between two graphs, whatever the order of their nodes. */

import { decodeAttr } from "../../meta/attr_value.ts";
import { decode, encode, formatText, type Messages } from "../../meta/protos/mod.ts";
import { byName, controlInputs, dataInputs } from "../graphdef/nodes.ts";
import { canonical, producerOf } from "../graphdef/tensor_names.ts";

type Difference = string | undefined;
type AttrProto = Messages["AttrValue"];
type NodeDef = Messages["NodeDef"];
type FunctionDef = Messages["FunctionDef"];

/** Says how the GraphDef `ours` differs from `theirs`. Versions and debug information do not count. */
export function graphDifference(ours: Uint8Array, theirs: Uint8Array): Difference {
  const [a, b] = [decode("GraphDef", ours), decode("GraphDef", theirs)];
  const functions = ({ library }: typeof a) =>
    new Map(library?.function.map((def) => [def.signature?.name ?? "", def]));
  const gradients = ({ library }: typeof a) =>
    new Map(library?.gradient.map((def) => [def.function_name, def.gradient_func]));
  return (
    compareNodes(a.node, b.node) ??
    compareNamed("function", [functions(a), functions(b)], compareFunction) ??
    compareNamed("the gradient of", [gradients(a), gradients(b)], (x, y) => compareText("its function", x, y))
  );
}

function compareNamed<T>(
  kind: string,
  [a, b]: [Map<string, T>, Map<string, T>],
  compare: (a: T, b: T) => Difference,
): Difference {
  for (const name of [...new Set([...a.keys(), ...b.keys()])].sort()) {
    const label = `${kind} ${JSON.stringify(name)}`;
    if (!a.has(name)) return `${label} is only in the other graph`;
    if (!b.has(name)) return `${label} is only in this graph`;
    const difference = compare(a.get(name)!, b.get(name)!);
    if (difference) return `${label}: ${difference}`;
  }
  return undefined;
}

function contrast(what: string, a: string, b: string): string {
  // Long values are quoted from just before the place where they part.
  let start = 0;
  while (start < a.length && a[start] === b[start]) start++;
  start = start < 100 ? 0 : start - 20;
  const part = (text: string) =>
    `${start ? "..." : ""}${text.slice(start, start + 120)}${text.length > start + 120 ? "..." : ""}`;
  return `${what} is ${part(a)} in this graph, and ${part(b)} in the other`;
}

function compareText(what: string, a: unknown, b: unknown): Difference {
  const [x, y] = [a, b].map((value) => JSON.stringify(value) ?? "absent") as [string, string];
  return x === y ? undefined : contrast(what, x, y);
}

function compareNodes(a: NodeDef[], b: NodeDef[]): Difference {
  return compareNamed("node", [byName(a), byName(b)], compareNode);
}

function compareNode(a: NodeDef, b: NodeDef): Difference {
  const data = (node: NodeDef) => dataInputs(node).map(canonical);
  const control = (node: NodeDef) => controlInputs(node).map(producerOf).sort();
  const [x, y] = [data(a), data(b)];
  const mismatch = x.findIndex((input, i) => input !== y[i]);
  const index = mismatch < 0 ? x.length : mismatch;
  return (
    compareText("its op", a.op, b.op) ??
    compareText(`input ${index}`, x[index], y[index]) ??
    compareText("its list of control inputs", control(a), control(b)) ??
    compareText("its device", a.device, b.device) ??
    compareAttrs(a.attr, b.attr)
  );
}

const oneLine = (text: string) => text.trim().replace(/\n\s*/g, " ");

function compareAttrs(a: Record<string, AttrProto>, b: Record<string, AttrProto>): Difference {
  // Decoding makes the several encodings of one tensor alike.
  const plain = (value: AttrProto) => decodeAttr(encode("AttrValue", value)) ?? value;
  const shown = (value: AttrProto) => oneLine(formatText("AttrValue", value));
  return compareNamed("attr", [new Map(Object.entries(a)), new Map(Object.entries(b))], (x, y) =>
    same(x, y) || same(plain(x), plain(y)) ? undefined : contrast("it", shown(x), shown(y)),
  );
}

function compareFunction(a: FunctionDef, b: FunctionDef): Difference {
  const signature = (def: FunctionDef) => oneLine(formatText("OpDef", def.signature ?? {}));
  const returned = (def: FunctionDef) =>
    [...Object.entries(def.ret), ...Object.entries(def.control_ret)].sort();
  if (signature(a) !== signature(b)) return contrast("its signature", signature(a), signature(b));
  return (
    compareNodes(a.node_def, b.node_def) ??
    compareText("what it returns", returned(a), returned(b)) ??
    compareAttrs(a.attr, b.attr) ??
    (same(a.arg_attr, b.arg_attr) ? undefined : "the attrs of its inputs differ")
  );
}

function same(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return Object.is(a, b);
  if (a instanceof Uint8Array && b instanceof Uint8Array) {
    return a.length === b.length && a.every((byte, i) => byte === b[i]);
  }
  const entries = Object.entries(a);
  return (
    entries.length === Object.keys(b).length &&
    entries.every(([key, value]) => same(value, Reflect.get(b, key)))
  );
}
