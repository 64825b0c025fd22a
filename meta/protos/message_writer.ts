/** Plain messages to bytes, over protobufjs's Writer, which on its own would wrap or drop a wrong value. */
import type { Long, Writer } from "protobufjs";
import { protobufWire } from "../lazy_packages.ts";
import {
  type Field,
  type Fields,
  type FieldType,
  LENGTH_DELIMITED,
  MAX_NESTING,
  type Schema,
  schemaOf,
} from "./schema.ts";

export class MessageWriter {
  readonly #writer: Writer = protobufWire().Writer.create();
  readonly #path: (string | number)[] = [];

  /** The field being written, such as "node.3.attr.T". */
  get path(): string {
    return this.#path.slice(0, 12).join(".");
  }

  write(schema: Schema, message: unknown): Uint8Array {
    this.#writeFields(schema, message, 0);
    // The writer's own buffer is a Buffer, and may be part of a pool.
    return new Uint8Array(this.#writer.finish());
  }

  #writeFields(schema: Schema, given: unknown, depth: number): void {
    if (depth > MAX_NESTING) throw new Error(`messages nest more than ${MAX_NESTING} deep`);
    const message = asFields(given);
    for (const name in message) {
      if (!schema.byName.has(name) && name !== "$unknowns") throw new Error(`no field is called "${name}"`);
    }
    for (const field of schema.fields) {
      const value = message[field.name];
      if (value == null) continue;
      const rival = field.oneof?.find((other) => other !== field.name && message[other] != null);
      if (rival) throw new Error(`only one of ${field.name} and ${rival} may be set`);
      this.#path.push(field.name);
      if (field.entry) this.#writeMap(field, asFields(value), depth);
      else if (field.repeated) this.#writeList(field, asList(value), depth);
      else if (field.oneof || !isZero(field.kind, value)) this.#writeField(field, value, depth);
      this.#path.pop();
    }
    for (const bytes of (message.$unknowns ?? []) as Uint8Array[]) this.#writer.raw(bytes);
  }

  #writeMap({ id, entry }: Field, map: Fields, depth: number): void {
    const [keyField, valueField] = entry!.fields as [Field, Field];
    for (const key of Object.keys(map)) {
      if (map[key] === undefined) continue;
      this.#path.push(key);
      this.#writer.uint32(id * 8 + LENGTH_DELIMITED).fork();
      this.#writeField(
        keyField,
        keyField.kind !== "string" && /^-?\d+$/.test(key) ? BigInt(key) : key,
        depth,
      );
      this.#writeField(valueField, map[key], depth + 1);
      this.#writer.ldelim();
      this.#path.pop();
    }
  }

  #writeList(field: Field, list: ArrayLike<unknown>, depth: number): void {
    if (list.length === 0) return;
    const packed = field.wireType !== LENGTH_DELIMITED;
    const last = this.#path.length;
    if (packed) this.#writer.uint32(field.id * 8 + LENGTH_DELIMITED).fork();
    for (let i = 0; i < list.length; i++) {
      this.#path[last] = i;
      if (packed) this.#writeValue(field, list[i], depth);
      else this.#writeField(field, list[i], depth);
    }
    if (packed) this.#writer.ldelim();
    this.#path.pop();
  }

  #writeField(field: Field, value: unknown, depth: number): void {
    this.#writer.uint32(field.id * 8 + field.wireType);
    this.#writeValue(field, value, depth);
  }

  #writeValue({ kind, type }: Field, value: unknown, depth: number): Writer {
    const writer = this.#writer;
    switch (kind) {
      case "message":
        writer.fork();
        this.#writeFields(schemaOf(type), value, depth + 1);
        return writer.ldelim();
      case "bool":
        return typeof value === "boolean" ? writer.bool(value) : refuse(value, "a boolean");
      case "float":
      case "double":
        return typeof value === "number" ? writer[kind](value) : refuse(value, "a number");
      case "string":
      case "bytes":
        if (typeof value === "string") return writer.string(value.toWellFormed());
        return kind === "bytes" && value instanceof Uint8Array ? writer.bytes(value) : refuse(value, kind);
      case "int32":
      case "uint32":
      case "fixed32":
        return writer[kind](asInt32(value, kind));
      default:
        return writer[kind](asInt64(value, kind));
    }
  }
}

/** Whether proto3 leaves the value out. It keeps -0. */
function isZero(kind: FieldType, value: unknown): boolean {
  if (kind === "message") return false;
  if (kind === "bool") return value === false;
  if (kind === "string") return value === "";
  if (kind === "bytes") return value === "" || (value instanceof Uint8Array && value.length === 0);
  return Object.is(value, 0) || value === 0n;
}

function asFields(value: unknown): Fields {
  const isPlain = typeof value === "object" && value !== null && !(Symbol.iterator in value);
  return isPlain ? (value as Fields) : refuse(value, "a plain object");
}

function asList(value: unknown): ArrayLike<unknown> {
  const isList = Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
  return isList ? (value as ArrayLike<unknown>) : refuse(value, "an array");
}

function asInt32(value: unknown, kind: FieldType): number {
  const number = typeof value === "number" || typeof value === "bigint" ? Number(value) : Number.NaN;
  return number === (kind === "int32" ? number | 0 : number >>> 0) ? number : refuse(value, kind);
}

function asInt64(value: unknown, kind: FieldType): Long {
  if (typeof value !== "bigint" && !Number.isInteger(value)) refuse(value, kind);
  const big = BigInt(value as number | bigint);
  const unsigned = kind === "uint64" || kind === "fixed64";
  if (big !== (unsigned ? BigInt.asUintN(64, big) : BigInt.asIntN(64, big))) refuse(value, kind);
  return { low: Number(BigInt.asIntN(32, big)), high: Number(BigInt.asIntN(32, big >> 32n)), unsigned };
}

function refuse(value: unknown, wanted: string): never {
  const isShort = value == null || ["number", "bigint", "boolean"].includes(typeof value);
  throw new Error(`expected ${wanted}, but found ${isShort ? value : (value.constructor?.name ?? "Object")}`);
}
