/** Reads a zip archive. fflate's reader is not used: it verifies no checksum, so damage would go unseen. */
import process from "node:process";
import { checkSize, type Refuse, viewOf } from "./source.ts";

/** One file in an archive, as the central directory describes it. */
interface Entry {
  readonly name: string;
  readonly isEncrypted: boolean;
  readonly method: number;
  readonly checksum: number;
  readonly size: number;
  readonly packedSize: number;
  readonly offset: number;
}

const SIGNATURE = { entry: 0x02014b50, end: 0x06054b50, zip64Locator: 0x07064b50 };
const METHOD = { stored: 0, deflated: 8 };
const END_SIZE = 22;
/** Stands in a 32-bit field whose value is in the zip64 extra field. */
const IN_ZIP64 = 0xffffffff;

/** The name and content of each file, unpacked one at a time. */
export function* unzip(bytes: Uint8Array, refuse: Refuse): Generator<[string, Uint8Array]> {
  const entries = readDirectory(viewOf(bytes), refuse);
  checkSize(
    entries.reduce((total, entry) => total + entry.size, 0),
    refuse,
  );
  // Entries that share their bytes would make the work quadratic.
  const packedSize = entries.reduce((total, entry) => total + entry.packedSize, 0);
  if (packedSize > bytes.length) refuse("DATA_LOSS", "its list of files is damaged");
  for (const entry of entries) yield [entry.name, unpack(bytes, entry, refuse)];
}

function readDirectory(view: DataView, refuse: Refuse): Entry[] {
  let end = view.byteLength - END_SIZE;
  const earliest = Math.max(0, end - 0xffff);
  while (end >= earliest && view.getUint32(end, true) !== SIGNATURE.end) end--;
  if (end < earliest) refuse("DATA_LOSS", `it is cut short at byte ${view.byteLength}`);
  try {
    let { count, at, size } = readEnd(view, end);
    const limit = at + size;
    const entries: Entry[] = [];
    while (at < limit) {
      entries.push(readEntry(view, at));
      at +=
        46 + view.getUint16(at + 28, true) + view.getUint16(at + 30, true) + view.getUint16(at + 32, true);
    }
    if (entries.length % 0x10000 !== count % 0x10000) throw new RangeError("wrong number of entries");
    return entries;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    refuse("DATA_LOSS", "its list of files is damaged");
  }
}

const uint64 = (view: DataView, at: number) => Number(view.getBigUint64(at, true));

function readEnd(view: DataView, end: number): { count: number; size: number; at: number } {
  if (end >= 20 && view.getUint32(end - 20, true) === SIGNATURE.zip64Locator) {
    const end64 = uint64(view, end - 12);
    return { count: uint64(view, end64 + 32), size: uint64(view, end64 + 40), at: uint64(view, end64 + 48) };
  }
  const count = view.getUint16(end + 10, true);
  return { count, size: view.getUint32(end + 12, true), at: view.getUint32(end + 16, true) };
}

function readEntry(view: DataView, at: number): Entry {
  if (view.getUint32(at, true) !== SIGNATURE.entry) throw new RangeError("not an entry");
  const nameLength = view.getUint16(at + 28, true);
  let nextWide: number | undefined;
  const sizeAt = (field: number) => {
    const value = view.getUint32(at + field, true);
    if (value !== IN_ZIP64) return value;
    nextWide = nextWide === undefined ? findZip64Field(view, at + 46 + nameLength) : nextWide + 8;
    return uint64(view, nextWide);
  };
  return {
    name: nameAt(view, at + 46, nameLength),
    isEncrypted: (view.getUint16(at + 8, true) & 1) === 1,
    method: view.getUint16(at + 10, true),
    checksum: view.getUint32(at + 16, true),
    // The zip64 field holds those of these three that overflow, in this order.
    size: sizeAt(24),
    packedSize: sizeAt(20),
    offset: sizeAt(42),
  };
}

function findZip64Field(view: DataView, start: number): number {
  for (let at = start; at < start + 0xffff; at += 4 + view.getUint16(at + 2, true)) {
    if (view.getUint16(at, true) === 1) return at + 4;
  }
  throw new RangeError("no zip64 field");
}

function nameAt(view: DataView, at: number, length: number): string {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return decoder.decode(new Uint8Array(view.buffer, view.byteOffset + at, length));
}

function unpack(archive: Uint8Array, entry: Entry, refuse: Refuse): Uint8Array {
  const name = JSON.stringify(entry.name);
  if (entry.isEncrypted) refuse("UNIMPLEMENTED", `${name} is encrypted`);
  if (entry.method !== METHOD.stored && entry.method !== METHOD.deflated) {
    refuse(
      "UNIMPLEMENTED",
      `${name} uses compression method ${entry.method}. Save it with numpy.savez_compressed`,
    );
  }
  const zlib = process.getBuiltinModule("node:zlib");
  try {
    const view = viewOf(archive);
    const nameLength = view.getUint16(entry.offset + 26, true);
    const start = entry.offset + 30 + nameLength + view.getUint16(entry.offset + 28, true);
    const packed = archive.subarray(start, start + entry.packedSize);
    const content =
      entry.method === METHOD.stored
        ? packed
        : zlib.inflateRawSync(packed, { maxOutputLength: entry.size || 1 });
    // No checksum covers the name, but the archive holds it twice.
    const hasItsName = nameAt(view, entry.offset + 30, nameLength) === entry.name;
    if (hasItsName && content.length === entry.size && zlib.crc32(content) === entry.checksum) return content;
  } catch {
    // An offset past the end, or a stream that does not inflate: damage like any other.
  }
  refuse("DATA_LOSS", `${name} is damaged`);
}
