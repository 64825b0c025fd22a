/** Reading and writing the files of images and sound. Their format is told from their bytes, not their names. */
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { cannot, TensorFlowError } from "../../../ffi/error.ts";
import { show } from "../../../meta/show.ts";
import { writeFileAtomic } from "../../base/atomic.ts";
import { fileError } from "../../base/file_errors.ts";
import { localPath } from "../../base/paths.ts";
import { refuse } from "../define.ts";

/** A file's path, or its bytes. */
export type MediaSource = string | URL | Uint8Array | ArrayBuffer;

/** The first match wins. Each is tried on the head of a file, read as Latin-1. */
const MARKS: Readonly<Record<string, RegExp>> = {
  JPEG: /^\xff\xd8\xff/,
  PNG: /^\x89PNG/,
  GIF: /^GIF8[79]a/,
  BMP: /^BM.{13}\0\0\0/s,
  WAV: /^(RIFF|RF64|BW64).{4}WAVE/s,
  WebP: /^RIFF.{4}WEBP/s,
  AVIF: /^.{4}ftyp(.{4}){0,6}avi[fs]/s,
  HEIC: /^.{4}ftyp(he[iv][cxms]|m[is]f1)/s,
  "TIFF or camera raw": /^(II[*+]\0|MM\0[*+])/,
  "JPEG XL": /^(\xff\n|.{4}JXL )/s,
  "JPEG 2000": /^(.{4}jP {2}|\xffO\xffQ)/s,
  Photoshop: /^8BPS/,
  ICO: /^\0\0\cA\0/,
  Netpbm: /^P[1-7]\s/,
  PDF: /^%PDF/,
  HTML: /<!doctype html|<html/i,
  SVG: /<svg[\s>]/,
  "Git LFS pointer": /^version https:\/\/git-lfs/,
  FLAC: /^fLaC/,
  Opus: /^OggS.*OpusHead/s,
  Ogg: /^OggS/,
  AIFF: /^FORM.{4}AIF[FC]/s,
  "big-endian WAV": /^RIFX/,
  Wave64: /^riff\.\x91/,
  "MP4 or M4A": /^.{4}ftyp/s,
  "WebM or Matroska": /^\cZE\xdf\xa3/,
  WMA: /^0&\xb2u/,
  CAF: /^caff/,
  AU: /^\.snd/,
  AMR: /^#!AMR/,
  MIDI: /^MThd/,
  AAC: /^\xff[\xf0\xf1\xf8\xf9]/,
  MP3: /^(ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb])/,
};

function formatAmong(formats: readonly string[], file: Buffer): string {
  if (file.length === 0) refuse("it is empty");
  const head = file.toString("latin1", 0, 512);
  const format = Object.keys(MARKS).find((name) => MARKS[name]!.test(head));
  if (format && formats.includes(format)) return format;
  const wanted = formats.join(", ").replace(/, (\w+)$/, " or $1");
  return refuse(
    format
      ? `its format is ${format}, which cannot be read. Convert it to ${wanted}`
      : `it is not a ${wanted} file`,
  );
}

/** Runs `action`, and puts the path in its errors. */
function about<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    if (!(error instanceof TensorFlowError)) throw error;
    throw cannot(`use ${path}`, `${path}: ${error.reason}`, {
      code: error.code,
      op: error.op,
      cause: error.cause ?? error,
    });
  }
}

function bytesAt(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (cause) {
    throw fileError(`read ${path}`, cause);
  }
}

/** Gives `parse` a file that has one of `formats`. Any other is refused by its name. */
export function readMedia<T>(
  source: MediaSource,
  formats: readonly string[],
  parse: (file: Buffer, format: string) => T,
): T {
  const read = (file: Buffer) => parse(file, formatAmong(formats, file));
  if (source instanceof ArrayBuffer) return read(Buffer.from(source));
  if (source instanceof Uint8Array) return read(Buffer.from(source.buffer, source.byteOffset, source.length));
  if (typeof source !== "string" && !(source instanceof URL))
    refuse(`it takes a path or a file's bytes, not ${show(source)}`);
  const path = localPath(source, "read a file");
  return about(path, () => read(bytesAt(path)));
}

export function writeMedia(target: string | URL, encode: (path: string) => Uint8Array): void {
  const path = localPath(target, "write a file");
  about(path, () => writeFileAtomic(path, encode(path)));
}
