/**
 * Bytes to plain messages, in one pass over protobufjs's Reader. Its generated decoders cost tens of
 * milliseconds to set up, and would need a second pass for bigints and defaults.
 */
import type { Long, Reader } from "protobufjs";
import { protobufWire } from "../lazy_packages.ts";
import {
  type Field,
  type Fields,
  LENGTH_DELIMITED,
  MAX_NESTING,
  type Schema,
  schemaOf,
  zeroOf,
} from "./schema.ts";

export class MessageReader {
  readonly #reader: Reader;
  readonly #defaults: boolean;
  readonly #copies: boolean;

  /** Without `defaults`, a message has only the fields that the bytes have. */
  constructor(
    bytes: Uint8Array,
    { defaults = true, copies = true }: { defaults?: boolean; copies?: boolean } = {},
  ) {
    // A Buffer's `slice` would not copy.
    this.#reader = new (protobufWire().Reader)(new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length));
    this.#defaults = defaults;
    this.#copies = copies;
  }

  /** How many bytes have been read. */
  get offset(): number {
    return this.#reader.pos;
  }

  read(schema: Schema): Fields {
    return this.#readFields(schema, this.#create(schema), 0);
  }

  #create(schema: Schema): Fields {
    const message: Fields = {};
    if (!this.#defaults) return message;
    for (const { name, kind, entry, repeated, oneof } of schema.fields) {
      if (entry) message[name] = Object.create(null);
      else if (repeated) message[name] = [];
      else if (kind !== "message" && !oneof) message[name] = zeroOf(kind);
    }
    return message;
  }

  #readFields(schema: Schema, message: Fields, depth: number): Fields {
    if (depth > MAX_NESTING) throw new Error(`messages nest more than ${MAX_NESTING} deep`);
    const reader = this.#reader;
    while (reader.pos < reader.len) {
      const start = reader.pos;
      const tag = reader.tag();
      const wireType = tag & 7;
      const field = schema.byId[tag >>> 3];
      if (field?.wireType === wireType) {
        this.#readField(field, message, depth);
      } else if (field?.repeated && wireType === LENGTH_DELIMITED) {
        const list = listIn(message, field.name);
        const outerEnd = this.#enter();
        while (reader.pos < reader.len) list.push(this.#readValue(field, depth));
        reader.len = outerEnd;
      } else {
        reader.skipType(wireType, depth, tag >>> 3);
        listIn(message, "$unknowns").push(reader.buf.slice(start, reader.pos));
      }
    }
    return message;
  }

  #readField(field: Field, message: Fields, depth: number): void {
    const { name, entry, oneof } = field;
    if (entry) {
      const [keyField, valueField] = entry.fields as [Field, Field];
      const { key, value } = this.#readNested(entry, {}, depth);
      message[name] ??= Object.create(null);
      (message[name] as Fields)[String(key ?? zeroOf(keyField.kind))] =
        value ??
        (valueField.kind === "message" ? this.#create(schemaOf(field.type)) : zeroOf(valueField.kind));
    } else if (field.repeated) {
      listIn(message, name).push(this.#readValue(field, depth));
    } else {
      if (oneof) for (const other of oneof) if (other !== name && other in message) delete message[other];
      message[name] = this.#readValue(field, depth, message[name]);
    }
  }

  /** A message that comes twice is merged into the `earlier` one. */
  #readValue({ kind, type }: Field, depth: number, earlier?: unknown): unknown {
    const reader = this.#reader;
    switch (kind) {
      case "message": {
        const schema = schemaOf(type);
        return this.#readNested(schema, (earlier as Fields | undefined) ?? this.#create(schema), depth);
      }
      case "string":
        return reader.stringVerify();
      case "bytes":
        return this.#copies ? reader.bytes().slice() : reader.bytes();
      case "int64":
      case "uint64":
      case "sint64":
      case "fixed64":
        return toBigInt(reader[kind]());
      default:
        return reader[kind]();
    }
  }

  #readNested(schema: Schema, message: Fields, depth: number): Fields {
    const outerEnd = this.#enter();
    this.#readFields(schema, message, depth + 1);
    this.#reader.len = outerEnd;
    return message;
  }

  /** Narrows the reader to the length-delimited value that comes next, and gives its former end. */
  #enter(): number {
    const reader = this.#reader;
    const outerEnd = reader.len;
    const end = reader.size() + reader.pos;
    if (end > outerEnd) throw new RangeError("index out of range");
    reader.len = end;
    return outerEnd;
  }
}

function listIn(message: Fields, name: string): unknown[] {
  message[name] ??= [];
  return message[name] as unknown[];
}

function toBigInt({ low, high, unsigned }: Long): bigint {
  if (high === 0) return BigInt(low >>> 0);
  return (BigInt(unsigned ? high >>> 0 : high) << 32n) | BigInt(low >>> 0);
}
