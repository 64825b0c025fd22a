/** Pointers as numbers, which hold any address that a process is given. */
import type { Native, Pointer } from "./native.ts";

const HIGH = 2 ** 32;

export const toNumber = (pointer: Pointer): number => pointer as unknown as number;
export const toPointer = (address: number): Pointer => address as unknown as Pointer;

export const numberPointers: Pick<Native, "NULL" | "offset" | "getPointer" | "setPointer"> = {
  NULL: toPointer(0),
  offset: (pointer, bytes) => toPointer(toNumber(pointer) + bytes),
  getPointer: (memory, at) => toPointer(memory.getUint32(at, true) + memory.getUint32(at + 4, true) * HIGH),
  setPointer(memory, at, pointer) {
    memory.setUint32(at, toNumber(pointer) >>> 0, true);
    memory.setUint32(at + 4, toNumber(pointer) / HIGH, true);
  },
};
