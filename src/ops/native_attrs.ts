/** A call's attrs in the form that both `TFE_OpSetAttrValueProto` and `TF_SetAttrValueProto` take. */
import { cString } from "../../ffi/memory.ts";
import { encodeAttr, guessType } from "../../meta/attr_value.ts";
import type { Attrs, AttrValue, OpDef } from "../../meta/op_def.ts";
import { nextSeeds } from "../context/random_seed.ts";
import type { Call } from "./plan.ts";

export type EncodedAttrs = readonly (readonly [name: Uint8Array, value: Uint8Array])[];

/** Defaults are left to TensorFlow. A random op with no seed of its own starts a stream of the global seed. */
export function encodedAttrs({ def, attrs, explicit }: Call, extra?: Attrs): EncodedAttrs {
  const seeds = attrs.seed === 0 && attrs.seed2 === 0 ? nextSeeds() : undefined;
  return Object.entries({ ...explicit, ...seeds, ...extra }).map(([name, value]) => [
    cString(name),
    encodeCallAttr(def, name, value),
  ]);
}

export function encodeCallAttr(def: OpDef, name: string, value: AttrValue): Uint8Array {
  return encodeAttr(def.attrs.find((attr) => attr.name === name)?.type ?? guessType(value), value);
}
