/** Applies the guards of `src/ops` to a graph that is about to be imported, and to its functions. */
import type { PartialShape } from "../../../meta/op_def.ts";
import { decode, encode, type Messages } from "../../../meta/protos/mod.ts";
import { schemaOf } from "../../../meta/protos/schema.ts";
import { WireReader } from "../../../meta/wire.ts";
import { canonical } from "../tensor_names.ts";
import { argumentsOfFunction, type Given } from "./body.ts";
import { guardBody, isGuardedOp } from "./guard_body.ts";

export interface GuardOptions {
  /** Tensors that a run may feed, so that their values in the graph mean nothing. */
  readonly fed?: Iterable<string>;
  /** Tensors that others will replace, with the shapes of those. */
  readonly replaced?: ReadonlyMap<string, PartialShape>;
  /** Functions that the importing graph has already, and that must stay the same. */
  readonly knownFunctions?: { has(name: string): boolean };
}

const guarded = new WeakSet<Uint8Array>();

/** Adds assertions to `graph`, and encodes it. Throws for a node that is sure to abort. */
export function encodeGuarded(graph: Messages["GraphDef"], options: GuardOptions = {}): Uint8Array {
  guardGraph(graph, options);
  const bytes = encode("GraphDef", graph);
  guarded.add(bytes);
  return bytes;
}

/** The same for a serialized graph. It gives the same array where no assertion is needed. */
export function guardGraphDef(bytes: Uint8Array, options: GuardOptions = {}): Uint8Array {
  if (guarded.has(bytes) && !options.replaced?.size) return bytes;
  const graph = decodeIfGuarded("GraphDef", bytes);
  return graph && guardGraph(graph, options) ? encode("GraphDef", graph) : bytes;
}

export function guardFunctionDef(bytes: Uint8Array): Uint8Array {
  const fn = decodeIfGuarded("FunctionDef", bytes);
  return fn && guardFunction(fn) ? encode("FunctionDef", fn) : bytes;
}

function guardGraph(
  graph: Messages["GraphDef"],
  { fed = [], replaced, knownFunctions }: GuardOptions,
): boolean {
  const given = new Map<string, Given>();
  for (const name of fed) given.set(canonical(name), {});
  for (const [name, shape] of replaced ?? []) given.set(canonical(name), { shape });
  const functions = (graph.library?.function ?? []).filter(
    (fn) => !knownFunctions?.has(fn.signature?.name ?? ""),
  );
  return [guardBody(graph.node, given, false), ...functions.map(guardFunction)].includes(true);
}

const guardFunction = (fn: Messages["FunctionDef"]) => guardBody(fn.node_def, argumentsOfFunction(fn), true);

/** `undefined` if no op in it has a guard, or if it is damaged, which the import reports. */
function decodeIfGuarded<N extends "GraphDef" | "FunctionDef">(
  type: N,
  bytes: Uint8Array,
): Messages[N] | undefined {
  try {
    return hasGuardedOp(type, new WireReader(bytes)) ? decode(type, bytes) : undefined;
  } catch {
    return undefined;
  }
}

const LEADS_TO_OPS = ["node", "library", "function", "node_def"];

/** Reads only the ops' names, which is far quicker than decoding. */
function hasGuardedOp(type: string, reader: WireReader): boolean {
  const { byId } = schemaOf(type);
  while (reader.next()) {
    const field = byId[reader.field];
    if (field?.name === "op") return isGuardedOp(reader.string());
    if (field && LEADS_TO_OPS.includes(field.name) && hasGuardedOp(field.type, reader.message())) return true;
  }
  return false;
}
