/** What the library knows of an op beyond its OpDef: its kernels and its ApiDef. */

import { takeBuffer, withBuffer } from "../../../ffi/buffer.ts";
import { invalid } from "../../../ffi/error.ts";
import { cString } from "../../../ffi/memory.ts";
import { checked } from "../../../ffi/status.ts";
import { core } from "../../../ffi/symbols/core.ts";
import { apiDefs } from "../../../ffi/symbols/kernels.ts";
import { decodeAttr } from "../../../meta/attr_value.ts";
import type { AttrValue } from "../../../meta/op_def.ts";
import type * as proto from "../../../meta/protos/mod.ts";
import { decode, encode, enumName } from "../../../meta/protos/mod.ts";
import { opDef, opDefBytes } from "../../../meta/registry.ts";
import { checkOptions, refuseStray } from "../../base/options.ts";

/** One implementation of an op. */
export interface Kernel {
  /** "CPU" or "GPU"; "DEFAULT" for any device; "XLA_CPU_JIT" and the like once XLA has been used. */
  readonly device: string;
  /** The values that it takes, for each attr that it restricts: `{ T: ["float32"] }`. */
  readonly constraints: Readonly<Record<string, readonly (string | number | boolean)[]>>;
  /** The inputs and outputs that stay in host memory, whatever the device. */
  readonly hostMemoryArgs: readonly string[];
  /** Empty, unless only a node whose `_kernel` attr has this value gets the kernel. */
  readonly label: string;
  /** Of several kernels that match, the highest wins. */
  readonly priority: number;
}

/** An input, output or attr in an {@link ApiDef}. */
export interface ApiDefMember {
  readonly name: string;
  /** What a binding should call it. */
  readonly renameTo: string;
  readonly description: string;
}

/** How an op should appear in a language binding. libtensorflow has text for only a few ops. */
export interface ApiDef {
  readonly name: string;
  readonly visibility: "visible" | "hidden" | "skip";
  /** The names to offer it under. */
  readonly endpoints: readonly { readonly name: string; readonly deprecated: boolean }[];
  readonly inputs: readonly ApiDefMember[];
  readonly outputs: readonly ApiDefMember[];
  readonly attrs: readonly (ApiDefMember & { readonly default?: AttrValue })[];
  /** The names of the inputs, in the order in which a binding should take them. */
  readonly inputOrder: readonly string[];
  readonly summary: string;
  readonly description: string;
}

/**
 * The kernels that this build has for an op, sorted by device. With none, the op cannot run by itself.
 *
 * @example
 * ```ts
 * tf.opKernels("MatMul").flatMap((kernel) => kernel.constraints.T); // ["bfloat16", "complex128", ...]
 * ```
 */
export function opKernels(name: string, ...extra: []): Kernel[] {
  refuseStray("run tf.opKernels", [name], extra);
  const op = opDef(name).name;
  const list = checked(`list the kernels of ${op}`, (status) =>
    core.TF_GetRegisteredKernelsForOp(cString(op), status),
  );
  // The library's own order is that of a hash table.
  return decode("KernelList", takeBuffer(list))
    .kernel.map(toKernel)
    .map((kernel) => ({ kernel, key: JSON.stringify(kernel) }))
    .sort((a, b) => (a.key < b.key ? -1 : 1))
    .map(({ kernel }) => kernel);
}

function toKernel(def: proto.KernelDef): Kernel {
  const constraints = def.constraint.map(({ name, allowed_values }) => [name, toValue(allowed_values) ?? []]);
  return {
    device: def.device_type,
    constraints: Object.fromEntries(constraints),
    hostMemoryArgs: def.host_memory_arg,
    label: def.label,
    priority: def.priority,
  };
}

function toValue(attr: proto.AttrValue | undefined): AttrValue | undefined {
  return attr && decodeAttr(encode("AttrValue", attr));
}

/**
 * An op's ApiDef. `overrides` is an `ApiDefs` message in text format, such as one of TensorFlow's
 * `api_def_*.pbtxt` files, to merge into it.
 *
 * @example
 * ```ts
 * tf.apiDef("top_k_v2").inputOrder; // ["input", "k"]
 * ```
 */
export function apiDef(name: string, options: { overrides?: string } = {}, ...extra: []): ApiDef {
  refuseStray("run tf.apiDef", [name, options], extra);
  const op = opDef(name).name;
  checkOptions(`get the ApiDef of ${op}`, options, ["overrides"]);
  const { overrides = "" } = options;
  if (typeof overrides !== "string")
    throw invalid(`Cannot get the ApiDef of ${op}: overrides must be text`, op);
  const def = decode("ApiDef", mergedApiDef(op, overrides));
  const visibility = enumName("ApiDef.Visibility", def.visibility);
  return {
    name: op,
    visibility: visibility === "HIDDEN" ? "hidden" : visibility === "SKIP" ? "skip" : "visible",
    endpoints: def.endpoint.map(({ name, deprecated }) => ({ name, deprecated })),
    inputs: def.in_arg.map(toMember),
    outputs: def.out_arg.map(toMember),
    attrs: def.attr.map((attr) => {
      const value = toValue(attr.default_value);
      return value === undefined ? toMember(attr) : { ...toMember(attr), default: value };
    }),
    inputOrder: def.arg_order,
    summary: def.summary,
    description: def.description,
  };
}

function toMember({ name, rename_to, description }: proto.ApiDef_Arg): ApiDefMember {
  return { name, renameTo: rename_to, description };
}

function mergedApiDef(op: string, overrides: string): Uint8Array {
  const attempt = `get the ApiDef of ${op}`;
  const utf8 = new TextEncoder();
  const opList = encode("OpList", { op: [decode("OpDef", opDefBytes(op)!)] });
  const map = withBuffer(opList, (list) =>
    checked(attempt, (status) => apiDefs.TF_NewApiDefMap(list, status)),
  );
  try {
    const text = utf8.encode(overrides);
    if (text.length > 0)
      checked(attempt, (status) => apiDefs.TF_ApiDefMapPut(map, text, text.length, status));
    const name = utf8.encode(op);
    return takeBuffer(checked(attempt, (status) => apiDefs.TF_ApiDefMapGet(map, name, name.length, status)));
  } finally {
    apiDefs.TF_DeleteApiDefMap(map);
  }
}
