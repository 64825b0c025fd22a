/** The header of a .npy file: a magic string, a version, and a Python dict literal. */
import { type Refuse, viewOf } from "./source.ts";

/** What a header says of its array. */
export interface Header {
  /** NumPy's type string: a byte order, a kind and a size, such as `<f4`. */
  readonly descr: string;
  readonly shape: readonly number[];
  readonly fortranOrder: boolean;
}

const MAGIC = [0x93, 0x4e, 0x55, 0x4d, 0x50, 0x59];
const ALIGNMENT = 64;
/** NumPy's own limit. */
export const MAX_RANK = 64;
const MAX_HEADER_BYTES = 1 << 20;

/** Whether `bytes` start as a .npy file does, as far as they go. */
export function startsLikeNpy(bytes: Uint8Array): boolean {
  return MAGIC.every((byte, i) => i >= bytes.length || bytes[i] === byte);
}

/** Splits a file into its header and whatever follows it. */
export function readHeader(bytes: Uint8Array, refuse: Refuse): { header: Header; body: Uint8Array } {
  if (!startsLikeNpy(bytes)) {
    const isZip = bytes[0] === 0x50 && bytes[1] === 0x4b;
    refuse(
      "INVALID_ARGUMENT",
      isZip ? "it is a zip archive. Use readNpz" : "it is not in NumPy's .npy format",
    );
  }
  const cutShort = () => refuse("DATA_LOSS", `its header is cut short at byte ${bytes.length}`);
  if (bytes.length < 12) cutShort();
  const major = bytes[6]!;
  if (major < 1 || major > 3)
    refuse("UNIMPLEMENTED", `its format is ${major}.${bytes[7]}, and 1 to 3 are known`);

  const start = major === 1 ? 10 : 12;
  const length = major === 1 ? viewOf(bytes).getUint16(8, true) : viewOf(bytes).getUint32(8, true);
  if (start + length > bytes.length) cutShort();
  if (length > MAX_HEADER_BYTES) refuse("RESOURCE_EXHAUSTED", "its header is over the limit of 1 MiB");
  const text = new TextDecoder().decode(bytes.subarray(start, start + length));
  return { header: parseDict(text, refuse), body: bytes.subarray(start + length) };
}

function parseDict(text: string, refuse: Refuse): Header {
  const compact = text.replace(/\s+/g, "").replaceAll('"', "'");
  if (compact.includes("'descr':[")) {
    refuse("UNIMPLEMENTED", "it is a structured array. Save each field as an array of its own");
  }
  const descr = /'descr':'([!-&(-~]{1,32})'/.exec(compact)?.[1];
  const order = /'fortran_order':(True|False)/.exec(compact)?.[1];
  // Python 2 wrote some sizes with an L after them.
  const sizes = /'shape':\(([\dL,]{0,4096})\)/.exec(compact)?.[1]?.match(/[^,]+|^$/g);
  const shape = sizes?.filter(Boolean).map((size) => Number(size.replace(/(?<=\d)L$/, "")));
  if (!descr || !order || !shape?.every(Number.isSafeInteger) || shape.length > MAX_RANK) {
    refuse("DATA_LOSS", "its header is damaged");
  }
  return { descr, shape, fortranOrder: order === "True" };
}

/** The bytes that come before the elements, in format 1.0. */
export function writeHeader({ descr, shape, fortranOrder }: Header): Uint8Array {
  const tuple = shape.length === 1 ? `(${shape[0]},)` : `(${shape.join(", ")})`;
  const dict = `{'descr': '${descr}', 'fortran_order': ${fortranOrder ? "True" : "False"}, 'shape': ${tuple}, }`;
  const bytes = new Uint8Array(Math.ceil((10 + dict.length + 1) / ALIGNMENT) * ALIGNMENT);
  bytes.set([...MAGIC, 1, 0]);
  viewOf(bytes).setUint16(8, bytes.length - 10, true);
  bytes.set(new TextEncoder().encode(`${dict.padEnd(bytes.length - 11)}\n`), 10);
  return bytes;
}
