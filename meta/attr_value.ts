/** Attr values to and from the serialized AttrValue, which eager ops and graph nodes both accept. */
import { DTYPES, type DType, dtypeOfCode } from "./dtypes.ts";
import type {
  AttrDef,
  AttrKind,
  AttrScalar,
  AttrValue,
  FunctionRef,
  PartialShape,
  TensorData,
} from "./op_def.ts";
import { decodeTensorProto, encodeTensorProto, readShape, writeShape } from "./tensor_proto.ts";
import { WireReader, WireWriter } from "./wire.ts";

/** The field of each kind in AttrValue. Its ListValue has the same numbers, except for `func`. */
const FIELDS = { string: 2, int: 3, float: 4, bool: 5, type: 6, shape: 7, tensor: 8, func: 10 } as const;
const LIST = 1;
const FUNC_IN_LIST = 9;

const strictDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** The kind of an attr's value, or of its elements. */
export function kindOf(type: AttrDef["type"]): AttrKind {
  return (type.startsWith("list(") ? type.slice(5, -1) : type) as AttrKind;
}

export function encodeAttr(type: AttrDef["type"], value: AttrValue): Uint8Array {
  const kind = kindOf(type);
  if (kind === type) return writeScalar(new WireWriter(), FIELDS[kind], kind, value as AttrScalar).finish();
  const list = new WireWriter();
  const field = kind === "func" ? FUNC_IN_LIST : FIELDS[kind];
  for (const item of value as AttrScalar[]) writeScalar(list, field, kind, item);
  return new WireWriter().bytes(LIST, list).finish();
}

function writeScalar(writer: WireWriter, field: number, kind: AttrKind, value: AttrScalar): WireWriter {
  switch (kind) {
    case "string":
      return writer.bytes(field, value as string | Uint8Array);
    case "int":
      return writer.int(field, value as number | bigint);
    case "float":
      return writer.float(field, value as number);
    case "bool":
      return writer.int(field, Number(value));
    case "type":
      return writer.int(field, DTYPES[value as DType].code);
    case "shape":
      return writer.bytes(field, writeShape(value as PartialShape));
    case "tensor":
      return writer.bytes(field, encodeTensorProto(value as TensorData));
    case "func":
      return writer.bytes(field, writeFunction(value as FunctionRef));
  }
}

function writeFunction({ name, attrs = {} }: FunctionRef): WireWriter {
  const writer = new WireWriter().bytes(1, name);
  for (const [key, value] of Object.entries(attrs)) {
    writer.bytes(2, new WireWriter().bytes(1, key).bytes(2, encodeAttr(guessType(value), value)));
  }
  return writer;
}

/** The type of an attr that no OpDef describes, such as `_XlaMustCompile`, going by its value. */
export function guessType(value: AttrValue): AttrDef["type"] {
  if (Array.isArray(value)) {
    const kinds = value.map((item) => (Array.isArray(item) ? "shape" : (guessType(item) as AttrKind)));
    return `list(${kinds.includes("float") ? "float" : (kinds[0] ?? "int")})`;
  }
  if (value === null) return "shape";
  if (typeof value === "boolean") return "bool";
  if (typeof value === "string") return Object.hasOwn(DTYPES, value) ? "type" : "string";
  if (value instanceof Uint8Array) return "string";
  if (typeof value === "object") return "content" in value ? "tensor" : "func";
  return typeof value === "bigint" || Number.isInteger(value) ? "int" : "float";
}

/** Gives `undefined` for a placeholder, for an unset value, and for a dtype unknown here. */
export function decodeAttr(bytes: Uint8Array): AttrValue | undefined {
  const reader = new WireReader(bytes);
  if (!reader.next()) return undefined;
  if (reader.field !== LIST) return readScalars(reader, reader.field)[0];
  const items: AttrScalar[] = [];
  for (const list = reader.message(); list.next(); ) {
    for (const item of readScalars(list, list.field === FUNC_IN_LIST ? FIELDS.func : list.field))
      items.push(item);
  }
  return items;
}

function readScalars(reader: WireReader, field: number): AttrScalar[] {
  switch (field) {
    case FIELDS.string:
      return [textOrBytes(reader.bytes())];
    case FIELDS.int:
      return reader.bigints().map((value) => (Number.isSafeInteger(Number(value)) ? Number(value) : value));
    case FIELDS.float:
      return reader.floats().map(shortestFloat32);
    case FIELDS.bool:
      return reader.bigints().map(Boolean);
    case FIELDS.type:
      return reader.bigints().flatMap((code) => dtypeOfCode(Number(code)) ?? []);
    case FIELDS.shape:
      return [readShape(reader.message())];
    case FIELDS.tensor:
      return [decodeTensorProto(reader.bytes())];
    case FIELDS.func:
      return [readFunction(reader.message())];
    default:
      return [];
  }
}

function readFunction(reader: WireReader): FunctionRef {
  let name = "";
  const attrs: [string, AttrValue][] = [];
  while (reader.next()) {
    if (reader.field === 1) name = reader.string();
    if (reader.field !== 2) continue;
    let key = "";
    for (const entry = reader.message(); entry.next(); ) {
      if (entry.field === 1) key = entry.string();
      const value = entry.field === 2 ? decodeAttr(entry.bytes()) : undefined;
      if (value !== undefined) attrs.push([key, value]);
    }
  }
  return attrs.length > 0 ? { name, attrs: Object.fromEntries(attrs) } : { name };
}

/** Bytes as text where they are UTF-8, and else a copy of them. */
export function textOrBytes(bytes: Uint8Array): string | Uint8Array {
  try {
    return strictDecoder.decode(bytes);
  } catch {
    return new Uint8Array(bytes);
  }
}

/** The number with the fewest digits that is the same float32: 0.1, not 0.10000000149. */
export function shortestFloat32(value: number): number {
  if (Number.isInteger(value) && Math.abs(value) <= 2 ** 24) return value;
  // Up to six digits survive a normal float32, so a shorter form shows in six, with zeros after it.
  for (let digits = Math.abs(value) < 2 ** -126 ? 1 : 6; digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return value;
}
