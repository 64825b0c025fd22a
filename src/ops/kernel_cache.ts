/**
 * Bounds TensorFlow's cache of kernels, which gains an entry for each new set of attrs and drops none.
 *
 * Clearing the cache would restart every seeded stream and rebuild every compiled function. But the kernels of
 * a function go when it is removed. So once an op has its share of lasting kernels, it runs new attrs inside
 * TensorFlow's wrapper function for that op, which is removed whenever it is full.
 */
import { cString } from "../../ffi/memory.ts";
import { status, takeFailure } from "../../ffi/status.ts";
import { functions } from "../../ffi/symbols/function.ts";
import { opDefBytes } from "../../meta/registry.ts";
import { context, contextEpoch } from "../context/context.ts";
import { devices } from "../context/devices.ts";
import { isInCluster } from "../context/remote_ops.ts";
import type { EncodedAttrs } from "./native_attrs.ts";
import type { Call } from "./plan.ts";

const LASTING_PER_OP = 1024;
const PER_WRAPPER = 256;
/** A seeded stream is forgotten once this many others have been dropped since it was. */
const MOST_STREAMS = 16_384;

/** The kernels that one wrapper holds. */
export class WrappedKernels {
  readonly keys: Set<number> = new Set();
  isRemoved = false;
}

let epoch = -1;
/** The keys of each op's lasting kernels. */
const lasting = new Map<string, Set<number>>();
const wrapped = new Map<string, WrappedKernels>();
/** How often each stream's kernel has been made, the least recent first. */
const lives = new Map<number, number>();

export interface KernelPlace {
  /** Set if the op must run as a function. */
  readonly wrapper?: WrappedKernels;
  /** How often this kernel has been dropped. A seeded stream needs other seeds each time, or it would repeat. */
  readonly drops: number;
}

const LASTING: KernelPlace = { drops: 0 };

export function placeKernel(call: Call, attrs: EncodedAttrs): KernelPlace {
  if (epoch !== contextEpoch()) {
    epoch = contextEpoch();
    for (const known of [lasting, wrapped, lives]) known.clear();
  }
  const { name } = call.def;
  const key = hash(name, attrs);
  const keys = lasting.get(name) ?? new Set();
  lasting.set(name, keys);
  if (keys.size < LASTING_PER_OP) keys.add(key);
  if (keys.has(key) || !canWrap(call)) return LASTING;

  const stem = wrapperStem(call);
  let wrapper = wrapped.get(stem);
  if (!wrapper || (wrapper.keys.size === PER_WRAPPER && !wrapper.keys.has(key))) {
    if (wrapper) wrapper.isRemoved = true;
    removeWrapper(call);
    wrapper = new WrappedKernels();
    wrapped.set(stem, wrapper);
  }
  const isNew = !wrapper.keys.has(key);
  wrapper.keys.add(key);
  if (!call.attrs.seed && !call.attrs.seed2) return { wrapper, drops: 0 };
  const life = (lives.get(key) ?? 0) + Number(isNew) || 1;
  lives.delete(key);
  lives.set(key, life);
  if (lives.size > MOST_STREAMS) lives.delete(lives.keys().next().value!);
  return { wrapper, drops: life - 1 };
}

/** A function's kernels go with it, and TensorFlow keeps none for a dataset. */
function canWrap({ def }: Call): boolean {
  const usesFunction = !opDefBytes(def.name) || def.attrs.some(({ type }) => type.includes("func"));
  return !usesFunction && !def.name.includes("Dataset") && !isInCluster();
}

/** While this is on, TensorFlow runs each op inside a wrapper function, on the calling thread. */
export function wrapOps(on: boolean): void {
  functions.TFE_ContextSetRunEagerOpAsFunction(context(), Number(on), status());
}

/** Drops the kernels of this call, and of all others that share its wrapper. */
export function removeWrapper(call: Call): void {
  for (const { name } of devices()) {
    functions.TFE_ContextRemoveFunction(context(), cString(`${wrapperStem(call)}_device_${name}`), status());
    takeFailure(); // It may not have run on this device.
  }
}

/** TensorFlow names a wrapper after the op and the lengths of its lists. */
function wrapperStem({ def, inputCounts, outputCounts }: Call): string {
  const counts = [...inputCounts, ...outputCounts];
  const lengths = [...def.inputs, ...def.outputs].flatMap((arg, i) => {
    const attr = arg.typeListAttr ?? arg.numberAttr;
    return attr ? [[attr, counts[i]] as const] : [];
  });
  const sorted = [...new Map(lengths)].sort(([a], [b]) => (a < b ? -1 : 1));
  return ["__wrapped_", def.name.replaceAll("_", "__"), ...sorted.flat()].join("_");
}

/** 52 bits of two multiplicative hashes. */
function hash(op: string, attrs: EncodedAttrs): number {
  let [low, high] = [0x811c9dc5, 0];
  for (const bytes of [cString(op), ...attrs.flat()]) {
    for (let i = 0; i < bytes.length; i++) {
      low = Math.imul(low ^ bytes[i]!, 0x01000193);
      high = Math.imul(high ^ (high >>> 15) ^ low, 0x85ebca6b);
    }
  }
  return (high >>> 12) * 2 ** 32 + (low >>> 0);
}
