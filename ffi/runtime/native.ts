/** The runtime-neutral face of FFI. `bun.ts`, `deno.ts` and `node.ts` implement it. */

import { bunNative } from "./bun.ts";
import { denoNative } from "./deno.ts";
import { nodeNative } from "./node.ts";

declare const POINTER: unique symbol;

/** A native address, in whichever form the runtime passes fastest. A null pointer is falsy. */
export type Pointer = { readonly [POINTER]: true };

/**
 * The C types in use. `size` is a 64-bit integer known to be under 2^53, and `buffer` is a pointer to
 * JS memory that the callee does not keep.
 */
export type CType = "void" | "u8" | "i32" | "f32" | "f64" | "i64" | "size" | "pointer" | "buffer";

/** The signature of a C function. */
export interface CSignature {
  readonly parameters: readonly CType[];
  readonly result: CType;
}

/** A bound C function, before its signature gives it a type. */
export type Foreign = (...args: never[]) => unknown;

/** A C function, named so that another thread can bind it. */
export interface ForeignSymbol extends CSignature {
  readonly library: string;
  readonly name: string;
}

/** Makes one call at a time off the JS thread. It keeps the process alive only during a call. */
export interface Lane {
  /** Resolves once a call would start at once. Absent if it would already. */
  readonly ready?: Promise<void>;
  /** Rejects only if the lane has broken. A `size` may come back as a bigint. */
  call(symbol: ForeignSymbol, args: readonly unknown[]): Promise<unknown>;
  /** Lets the process end before the current call does, where the runtime allows that. */
  unref(): void;
}

/** What a runtime supplies. */
export interface Native {
  /** Such as "Bun 1.5.0". */
  readonly runtime: string;
  /** The shell command that runs a file. */
  readonly command: string;
  /** What goes before a file of this package, to run it with `process.execPath`. */
  readonly childFlags: readonly string[];
  /** Whether the source is inside an executable, where only `import` can reach it. */
  readonly isStandalone: boolean;
  /** Whether each module has a `require` of its own. The global one of Deno's workers starts from their entry. */
  readonly hasRequire: boolean;
  readonly NULL: Pointer;
  /** Throws, saying which flags to add, if the runtime would refuse what opening the library needs. */
  checkPermissions(): void;
  /** These two are here because `node:fs` takes Deno a tenth of its time to a first result. Both may throw. */
  isFile(path: string): boolean;
  realPath(path: string): string;
  /** Binds one function of a library, or gives `undefined` if the library lacks it. */
  bind(library: string, name: string, signature: CSignature): Foreign | undefined;
  openLane(): Lane;
  /** Native memory seen in place. The view must not outlive the memory. */
  view(pointer: Pointer, byteLength: number): Uint8Array;
  /** The address of a buffer that does not move: one that was given an explicit ArrayBuffer. */
  addressOf(buffer: ArrayBufferView): Pointer;
  offset(pointer: Pointer, bytes: number): Pointer;
  /** Reads the pointer stored at a byte offset. */
  getPointer(memory: DataView, at: number): Pointer;
  setPointer(memory: DataView, at: number, pointer: Pointer): void;
  readCString(pointer: Pointer): string;
  /** Lets go of the objects that the engine holds only because this job made a `WeakRef` to them. */
  releaseWeakTargets(): void;
  /** Collects garbage now. */
  collect(): void;
}

export const native: Native =
  "Bun" in globalThis ? bunNative() : "Deno" in globalThis ? denoNative() : nodeNative();
