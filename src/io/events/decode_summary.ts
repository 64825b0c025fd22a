/** From the two generations of summary messages to one shape. */

import { TensorFlowError } from "../../../ffi/error.ts";
import { DTYPES } from "../../../meta/dtypes.ts";
import {
  encode,
  type HistogramProto,
  type Summary_Value,
  type TensorProto,
} from "../../../meta/protos/mod.ts";
import { decodeTensorProto } from "../../../meta/tensor_proto.ts";
import { shapeFromProto } from "../../graphdef/shapes.ts";
import { tensorFromData } from "../../tensor/create.ts";
import { elementCount } from "../../tensor/values.ts";
import type { HistogramSummary, SummaryValue, TensorSummary } from "./types.ts";

/** A few bytes can describe a huge tensor, as its last value repeats. */
const MAX_ELEMENTS = 2 ** 24;

/** The value in a message of this plug-in, or undefined if it has none. */
export function decodeSummary(message: Summary_Value, plugin: string): SummaryValue | undefined {
  const { simple_value, histo, image, audio, tensor } = message;
  if (simple_value !== undefined) return { kind: "scalar", value: simple_value };
  if (histo) return { kind: "histogram", value: histogramOf(bucketsOf(histo)) };
  if (audio) return { kind: "audio", value: { clips: [audio.encoded_audio_string] } };
  if (image) {
    const { width, height, encoded_image_string } = image;
    return { kind: "image", value: { width, height, images: [encoded_image_string] } };
  }
  if (!tensor?.dtype) return undefined;
  const scalar = plugin === "scalars" ? loneFloat(tensor) : undefined;
  return scalar === undefined ? interpret(readTensor(tensor, plugin)) : { kind: "scalar", value: scalar };
}

/** A short cut for most of what a log holds. */
function loneFloat({ dtype, tensor_shape, tensor_content, float_val }: TensorProto): number | undefined {
  if (dtype !== DTYPES.float32.code || tensor_shape?.dim.length) return undefined;
  if (tensor_content.length !== 4) return float_val[0];
  return new DataView(tensor_content.buffer, tensor_content.byteOffset).getFloat32(0, true);
}

function readTensor(message: TensorProto, plugin: string): TensorSummary {
  const size = elementCount(shapeFromProto(message.tensor_shape) ?? []);
  if (size > MAX_ELEMENTS) {
    throw new TensorFlowError(
      "RESOURCE_EXHAUSTED",
      `it has ${size} elements, and the limit is ${MAX_ELEMENTS}`,
    );
  }
  const data = decodeTensorProto(encode("TensorProto", message));
  const { dtype, shape, content } = data;
  const holding = (values: Iterable<number | bigint | Uint8Array>) => ({
    plugin,
    dtype,
    shape,
    values: [...values],
  });
  if (!(content instanceof Uint8Array)) return holding(content);
  if (DTYPES[dtype].kind === "opaque") return holding([]);
  // With these two read here, the usual log needs no libtensorflow.
  if (dtype === "float32") return holding(new Float32Array(content.slice().buffer));
  if (dtype === "float64") return holding(new Float64Array(content.slice().buffer));
  using x = tensorFromData(data);
  return holding(x.data());
}

/** TensorFlow 2 logs every kind as a tensor, laid out as its plug-in expects. */
function interpret(tensor: TensorSummary): SummaryValue {
  const { plugin, dtype, shape, values } = tensor;
  if (dtype === "string") {
    const strings = values as Uint8Array[];
    const text = (bytes: Uint8Array) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
    if (plugin === "text")
      return { kind: "text", value: shape.length ? strings.map(text) : text(strings[0]!) };
    if (plugin === "audio") return { kind: "audio", value: { clips: strings.filter((_, i) => i % 2 === 0) } };
    if (plugin === "images" && strings.length >= 2) {
      const [width, height] = strings.slice(0, 2).map((size) => Number(text(size))) as [number, number];
      return { kind: "image", value: { width, height, images: strings.slice(2) } };
    }
  } else if (plugin === "histograms" && shape.length === 2 && shape[1] === 3) {
    const at = (i: number) => Number(values[i]);
    const bucket = (row: number) => ({ left: at(3 * row), right: at(3 * row + 1), count: at(3 * row + 2) });
    return {
      kind: "histogram",
      value: histogramOf(Array.from({ length: shape[0]! }, (_, row) => bucket(row))),
    };
  } else if (values.length === 1 && (plugin === "scalars" || (plugin === "" && shape.length === 0))) {
    return { kind: "scalar", value: Number(values[0]) };
  }
  return { kind: "tensor", value: tensor };
}

/** TensorFlow 1 keeps only right edges, which run out to the largest double, so the extremes bound them. */
function bucketsOf({ min, max, bucket, bucket_limit }: HistogramProto): HistogramSummary["buckets"] {
  const first = bucket.findIndex((count) => count > 0);
  const last = bucket.findLastIndex((count) => count > 0);
  return bucket.slice(first, last + 1).map((count, i) => ({
    left: i === 0 ? min : (bucket_limit[first + i - 1] ?? max),
    right: first + i === last ? max : (bucket_limit[first + i] ?? max),
    count,
  }));
}

function histogramOf(buckets: HistogramSummary["buckets"]): HistogramSummary {
  const count = buckets.reduce((sum, bucket) => sum + bucket.count, 0);
  return { min: buckets[0]?.left ?? 0, max: buckets.at(-1)?.right ?? 0, count, buckets };
}
