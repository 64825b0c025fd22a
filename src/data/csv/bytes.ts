/** A file's bytes, a chunk at a time, and decompressed if they are gzip. */
import { closeSync, openSync, readSync } from "node:fs";
import process from "node:process";
import { invalid, TensorFlowError } from "../../../ffi/error.ts";
import { fflate } from "../../../meta/lazy_packages.ts";
import { fileError } from "../../context/file_errors.ts";

const CHUNK = 2 ** 16;
/** Deflate expands at most a thousandfold, so this bounds what one step allocates to 4 MB. */
const GZIP_STEP = 2 ** 12;

/** The content of the file at `path`. */
export function* readBytes(path: string): Generator<Uint8Array> {
  let file: number | undefined;
  try {
    file = openSync(path, "r");
    const chunks = chunksOf(file);
    const { value: first } = chunks.next();
    if (!first) return;
    const all = prepend([first], chunks);
    const magic = String.fromCharCode(...first.subarray(0, 4));
    if (magic === "PK\x03\x04" || magic === "\xd0\xcf\x11\xe0")
      throw invalid(`Cannot read ${path}: it is a workbook or a zip archive. Save the sheet as CSV`);
    yield* magic.startsWith("\x1f\x8b") ? gunzip(path, all) : all;
  } catch (error) {
    throw fileError(`read ${path}`, error);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** Puts back what was read ahead. */
export function* prepend<T>(head: Iterable<T>, rest: Iterable<T>): Generator<T> {
  yield* head;
  yield* rest;
}

function* chunksOf(file: number): Generator<Uint8Array, undefined> {
  for (;;) {
    const chunk = new Uint8Array(CHUNK);
    const length = readSync(file, chunk, 0, CHUNK, null);
    if (length === 0) return;
    yield chunk.subarray(0, length);
  }
}

function* gunzip(path: string, chunks: Iterable<Uint8Array>): Generator<Uint8Array> {
  const { crc32 } = process.getBuiltinModule("node:zlib");
  const ready: Uint8Array[] = [];
  let checksum = 0;
  let tail = new Uint8Array(0);
  const stream = new (fflate().Gunzip)((bytes) => {
    if (bytes.length === 0) return;
    checksum = crc32(bytes, checksum);
    ready.push(bytes);
  });
  // fflate checks no checksum. That of the last member is at a known place, and also shows a cut.
  stream.onmember = () => {
    checksum = 0;
  };
  const damaged = (cause?: unknown): TensorFlowError =>
    new TensorFlowError("DATA_LOSS", `Cannot read ${path}: its gzip data is damaged or cut short`, { cause });
  const push = (bytes: Uint8Array, final: boolean): Uint8Array[] => {
    try {
      stream.push(bytes, final);
    } catch (cause) {
      throw damaged(cause);
    }
    return ready.splice(0);
  };
  for (const chunk of chunks) {
    tail = Uint8Array.of(...tail, ...chunk.subarray(-8)).slice(-8);
    for (let at = 0; at < chunk.length; at += GZIP_STEP)
      yield* push(chunk.subarray(at, at + GZIP_STEP), false);
  }
  yield* push(new Uint8Array(0), true);
  if (tail.length < 8 || new DataView(tail.buffer).getUint32(0, true) !== checksum) throw damaged();
}
