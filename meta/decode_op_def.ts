/** The serialized OpDef, as plain data. */
import { decodeAttr } from "./attr_value.ts";
import { dtypeOfCode } from "./dtypes.ts";
import type { ArgDef, AttrDef, OpDef } from "./op_def.ts";
import { WireReader } from "./wire.ts";

type Draft<T> = { -readonly [K in keyof T]: T[K] };

/** The result is frozen, as every caller shares it. */
export function decodeOpDef(bytes: Uint8Array): OpDef {
  const inputs: ArgDef[] = [];
  const outputs: ArgDef[] = [];
  const attrs: AttrDef[] = [];
  const def: Draft<OpDef> = { name: "", inputs, outputs, attrs, isStateful: false, isCommutative: false };
  for (const reader = new WireReader(bytes); reader.next(); ) {
    if (reader.field === 1) def.name = reader.string();
    else if (reader.field === 2) inputs.push(readArg(reader.message()));
    else if (reader.field === 3) outputs.push(readArg(reader.message()));
    else if (reader.field === 4) attrs.push(readAttr(reader.message()));
    else if (reader.field === 5) def.summary = reader.string();
    else if (reader.field === 8) def.deprecation = readDeprecation(reader.message());
    else if (reader.field === 17) def.isStateful = reader.int() !== 0;
    else if (reader.field === 18) def.isCommutative = reader.int() !== 0;
  }
  return freeze(def);
}

function readArg(reader: WireReader): ArgDef {
  const arg: Draft<ArgDef> = { name: "", isRef: false };
  while (reader.next()) {
    if (reader.field === 1) arg.name = reader.string();
    else if (reader.field === 3) arg.dtype = dtypeOfCode(reader.int());
    else if (reader.field === 4) arg.typeAttr = reader.string();
    else if (reader.field === 5) arg.numberAttr = reader.string();
    else if (reader.field === 6) arg.typeListAttr = reader.string();
    else if (reader.field === 16) arg.isRef = reader.int() !== 0;
  }
  return arg;
}

function readAttr(reader: WireReader): AttrDef {
  const attr: Draft<AttrDef> = { name: "", type: "string" };
  while (reader.next()) {
    if (reader.field === 1) attr.name = reader.string();
    else if (reader.field === 2) attr.type = reader.string() as AttrDef["type"];
    else if (reader.field === 5) attr.minimum ??= 0;
    else if (reader.field === 6) attr.minimum = reader.int();
    else if (reader.field === 7) attr.allowed = [...new Set(decodeAttr(reader.bytes()) as string[])];
    else if (reader.field === 3) {
      const value = decodeAttr(reader.bytes());
      if (value !== undefined) attr.default = value;
    }
  }
  return attr;
}

function readDeprecation(reader: WireReader): OpDef["deprecation"] {
  const deprecation = { version: 0, explanation: "" };
  while (reader.next()) {
    if (reader.field === 1) deprecation.version = reader.int();
    else if (reader.field === 2) deprecation.explanation = reader.string();
  }
  return deprecation;
}

function freeze<T>(value: T): T {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return value;
  Object.values(value).forEach(freeze);
  return Object.freeze(value);
}
