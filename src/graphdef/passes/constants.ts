/** Floating-point Const nodes, read and written. */

import { DTYPES } from "../../../meta/dtypes.ts";
import { encode, type Init, type NodeDef } from "../../../meta/protos/mod.ts";
import { decodeTensorProto } from "../../../meta/tensor_proto.ts";
import { elementCount } from "../../tensor/values.ts";
import { shapeProto } from "../shapes.ts";

export type Floats = Float32Array | Float64Array;

export interface Constant<Values = Floats> {
  readonly shape: readonly number[];
  readonly values: Values;
}

/** The value of a float32 or float64 Const. It may share the node's bytes. */
export function floatsOf(node: NodeDef): Constant | undefined {
  const tensor = node.op === "Const" ? node.attr.value?.tensor : undefined;
  if (tensor?.dtype !== DTYPES.float32.code && tensor?.dtype !== DTYPES.float64.code) return undefined;
  const Values = tensor.dtype === DTYPES.float32.code ? Float32Array : Float64Array;
  const { tensor_shape, tensor_content: packed } = tensor;
  const shape = tensor_shape?.dim.map(({ size }) => Number(size)) ?? [];
  const [count, size] = [elementCount(shape), Values.BYTES_PER_ELEMENT];
  const { buffer, byteOffset } =
    packed.length === count * size && packed.byteOffset % size === 0
      ? packed
      : (decodeTensorProto(encode("TensorProto", tensor)).content as Uint8Array);
  return { shape, values: new Values(buffer as ArrayBuffer, byteOffset, count) };
}

type Values = Floats | Int32Array | Int8Array | Uint8Array;

/** The op and attrs of a Const node. */
export function constFields({ shape, values }: Constant<Values>): Init<NodeDef> {
  const dtype = dtypeCodeOf(values);
  const tensor = {
    dtype,
    tensor_shape: shapeProto(shape),
    tensor_content: new Uint8Array(values.buffer, values.byteOffset, values.byteLength),
  };
  return { op: "Const", attr: { dtype: { type: dtype }, value: { tensor } } };
}

export function dtypeCodeOf(values: Values): number {
  if (values instanceof Float32Array) return DTYPES.float32.code;
  if (values instanceof Float64Array) return DTYPES.float64.code;
  if (values instanceof Int32Array) return DTYPES.int32.code;
  return values instanceof Int8Array ? DTYPES.int8.code : DTYPES.uint8.code;
}

export function isFloat(code: number | undefined): boolean {
  return [DTYPES.float16, DTYPES.bfloat16, DTYPES.float32, DTYPES.float64].some(
    (dtype) => dtype.code === code,
  );
}
