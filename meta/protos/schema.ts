/** The descriptors, parsed on first use, in the form that reading and writing want. */
import type { IEnum, IMapField, IType } from "protobufjs";
import { TensorFlowError } from "../../ffi/error.ts";
import { DESCRIPTORS } from "./descriptors.ts";

/** How deep messages may nest. TensorFlow's own parser stops at the same depth. */
export const MAX_NESTING = 100;

export const VARINT = 0;
export const LENGTH_DELIMITED = 2;
const WIRE_TYPES = {
  bool: VARINT,
  int32: VARINT,
  uint32: VARINT,
  int64: VARINT,
  uint64: VARINT,
  sint64: VARINT,
  fixed64: 1,
  double: 1,
  string: LENGTH_DELIMITED,
  bytes: LENGTH_DELIMITED,
  message: LENGTH_DELIMITED,
  fixed32: 5,
  float: 5,
};

/** What a field holds. An enum is an int32. */
export type FieldType = keyof typeof WIRE_TYPES;

/** A message, or a map, as the codec sees it. */
export type Fields = Record<string, unknown>;

export interface Field {
  readonly name: string;
  readonly id: number;
  readonly kind: FieldType;
  /** The name of its message, where it holds one. */
  readonly type: string;
  readonly wireType: number;
  readonly repeated: boolean;
  /** The members of its oneof, itself among them. */
  readonly oneof?: readonly string[];
  /** Makes it a map: on the wire, a list of these messages. */
  readonly entry?: Schema;
}

export interface Schema {
  /** In the order of their ids. */
  readonly fields: readonly Field[];
  readonly byId: readonly (Field | undefined)[];
  readonly byName: ReadonlyMap<string, Field>;
}

export type Descriptor = (IType | IEnum) & { fullName: string };

let parsed: Map<string, Descriptor> | undefined;
const schemas = new Map<string, Schema>();

/** Every message and enum, by short name. */
export function descriptors(): ReadonlyMap<string, Descriptor> {
  parsed ??= new Map(Object.entries<Descriptor>(JSON.parse(DESCRIPTORS)));
  return parsed;
}

export function schemaOf(name: string): Schema {
  let schema = schemas.get(name);
  if (schema) return schema;
  const descriptor = descriptors().get(name);
  if (!descriptor || !("fields" in descriptor)) {
    throw new TensorFlowError("NOT_FOUND", `Cannot use ${JSON.stringify(name)}: no message has that name`);
  }
  schema = toSchema(descriptor);
  schemas.set(name, schema);
  return schema;
}

function toSchema({ fields: described, oneofs = {} }: IType): Schema {
  const fields = Object.entries(described).map(([name, field]): Field => {
    const { id, type, rule, keyType } = field as IMapField;
    const kind = keyType ? "message" : kindOf(type);
    const oneof = Object.values(oneofs).find((group) => group.oneof.includes(name))?.oneof;
    const entry = keyType
      ? toSchema({ fields: { key: { id: 1, type: keyType }, value: { id: 2, type } } })
      : undefined;
    return { name, id, kind, type, wireType: WIRE_TYPES[kind], repeated: rule === "repeated", oneof, entry };
  });
  fields.sort((a, b) => a.id - b.id);
  const byId: Field[] = [];
  for (const field of fields) byId[field.id] = field;
  return { fields, byId, byName: new Map(fields.map((field) => [field.name, field])) };
}

function kindOf(type: string): FieldType {
  if (type in WIRE_TYPES) return type as FieldType;
  return "values" in descriptors().get(type)! ? "int32" : "message";
}

/** The value of a scalar field that is not set. */
export function zeroOf(kind: FieldType): unknown {
  switch (kind) {
    case "bool":
      return false;
    case "string":
      return "";
    case "bytes":
      return new Uint8Array();
    case "int64":
    case "uint64":
    case "sint64":
    case "fixed64":
      return 0n;
    default:
      return 0;
  }
}
