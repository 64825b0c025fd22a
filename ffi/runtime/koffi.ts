/** koffi, Node's way to C, which is loaded by the first call. */
import type { CSignature, CType, Foreign } from "./native.ts";
import { requireOptional } from "./node_packages.ts";

/** Its `async` makes the call on one of libuv's threads, and takes a callback last. */
export type KoffiFunction = Foreign & { async(...args: unknown[]): void };

/** The part of koffi in use, declared here so that Bun's and Deno's users need no types for it. */
interface Koffi {
  config(settings: object): void;
  load(path: string): { func(name: string, result: string, parameters: string[]): KoffiFunction };
  view(address: number, length: number): ArrayBuffer;
  address(buffer: ArrayBufferView): bigint;
  decode: { string(address: number): string };
}

/** koffi's own pointers are bigints, which cost an allocation each. An integer that is safe is a number. */
const TYPES: Record<CType, string> = {
  void: "void",
  u8: "uint8_t",
  i32: "int32_t",
  f32: "float",
  f64: "double",
  i64: "int64_t",
  size: "int64_t",
  pointer: "int64_t",
  buffer: "void *",
};

/** What a thread has on Linux. Grappler and XLA recurse as deep as a graph is. */
export const STACK_BYTES: number = 8 * 2 ** 20;

let loaded: Koffi | undefined;
const libraries = new Map<string, ReturnType<Koffi["load"]>>();

export function koffi(): Koffi {
  if (loaded) return loaded;
  loaded = requireOptional<Koffi>("koffi");
  try {
    loaded.config({ sync_stack_size: STACK_BYTES, async_stack_size: STACK_BYTES });
  } catch {
    // The program has used koffi already, which fixes its settings.
  }
  return loaded;
}

/** Binds one function of a library, or gives `undefined` if the library lacks it. */
export function bindWithKoffi(
  path: string,
  name: string,
  { parameters, result }: CSignature,
): KoffiFunction | undefined {
  if (!libraries.has(path)) libraries.set(path, koffi().load(path));
  try {
    return libraries.get(path)!.func(
      name,
      TYPES[result],
      parameters.map((type) => TYPES[type]),
    );
  } catch (error) {
    if (/Cannot find function/.test(String(error))) return undefined;
    throw error;
  }
}
