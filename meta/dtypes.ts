/** TensorFlow's element types, under Python's names. */

/** The family of a dtype, which decides the JS values that it holds. */
export type DTypeKind = "float" | "complex" | "int" | "bool" | "string" | "opaque";

/** What is fixed about a dtype. */
export interface DTypeInfo {
  /** Its number in the `DataType` enum, which `TF_DataType` shares. */
  readonly code: number;
  /** Bytes per element; 0 where elements are not plain bytes. */
  readonly size: number;
  readonly kind: DTypeKind;
}

/** Real floating-point dtypes of 16 bits or more. */
export type FloatDType = "float16" | "bfloat16" | "float32" | "float64";
/** Complex dtypes. */
export type ComplexDType = "complex64" | "complex128";
/** Integer dtypes of 8 bits or more. */
export type IntDType = "int8" | "int16" | "int32" | "int64" | "uint8" | "uint16" | "uint32" | "uint64";
/** Quantized integer dtypes. */
export type QuantizedDType = "qint8" | "quint8" | "qint16" | "quint16" | "qint32";
/** Floating-point dtypes of 8 bits. The last three need a library newer than 2.19. */
export type Float8DType =
  "float8_e5m2" | "float8_e4m3fn" | "float8_e4m3fnuz" | "float8_e4m3b11fnuz" | "float8_e5m2fnuz";
/** Integers of under a byte, each stored in a byte. The 2-bit ones need a library newer than 2.19. */
export type SubByteDType = "int4" | "uint4" | "int2" | "uint2";

/** The name of an element type. */
export type DType =
  | FloatDType
  | ComplexDType
  | IntDType
  | QuantizedDType
  | Float8DType
  | SubByteDType
  | "bool"
  | "string"
  | "resource"
  | "variant";

const info = (code: number, size: number, kind: DTypeKind): DTypeInfo => ({ code, size, kind });

export const DTYPES: Readonly<Record<DType, DTypeInfo>> = {
  float32: info(1, 4, "float"),
  float64: info(2, 8, "float"),
  int32: info(3, 4, "int"),
  uint8: info(4, 1, "int"),
  int16: info(5, 2, "int"),
  int8: info(6, 1, "int"),
  string: info(7, 0, "string"),
  complex64: info(8, 8, "complex"),
  int64: info(9, 8, "int"),
  bool: info(10, 1, "bool"),
  qint8: info(11, 1, "int"),
  quint8: info(12, 1, "int"),
  qint32: info(13, 4, "int"),
  bfloat16: info(14, 2, "float"),
  qint16: info(15, 2, "int"),
  quint16: info(16, 2, "int"),
  uint16: info(17, 2, "int"),
  complex128: info(18, 16, "complex"),
  float16: info(19, 2, "float"),
  resource: info(20, 0, "opaque"),
  variant: info(21, 0, "opaque"),
  uint32: info(22, 4, "int"),
  uint64: info(23, 8, "int"),
  float8_e5m2: info(24, 1, "float"),
  float8_e4m3fn: info(25, 1, "float"),
  float8_e4m3fnuz: info(26, 1, "float"),
  float8_e4m3b11fnuz: info(27, 1, "float"),
  float8_e5m2fnuz: info(28, 1, "float"),
  int4: info(29, 1, "int"),
  uint4: info(30, 1, "int"),
  int2: info(31, 1, "int"),
  uint2: info(32, 1, "int"),
};

export const DTYPE_NAMES = Object.keys(DTYPES) as readonly DType[];

/** A ref type's code is its base type's plus this. */
export const REF_OFFSET = 100;

const BY_CODE = new Map<number, DType>(DTYPE_NAMES.map((name) => [DTYPES[name].code, name]));

export function isDType(value: unknown): value is DType {
  return typeof value === "string" && Object.hasOwn(DTYPES, value);
}

/** The dtype with this code, or `undefined` for one unknown here. A ref type gives its base type. */
export function dtypeOfCode(code: number): DType | undefined {
  return BY_CODE.get(code > REF_OFFSET ? code - REF_OFFSET : code);
}
