/** Tensors and shapes to and from the serialized TensorProto and TensorShapeProto. */
import { TensorFlowError } from "../ffi/error.ts";
import { DTYPES, dtypeOfCode } from "./dtypes.ts";
import { LIMITS } from "./limits.ts";
import type { PartialShape, TensorData } from "./op_def.ts";
import { WireReader, WireWriter } from "./wire.ts";

const [DTYPE, SHAPE, CONTENT, STRINGS] = [1, 2, 4, 8];
/** Typed fields that hold the elements' own bytes: float, double, both complex types and float8. */
const RAW_FIELDS = [5, 6, 9, 12, 18];
/** Typed fields that hold a varint for each element: int, int64, bool, half, uint32 and uint64. */
const VARINT_FIELDS = [7, 10, 11, 13, 16, 17];

export function writeShape(shape: PartialShape): WireWriter {
  const writer = new WireWriter();
  if (shape === null) return writer.int(3, 1);
  for (const size of shape) writer.bytes(2, new WireWriter().int(1, size));
  return writer;
}

export function readShape(reader: WireReader): PartialShape {
  const shape: number[] = [];
  while (reader.next()) {
    if (reader.field === 3 && reader.int() !== 0) return null;
    if (reader.field !== 2) continue;
    const dim = reader.message();
    shape.push(dim.next() && dim.field === 1 ? dim.int() : 0);
  }
  return shape;
}

export function encodeTensorProto({ dtype, shape, content }: TensorData): Uint8Array {
  const writer = new WireWriter().int(DTYPE, DTYPES[dtype].code).bytes(SHAPE, writeShape(shape));
  if (content instanceof Uint8Array) writer.bytes(CONTENT, content);
  else for (const element of content) writer.bytes(STRINGS, element);
  return writer.finish();
}

/** Reads either form: packed content, or typed values of which the last repeats to fill the shape. */
export function decodeTensorProto(bytes: Uint8Array): TensorData {
  let code = 0;
  let shape: PartialShape = [];
  const parts: Uint8Array[] = [];
  const integers: bigint[][] = [];
  for (const reader = new WireReader(bytes); reader.next(); ) {
    const { field } = reader;
    if (field === DTYPE) code = reader.int();
    else if (field === SHAPE) shape = readShape(reader.message());
    else if (field === CONTENT || field === STRINGS || RAW_FIELDS.includes(field)) parts.push(reader.bytes());
    else if (VARINT_FIELDS.includes(field)) integers.push(reader.bigints());
  }

  const dtype = dtypeOfCode(code);
  const count = shape?.reduce((product, size) => product * size, 1) ?? 0;
  if (!dtype || !shape || shape.some((size) => size < 0)) {
    throw new TensorFlowError(
      "DATA_LOSS",
      `Cannot decode a tensor of dtype ${code} and shape ${JSON.stringify(shape)}`,
    );
  }
  const { size } = DTYPES[dtype];
  if (count * (size || 24) > LIMITS.messageBytes) {
    throw new TensorFlowError(
      "RESOURCE_EXHAUSTED",
      `Cannot decode a tensor of shape [${shape.join(", ")}]: it is over 2 GB`,
    );
  }
  if (dtype === "string") {
    const last = parts.at(-1) ?? new Uint8Array();
    return { dtype, shape, content: Array.from({ length: count }, (_, i) => parts[i] ?? last) };
  }

  const content = new Uint8Array(count * size);
  let filled = 0;
  for (const part of parts) {
    content.set(part.subarray(0, content.length - filled), filled);
    filled = Math.min(content.length, filled + part.length);
  }
  for (const value of integers.flat()) {
    for (let byte = 0; byte < size; byte++) content[filled++] = Number((value >> BigInt(8 * byte)) & 255n);
  }
  if (filled >= size) for (; filled < content.length; filled++) content[filled] = content[filled - size]!;
  return { dtype, shape, content };
}
