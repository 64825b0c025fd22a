/** The shim on `bun:ffi`, where a pointer is a number. */
import type * as BunFfi from "bun:ffi";
import process from "node:process";
import { workerLane } from "./bun_worker.ts";
import type { CType, Foreign, Native, Pointer } from "./native.ts";
import { numberPointers, toPointer } from "./number_pointers.ts";

const TYPES = {
  void: "void",
  u8: "u8",
  i32: "i32",
  f32: "f32",
  f64: "f64",
  i64: "i64",
  size: "i64_fast",
  pointer: "ptr",
  buffer: "ptr",
} as Record<CType, string> as Record<CType, BunFfi.FFITypeOrString>;

const toBunPointer = (pointer: Pointer) => pointer as unknown as BunFfi.Pointer;

export function bunNative(): Native {
  // A static import of "bun:ffi" would stop Deno from loading this module.
  const ffi = process.getBuiltinModule("bun:ffi") as typeof BunFfi;
  const bun = (globalThis as unknown as { Bun: { version: string; gc(now: boolean): void } }).Bun;
  const opened: unknown[] = [];

  return {
    runtime: `Bun ${bun.version}`,
    command: "bun",
    childFlags: [],
    isStandalone: false, // Its bundler keeps `require` working.
    hasRequire: true,
    ...numberPointers,
    checkPermissions() {},
    isFile: (path) => process.getBuiltinModule("node:fs").statSync(path).isFile(),
    realPath: (path) => process.getBuiltinModule("node:fs").realpathSync(path),
    bind(path, name, { parameters, result }) {
      try {
        const args = parameters.map((type) => TYPES[type]);
        const library = ffi.dlopen(path, { [name]: { args, returns: TYPES[result] } });
        opened.push(library);
        return library.symbols[name] as Foreign;
      } catch (error) {
        if (/Symbol .* not found/.test(String(error))) return undefined;
        throw error;
      }
    },
    openLane: () => workerLane(TYPES),
    view: (pointer, length) =>
      length === 0 ? new Uint8Array() : new Uint8Array(ffi.toArrayBuffer(toBunPointer(pointer), 0, length)),
    addressOf: (buffer) => toPointer(buffer.byteLength === 0 ? 0 : ffi.ptr(buffer as Uint8Array)),
    readCString: (pointer) => (pointer ? String(new ffi.CString(toBunPointer(pointer))) : ""),
    releaseWeakTargets() {}, // Bun.gc(true) does it.
    collect: () => bun.gc(true),
  };
}
