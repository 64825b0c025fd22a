/**
 * The shim on Deno's FFI. A pointer is a bigint passed as `u64`: Deno's own pointer objects cost an
 * allocation each, and a call into the runtime to make one from an address.
 */
import { TensorFlowError } from "../error.ts";
import type { CSignature, CType, Foreign, ForeignSymbol, Lane, Native, Pointer } from "./native.ts";
import { collect, releaseWeakTargets } from "./v8.ts";

/** The part of the `Deno` global in use, declared here so that Bun's users need no types for it. */
interface DenoApi {
  version: { deno: string };
  build: { standalone?: boolean };
  permissions: { querySync(descriptor: { name: string }): { state: string } };
  statSync(path: string): { isFile: boolean };
  realPathSync(path: string): string;
  dlopen(path: string, symbols: object): { symbols: Record<string, Foreign | null> };
  UnsafePointer: {
    create(address: bigint): object;
    of(buffer: ArrayBufferView): object;
    value(p: object): bigint;
  };
  UnsafePointerView: {
    getArrayBuffer(p: object, length: number): ArrayBuffer;
    getCString(p: object): string;
  };
}

const TYPES: Record<CType, string> = {
  void: "void",
  u8: "u8",
  i32: "i32",
  f32: "f32",
  f64: "f64",
  i64: "i64",
  size: "i64",
  pointer: "u64",
  buffer: "buffer",
};

const toBigInt = (pointer: Pointer) => pointer as unknown as bigint;
const toPointer = (address: bigint) => address as unknown as Pointer;

/** Deno takes and gives 64-bit integers as bigint, and leaves its fast path if handed a number. */
function withSizesAsNumbers(foreign: Foreign, { parameters, result }: CSignature): Foreign {
  const call = foreign as (...args: unknown[]) => unknown;
  const sizes = parameters.flatMap((type, index) => (type === "size" ? [index] : []));
  if (sizes.length === 0 && result !== "size") return foreign;
  if (sizes.length === 0 && parameters.length <= 3) return (a, b, c) => Number(call(a, b, c));
  return (...args: unknown[]) => {
    for (const index of sizes) args[index] = BigInt(args[index] as number);
    return result === "size" ? Number(call(...args)) : call(...args);
  };
}

export function denoNative(): Native {
  const deno = (globalThis as unknown as { Deno: DenoApi }).Deno;
  const opened: unknown[] = [];
  const external = (pointer: Pointer) => deno.UnsafePointer.create(toBigInt(pointer));

  const nonblocking = new Map<ForeignSymbol, (...args: unknown[]) => Promise<unknown>>();
  /** Deno has a pool of its own, so every lane is the same. */
  const lane: Lane = {
    call(symbol, args) {
      const { name, parameters, result } = symbol;
      if (!nonblocking.has(symbol)) {
        const library = deno.dlopen(symbol.library, {
          [name]: {
            parameters: parameters.map((type) => TYPES[type]),
            result: TYPES[result],
            nonblocking: true,
          },
        });
        opened.push(library);
        nonblocking.set(symbol, library.symbols[name] as () => Promise<unknown>);
      }
      return nonblocking.get(symbol)!(...args);
    },
    unref() {},
  };

  return {
    runtime: `Deno ${deno.version.deno}`,
    command: "deno run -A",
    childFlags: ["run", "--allow-all", "--quiet", "--no-config"],
    isStandalone: deno.build.standalone === true,
    hasRequire: false,
    NULL: toPointer(0n),
    bind(path, name, signature) {
      const parameters = signature.parameters.map((type) => TYPES[type]);
      const library = deno.dlopen(path, {
        [name]: { parameters, result: TYPES[signature.result], optional: true },
      });
      opened.push(library);
      const foreign = library.symbols[name];
      return foreign ? withSizesAsNumbers(foreign, signature) : undefined;
    },
    openLane: () => lane,
    isFile: (path) => deno.statSync(path).isFile,
    realPath: (path) => deno.realPathSync(path),
    checkPermissions() {
      const missing = ["ffi", "env", "read"].filter(
        (name) => deno.permissions.querySync({ name }).state !== "granted",
      );
      if (missing.length === 0) return;
      throw new TensorFlowError(
        "PERMISSION_DENIED",
        `Cannot open libtensorflow: Deno was started without ${missing.map((name) => `--allow-${name}`).join(" ")}. ` +
          "Run with --allow-ffi --allow-env --allow-read, none of them limited to a list, or with -A",
      );
    },
    view: (pointer, length) =>
      length === 0
        ? new Uint8Array()
        : new Uint8Array(deno.UnsafePointerView.getArrayBuffer(external(pointer), length)),
    addressOf: (buffer) => toPointer(deno.UnsafePointer.value(deno.UnsafePointer.of(buffer))),
    offset: (pointer, bytes) => toPointer(toBigInt(pointer) + BigInt(bytes)),
    getPointer: (memory, at) => toPointer(memory.getBigUint64(at, true)),
    setPointer: (memory, at, pointer) => memory.setBigUint64(at, toBigInt(pointer), true),
    readCString: (pointer) => (pointer ? deno.UnsafePointerView.getCString(external(pointer)) : ""),
    releaseWeakTargets,
    collect,
  };
}
