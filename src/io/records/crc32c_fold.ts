/**
 * Shortens data without changing its CRC-32C, about as fast as it can be copied.
 *
 * x^209 + x^144 + x^54 + x^39 + x^14 + 1 is a multiple of the CRC's polynomial, and so is its 64th power,
 * whose terms are whole 8-byte words apart. So a word may be dropped once it is XORed into five later ones.
 * Done from the front, that leaves 209 words. JavaScript has no SIMD, so the loop is WebAssembly.
 */

/** How many bytes later each byte is XORed in. */
const DISTANCES = [(209 - 144) * 8, (209 - 54) * 8, (209 - 39) * 8, (209 - 14) * 8, 209 * 8];
const REACH = 209 * 8;
const VECTOR = 16;

/** Memory is one page: the end of the previous block, then the current block. */
const BLOCK_START = 2048;
const BLOCK_BYTES = 24 * 1024;

interface Kernel {
  memory: Uint8Array;
  words: Int32Array;
  /** Folds the block's bytes from `at` to `end`, in place. */
  run(at: number, end: number): void;
}

let kernel: Kernel | null | undefined;

function assemble(): Uint8Array<ArrayBuffer> {
  const varint = (value: number) => (value < 128 ? [value] : [(value & 127) | 128, value >> 7]);
  const sized = (...bytes: number[]) => [...varint(bytes.length), ...bytes];
  const name = (text: string) => sized(...new TextEncoder().encode(text));
  const [I32, LOOP, VOID, END, SIMD] = [0x7f, 0x03, 0x40, 0x0b, 0xfd];
  const [getAt, getEnd, xor] = [
    [0x20, 0],
    [0x20, 1],
    [SIMD, 0x51],
  ];
  const load = (offset: number) => [...getAt, SIMD, 0x00, 0, ...varint(offset)];
  const body = [
    [LOOP, VOID, ...getAt, ...load(BLOCK_START)],
    DISTANCES.flatMap((distance) => [...load(BLOCK_START - distance), ...xor]),
    [SIMD, 0x0b, 0, ...varint(BLOCK_START)], // v128.store
    [...getAt, 0x41, VECTOR, 0x6a, 0x22, 0], // at += VECTOR
    [...getEnd, 0x49, 0x0d, 0, END, END], // again if at < end
  ].flat();
  return Uint8Array.from(
    [
      [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0], // "\0asm", version 1
      [1, ...sized(1, 0x60, 2, I32, I32, 0)], // types
      [3, ...sized(1, 0)], // functions
      [5, ...sized(1, 0, 1)], // memories
      [7, ...sized(2, ...name("run"), 0, 0, ...name("memory"), 2, 0)], // exports
      [10, ...sized(1, ...sized(0, ...body))], // code
    ].flat(),
  );
}

function instantiate(): Kernel | null {
  try {
    const { run, memory } = new WebAssembly.Instance(new WebAssembly.Module(assemble())).exports;
    const { buffer } = memory as WebAssembly.Memory;
    return { run: run as Kernel["run"], memory: new Uint8Array(buffer), words: new Int32Array(buffer) };
  } catch {
    return null; // WebAssembly can be turned off, and the tables do without it.
  }
}

/**
 * About 1.7 kB whose CRC from a state of zero is that of `bytes` from all ones. It lasts until the next
 * call. Undefined where folding would not pay, or cannot run.
 */
export function fold(bytes: Uint8Array): Uint8Array | undefined {
  if (bytes.length < 2 * REACH) return undefined;
  if (kernel === undefined) kernel = instantiate();
  if (!kernel) return undefined;
  const { memory, words, run } = kernel;
  const folded = bytes.length - REACH - ((bytes.length - REACH) % VECTOR);
  memory.fill(0, 0, BLOCK_START);
  for (let done = 0; done < folded; done += BLOCK_BYTES) {
    const count = Math.min(BLOCK_BYTES, folded - done);
    memory.set(bytes.subarray(done, done + count), BLOCK_START);
    if (done === 0) words[BLOCK_START / 4]! ^= -1;
    run(0, count);
    memory.copyWithin(0, count, count + BLOCK_START);
  }
  // What is left takes in the dropped words, but is not dropped itself.
  memory.set(bytes.subarray(folded), BLOCK_START);
  for (const distance of DISTANCES) {
    const back = distance >> 2;
    for (let at = BLOCK_START >> 2, end = at + back; at < end; at++) words[at]! ^= words[at - back]!;
  }
  return memory.subarray(BLOCK_START, BLOCK_START + bytes.length - folded);
}
