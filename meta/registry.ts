/** The library's ops. Each OpDef is fetched and decoded on demand, and the list of all only when names are needed. */
import { takeBuffer } from "../ffi/buffer.ts";
import { invalid, TensorFlowError } from "../ffi/error.ts";
import { cString } from "../ffi/memory.ts";
import type { Pointer } from "../ffi/runtime/native.ts";
import { status, takeFailure } from "../ffi/status.ts";
import { core } from "../ffi/symbols/core.ts";
import { graphs } from "../ffi/symbols/graph.ts";
import { savedModels } from "../ffi/symbols/saved_model.ts";
import { decodeOpDef } from "./decode_op_def.ts";
import type { OpDef } from "./op_def.ts";
import { didYouMean, fold } from "./suggest.ts";
import { WireReader } from "./wire.ts";

let serialized: Map<string, Uint8Array> | undefined;
let emptyGraph: Pointer | undefined;
let byFoldedName: Map<string, string> | undefined;
const decoded = new Map<string, OpDef>();

/** An OpList repeats field 1, and each OpDef begins with its name: a tag, a length, then ASCII. */
function index(): Map<string, Uint8Array> {
  if (serialized) return serialized;
  const list = takeBuffer(core.TF_GetAllOpList());
  // One character for each byte. To decode the names one by one takes several times as long.
  const text = new TextDecoder("latin1").decode(list);
  const ops = new Map<string, Uint8Array>();
  for (const reader = new WireReader(list); reader.next(); ) {
    const def = reader.bytes();
    const name = def.byteOffset + 2;
    ops.set(def[1]! < 128 ? text.slice(name, name + def[1]!) : decodeOpDef(def).name, def);
  }
  serialized = ops;
  return ops;
}

/** Forgets the index, for when a library has registered more ops. */
export function refreshRegistry(): void {
  serialized = byFoldedName = undefined;
}

/** The names of all public ops, sorted. TensorFlow's internal ops start with an underscore. */
export function opNames(): string[] {
  return [...index().keys()].filter((name) => !name.startsWith("_")).sort();
}

/** The serialized OpDef of the op with exactly this name. */
export function opDefBytes(name: string): Uint8Array | undefined {
  if (serialized || !/^\w+$/.test(name)) return index().get(name);
  // A graph knows every op, and gives one in a fraction of the time that listing them all takes.
  emptyGraph ??= graphs.TF_NewGraph();
  const buffer = core.TF_NewBuffer();
  savedModels.TF_GraphGetOpDef(emptyGraph, cString(name), buffer, status());
  const failure = takeFailure();
  const bytes = takeBuffer(buffer);
  return failure ? undefined : bytes;
}

/** The op with exactly this name, public or not. */
export function findOpDef(name: string): OpDef | undefined {
  let def = decoded.get(name);
  if (def) return def;
  const bytes = opDefBytes(name);
  if (!bytes) return undefined;
  def = decodeOpDef(bytes);
  decoded.set(name, def);
  return def;
}

/**
 * An op's definition, by its name in any letter case, with or without underscores.
 *
 * @example
 * ```ts
 * tf.opDef("top_k_v2").outputs.map((output) => output.name); // ["values", "indices"]
 * ```
 */
export function opDef(name: string): OpDef {
  if (typeof name !== "string")
    throw invalid(`Cannot find an op: its name must be a string, not ${typeof name}`);
  const exact = findOpDef(name);
  if (exact) return exact;
  byFoldedName ??= new Map(opNames().map((known) => [fold(known), known]));
  const known = byFoldedName.get(fold(name));
  if (known === undefined) throw unknownOp(name);
  return findOpDef(known)!;
}

export function unknownOp(name: string): TensorFlowError {
  const advice =
    didYouMean(name, opNames()) || " If it is a custom op, load it first with tf.loadOpLibrary(path)";
  return new TensorFlowError("NOT_FOUND", `Cannot find the op ${JSON.stringify(name)}.${advice}`, {
    op: name,
  });
}
