/**
 * From users' values to summary messages. Scalars and histograms take TensorFlow 1's form, which every
 * reader knows. Text has no such form, and a batch of images would need a tag for each.
 */
import { invalid } from "../../../ffi/error.ts";
import { DTYPES } from "../../../meta/dtypes.ts";
import type { Init, Summary_Value } from "../../../meta/protos/mod.ts";
import { show, showShape } from "../../../meta/show.ts";
import { raw } from "../../ops/raw.ts";
import { asTensor } from "../../tensor/convert.ts";
import { Operand } from "../../tensor/operand.ts";
import { eagerValueOf, type Tensor } from "../../tensor/tensor.ts";

type Message = Init<Summary_Value>;

/** The value as a tensor whose elements can be read now. Call it inside a `tidy`. */
function concrete(value: unknown, attempt: string, dtype?: "float64" | "string"): Tensor {
  const x = asTensor(value, attempt, dtype);
  eagerValueOf(x, attempt);
  return x;
}

function realTensor(value: unknown, attempt: string): Tensor {
  let leaf = value;
  for (let depth = 0; Array.isArray(leaf) && depth < 256; depth++) leaf = leaf[0];
  const x = concrete(value, attempt, typeof leaf === "number" ? "float64" : undefined);
  if (["string", "complex", "opaque"].includes(DTYPES[x.dtype].kind)) {
    throw invalid(`Cannot ${attempt}: it takes real numbers, not ${x.dtype}`);
  }
  return x;
}

/** The only element of `value`. `name` says what it is, for errors. */
export function oneNumber(value: unknown, attempt: string, name = "the value"): number | bigint {
  if (typeof value === "number" || typeof value === "bigint") return value;
  if (typeof value !== "boolean" && (typeof value !== "object" || value === null)) {
    throw invalid(`Cannot ${attempt}: ${name} must be a number or a tensor, not ${show(value)}`);
  }
  const x = realTensor(value, attempt);
  if (x.size === 1) return x.data()[0]!;
  throw invalid(`Cannot ${attempt}: ${name} must be one number, and it has shape ${showShape(x.shape)}`);
}

export function scalarSummary(value: unknown, attempt: string): Message {
  return { simple_value: Math.fround(Number(oneNumber(value, attempt))) };
}

/** Buckets of equal width. NaN and the infinities fit none, and are no reason to stop a training run. */
export function histogramSummary(value: unknown, attempt: string, buckets: number): Message {
  const data = realTensor(value, attempt).data();
  let [min, max, num, sum, sum_squares] = [Infinity, -Infinity, 0, 0, 0];
  for (let i = 0; i < data.length; i++) {
    const x = Number(data[i]);
    if (!Number.isFinite(x)) continue;
    min = Math.min(min, x);
    max = Math.max(max, x);
    num++;
    sum += x;
    sum_squares += x * x;
  }
  if (num === 0) return { histo: {} };

  // Dividing first keeps the width finite where the values span more than the largest double.
  const width = max / buckets - min / buckets;
  const bucket = new Float64Array(width > 0 && width < Infinity ? buckets : 1);
  for (let i = 0; i < data.length; i++) {
    const x = Number(data[i]);
    if (Number.isFinite(x)) bucket[Math.min(bucket.length - 1, Math.floor(x / width - min / width) || 0)]!++;
  }
  const bucket_limit = bucket.map((_, i) =>
    i === bucket.length - 1 ? max : Math.min(max, 2 * (min / 2 + (width / 2) * (i + 1))),
  );
  return { histo: { min, max, num, sum, sum_squares, bucket, bucket_limit } };
}

export function textSummary(value: unknown, attempt: string): Message {
  if (typeof value === "string") return stringsFor("text", [], [value]);
  const x = concrete(value, attempt, "string");
  if (x.dtype !== "string") throw invalid(`Cannot ${attempt}: it takes strings, not ${x.dtype}`);
  return stringsFor("text", x.shape, x.byteStrings());
}

export function imageSummary(value: unknown, attempt: string): Message {
  const given = concrete(value, attempt, value instanceof Uint8Array ? "string" : undefined);
  const isFile = given.dtype === "string" && given.size === 1;
  const x = isFile ? raw.DecodeImage(raw.Reshape(given, []), { expand_animations: false }) : given;
  const { shape } = x;
  const [count, height, width, channels = 1] = shape.length === 4 ? shape : [1, ...shape];
  if (shape.length > 4 || !height || !width || channels < 1 || channels > 4) {
    throw invalid(
      `Cannot ${attempt}: its shape is ${showShape(shape)}. Give [height, width], [height, width, channels] or a batch of those, with 1 to 4 channels`,
    );
  }
  const pixels = raw.Reshape(toPixels(realTensor(x, attempt), attempt, value), [
    count!,
    height,
    width,
    channels,
  ]);
  const files = Array.from(
    { length: count! },
    (_, i) => raw.EncodePng(raw.GatherV2(pixels, i, 0)).byteStrings()[0]!,
  );
  return stringsFor("images", [2 + files.length], [`${width}`, `${height}`, ...files]);
}

/** Floats run from 0 to 1, and integers from 0 to 255. Values beyond that are clipped. */
function toPixels(x: Tensor, attempt: string, source: unknown): Tensor {
  if (x.dtype === "uint8") return x;
  const data = x.data() as ArrayLike<number | bigint>;
  const values = Float32Array.from(data, Number);
  // JS has no integer type, so there it takes a value over 1 to tell.
  const isWholeJs =
    !(source instanceof Operand) && values.every(Number.isInteger) && values.some((v) => v > 1);
  const scale = DTYPES[x.dtype].kind === "int" || isWholeJs ? 1 : 255;
  return asTensor(new Uint8Array(Uint8ClampedArray.from(values, (v) => v * scale).buffer), attempt);
}

function stringsFor(
  plugin_name: string,
  shape: readonly number[],
  string_val: (string | Uint8Array)[],
): Message {
  return {
    metadata: { plugin_data: { plugin_name } },
    tensor: { dtype: DTYPES.string.code, tensor_shape: { dim: shape.map((size) => ({ size })) }, string_val },
  };
}
