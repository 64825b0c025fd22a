/**
 * Protobuf's wire format, for the three messages on the way to a first result: OpDef, AttrValue and
 * ConfigProto. Loading protobufjs would cost more than all the rest of that way. Everything else goes
 * through `protos/`.
 */
import { TensorFlowError } from "../ffi/error.ts";

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** Reads the fields of one message, in order. */
export class WireReader {
  /** The number of the field that `next` moved to. */
  field = 0;
  readonly #bytes: Uint8Array;
  #type = 0;
  #start = 0;
  #end = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  /** Moves to the next field. False at the end. */
  next(): boolean {
    if (this.#end >= this.#bytes.length) return false;
    const tag = this.#varint();
    this.field = tag >>> 3;
    this.#type = tag & 7;
    const length = this.#type === 2 ? this.#varint() : this.#type === 1 ? 8 : 4;
    this.#start = this.#end;
    if (this.#type === 0) this.#varint();
    else this.#end += length;
    if (this.#end > this.#bytes.length) {
      throw new TensorFlowError("DATA_LOSS", "Cannot decode a protobuf message: it is cut short");
    }
    return true;
  }

  #varint(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.#bytes[this.#end++] ?? 0;
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  bytes(): Uint8Array {
    return this.#bytes.subarray(this.#start, this.#end);
  }

  string(): string {
    return decoder.decode(this.bytes());
  }

  message(): WireReader {
    return new WireReader(this.bytes());
  }

  /** The field's 64-bit integers, packed or not. */
  bigints(): bigint[] {
    const values: bigint[] = [];
    let [value, shift] = [0n, 0n];
    for (const byte of this.bytes()) {
      value |= BigInt(byte & 127) << shift;
      shift += 7n;
      if (byte >= 128) continue;
      values.push(BigInt.asIntN(64, value));
      [value, shift] = [0n, 0n];
    }
    return values;
  }

  int(): number {
    return Number(this.bigints()[0]);
  }

  /** The field's floats, packed or not. */
  floats(): number[] {
    return [...new Float32Array(new Uint8Array(this.bytes()).buffer)];
  }
}

/** Writes the fields of one message. */
export class WireWriter {
  readonly #parts: (Uint8Array | number[])[] = [];

  int(field: number, value: number | bigint): this {
    this.#parts.push([...varint(field << 3), ...varint(value)]);
    return this;
  }

  float(field: number, value: number): this {
    this.#parts.push(varint((field << 3) | 5), new Uint8Array(Float32Array.of(value).buffer));
    return this;
  }

  bytes(field: number, value: Uint8Array | string | WireWriter): this {
    const parts =
      value instanceof WireWriter
        ? value.#parts
        : [typeof value === "string" ? encoder.encode(value) : value];
    this.#parts.push([...varint((field << 3) | 2), ...varint(lengthOf(parts))]);
    for (const part of parts) this.#parts.push(part);
    return this;
  }

  /** Fields that are serialized already. */
  raw(fields: Uint8Array): this {
    this.#parts.push(fields);
    return this;
  }

  finish(): Uint8Array {
    const bytes = new Uint8Array(lengthOf(this.#parts));
    let at = 0;
    for (const part of this.#parts) {
      bytes.set(part, at);
      at += part.length;
    }
    return bytes;
  }
}

const lengthOf = (parts: readonly ArrayLike<number>[]) => parts.reduce((sum, part) => sum + part.length, 0);

function varint(value: number | bigint): number[] {
  if (value >= 0 && value < 128) return [Number(value)];
  const bytes: number[] = [];
  let rest = BigInt.asUintN(64, BigInt(value));
  for (; rest >= 128n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  return [...bytes, Number(rest)];
}
