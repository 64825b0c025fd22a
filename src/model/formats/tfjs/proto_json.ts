/** Protobuf messages from JSON, as every TensorFlow.js converter has written them. */
import { Buffer } from "node:buffer";
import { cannot } from "../../../../ffi/error.ts";
import { create, type MessageName, type Messages } from "../../../../meta/protos/mod.ts";
import {
  descriptors,
  type Field,
  type Fields,
  MAX_NESTING,
  type Schema,
  schemaOf,
} from "../../../../meta/protos/schema.ts";
import { show } from "../../../../meta/show.ts";
import { isJsonObject, type Json } from "../../../base/json.ts";

/** Fields that only a newer TensorFlow knows are left out. A value of the wrong type is `DATA_LOSS`. */
export function messageFromJson<N extends MessageName>(name: N, json: Json): Messages[N] {
  try {
    return create(name, fieldsOf(schemaOf(name), json, 0) as never);
  } catch (cause) {
    throw cannot(`read a ${name}`, (cause as Error).message, { code: "DATA_LOSS", cause });
  }
}

const snakeCase = (key: string) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

function fieldsOf({ byName }: Schema, json: Json, depth: number): Fields {
  if (!isJsonObject(json)) throw new Error(`expected an object, but found ${show(json)}`);
  if (depth > MAX_NESTING) throw new Error(`messages nest more than ${MAX_NESTING} deep`);
  const fields: Fields = {};
  for (const key in json) {
    const [field, value] = [byName.get(key) ?? byName.get(snakeCase(key)), json[key]];
    if (!field || value == null) continue;
    if (field.entry && isJsonObject(value)) {
      const entries = Object.entries(value);
      const valueField = field.entry.fields[1]!;
      fields[field.name] = Object.fromEntries(
        entries.map(([k, item]) => [k, fieldValue(valueField, item, depth)]),
      );
    } else if (field.repeated && Array.isArray(value)) {
      fields[field.name] = value.map((item) => fieldValue(field, item, depth));
    } else fields[field.name] = fieldValue(field, value, depth);
  }
  return fields;
}

function fieldValue({ kind, type }: Field, json: Json, depth: number): unknown {
  if (kind === "message") return fieldsOf(schemaOf(type), json, depth + 1);
  // Old converters write bytes as an array, and enums as numbers.
  if (kind === "bytes" && Array.isArray(json)) return Uint8Array.from(json as number[]);
  if (typeof json !== "string" || kind === "string" || kind === "bool") return json;
  if (kind === "bytes") return Buffer.from(json, "base64");
  if (kind === "float" || kind === "double") return Number(json);
  const known = descriptors().get(type);
  return known && "values" in known ? (known.values[json] ?? json) : BigInt(json);
}
