/** The WAV format, of which TensorFlow's own decoder reads only plain 16-bit files. */
import type { Buffer } from "node:buffer";
import { refuse } from "../define.ts";

export interface Wav {
  /** Interleaved, with full scale at 1. */
  readonly samples: Float32Array;
  readonly channels: number;
  readonly sampleRate: number;
}

const [INTEGERS, FLOATS, A_LAW, MU_LAW, EXTENSIBLE] = [1, 3, 6, 7, 0xfffe];
const CODECS: Readonly<Record<number, string>> = {
  2: "ADPCM",
  17: "IMA ADPCM",
  49: "GSM",
  80: "MPEG",
  85: "MP3",
};

/** Writers that cannot seek back leave a size near 2 ** 31 or 2 ** 32, or else 0. */
const isPlaceholder = (size: number): boolean => size % 2 ** 31 >= 0x7fff0000 || size === 2 ** 31;

/** G.711 stores a sign, three bits of exponent and four of mantissa, with some bits inverted. */
function fromALaw(byte: number): number {
  const [exponent, mantissa] = [((byte ^ 0x55) >> 4) & 7, (byte ^ 0x55) & 15];
  const size = exponent === 0 ? 2 * mantissa + 1 : (2 * mantissa + 33) << (exponent - 1);
  return (byte & 0x80 ? size : -size) / 4096;
}

function fromMuLaw(byte: number): number {
  const size = ((2 * (~byte & 15) + 33) << ((~byte >> 4) & 7)) - 33;
  return (byte & 0x80 ? size : -size) / 8192;
}

/** By format code, and then by bytes in a sample. Narrower samples fill their container from the top. */
const READERS: Readonly<Record<number, Record<number, (data: DataView, at: number) => number>>> = {
  [INTEGERS]: {
    1: (data, at) => data.getUint8(at) / 128 - 1,
    2: (data, at) => data.getInt16(at, true) / 2 ** 15,
    3: (data, at) => (data.getInt16(at + 1, true) * 256 + data.getUint8(at)) / 2 ** 23,
    4: (data, at) => data.getInt32(at, true) / 2 ** 31,
  },
  [FLOATS]: { 4: (data, at) => data.getFloat32(at, true), 8: (data, at) => data.getFloat64(at, true) },
  [A_LAW]: { 1: (data, at) => fromALaw(data.getUint8(at)) },
  [MU_LAW]: { 1: (data, at) => fromMuLaw(data.getUint8(at)) },
};

function chunksOf(file: Buffer): { format: Buffer; data: Buffer } {
  const isFinished = file.readUInt32LE(4) + 8 === file.length;
  let [format, data, longSize]: [Buffer?, Buffer?, number?] = [];
  for (let at = 12; at + 8 <= file.length && !(format && data); ) {
    const [id, rest] = [file.toString("latin1", at, at + 4), file.subarray(at + 8)];
    let size = file.readUInt32LE(at + 4);
    if (id === "ds64" && rest.length >= 16) longSize = Number(rest.readBigUInt64LE(8));
    if (id === "fmt ") format = rest.subarray(0, size);
    if (id === "data") {
      if (isPlaceholder(size) || (size === 0 && !isFinished)) size = longSize || rest.length;
      if (size > rest.length) refuse(`it is cut short: it has ${rest.length} of its ${size} bytes of sound`);
      data = rest.subarray(0, size);
    }
    // A chunk of odd size is followed by a zero, which some writers forget.
    at += 8 + size + (size % 2 === 1 && rest[size] === 0 ? 1 : 0);
  }
  if (!format || format.length < 16 || !data)
    refuse(`it is a damaged WAV, with no whole ${data ? "format" : "data"} chunk`);
  return { format, data };
}

export function parseWav(file: Buffer): Wav {
  const { format, data } = chunksOf(file);
  const isExtensible = format.readUInt16LE(0) === EXTENSIBLE && format.length >= 26;
  const code = format.readUInt16LE(isExtensible ? 24 : 0);
  const [channels, sampleRate, frameBytes] = [
    format.readUInt16LE(2),
    format.readUInt32LE(4),
    format.readUInt16LE(12),
  ];
  if (!READERS[code])
    refuse(
      `its sound is compressed as ${CODECS[code] ?? `format ${code}`}, which cannot be read. Convert it to PCM`,
    );
  const width = frameBytes / channels;
  const read = READERS[code][width];
  if (!read || sampleRate === 0)
    refuse(
      `it is a damaged WAV, with ${channels} channels in frames of ${frameBytes} bytes at ${sampleRate} Hz`,
    );
  const view = new DataView(data.buffer, data.byteOffset, data.length);
  const samples = new Float32Array(Math.floor(data.length / frameBytes) * channels);
  for (let i = 0; i < samples.length; i++) samples[i] = read(view, i * width);
  return { samples, channels, sampleRate };
}
