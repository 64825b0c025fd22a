/** Moving strings, bytes and pointer arrays across the border. */
import { invalid } from "./error.ts";
import { native, type Pointer } from "./runtime/native.ts";
import { copy, libc } from "./symbols/libc.ts";

const encoder = new TextEncoder();

/** Text as NUL-terminated UTF-8. A NUL inside would silently cut it short, so it is refused. */
export function cString(text: string): Uint8Array {
  if (text.includes("\0"))
    throw invalid(`Cannot pass ${JSON.stringify(text)} to TensorFlow: it holds a NUL character`);
  return encoder.encode(`${text}\0`);
}

/** A copy of native memory. */
export function readBytes(pointer: Pointer, length: number): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(length);
  if (length > 0) copy.fromNative(bytes, pointer, length);
  return bytes;
}

/** Copies JS memory into native memory. */
export function writeBytes(pointer: Pointer, source: ArrayBufferView): void {
  if (source.byteLength > 0) copy.toNative(pointer, source, source.byteLength);
}

/** Numbers as a C array of `int64_t`. Never empty, as C may be given no pointer for an empty view. */
export function int64Array(values: readonly number[]): BigInt64Array {
  const array = new BigInt64Array(values.length || 1);
  for (let i = 0; i < values.length; i++) array[i] = BigInt(values[i]!);
  return array;
}

let taking: Loan | undefined;

/**
 * Native copies of the `Slots` that another thread is to use. When a worker is terminated, or Deno ends on an
 * uncaught error, JS memory is freed at once, while the call goes on to write its results.
 */
export class Loan {
  readonly #copies: [original: Uint8Array, copy: Pointer][] = [];

  /** Calls `gather`, and takes every `Slots` whose address it reads. */
  take<T>(gather: () => T): T {
    taking = this;
    try {
      return gather();
    } finally {
      taking = undefined;
    }
  }

  copyOf(bytes: Uint8Array): Pointer {
    const pointer = libc.malloc(bytes.length);
    writeBytes(pointer, bytes);
    this.#copies.push([bytes, pointer]);
    return pointer;
  }

  /** Copies back what the other thread wrote. */
  repay(): void {
    for (const [bytes, pointer] of this.#copies.splice(0)) {
      copy.fromNative(bytes, pointer, bytes.length);
      libc.free(pointer);
    }
  }
}

/** A zeroed C array of 8-byte slots at a fixed address: pointers, sizes and out-parameters. */
export class Slots {
  /** The same memory, for a `buffer` parameter. */
  readonly bytes: Uint8Array;
  readonly #address: Pointer;
  readonly #view: DataView;

  constructor(count: number) {
    const buffer = new ArrayBuffer(8 * (count || 1));
    this.bytes = new Uint8Array(buffer);
    this.#view = new DataView(buffer);
    this.#address = native.addressOf(this.bytes);
  }

  /** Valid for as long as this object is reachable. During `Loan.take`, it is that of a copy. */
  get address(): Pointer {
    return taking ? taking.copyOf(this.bytes) : this.#address;
  }

  static of(pointers: readonly Pointer[]): Slots {
    const slots = new Slots(pointers.length);
    for (let i = 0; i < pointers.length; i++) slots.setPointer(i, pointers[i]!);
    return slots;
  }

  pointer(index: number): Pointer {
    return native.getPointer(this.#view, 8 * index);
  }

  setPointer(index: number, pointer: Pointer): void {
    native.setPointer(this.#view, 8 * index, pointer);
  }

  int(index: number): number {
    return this.#view.getInt32(8 * index, true);
  }

  setInt(index: number, value: number): void {
    this.#view.setInt32(8 * index, value, true);
  }

  size(index: number): number {
    return Number(this.#view.getBigInt64(8 * index, true));
  }
}
