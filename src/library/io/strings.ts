/** Values to and from strings of bytes. */
import { raw } from "../../ops/raw.ts";
import { define, defineDirect, refuse } from "../define.ts";
import { tensorOf } from "../operands.ts";
import type { DType, Input, Results, Size, Tensor } from "../types.ts";
import { type Contents, decode } from "./contents.ts";

/** Decodes the base64 that is safe in URLs, which has `-` and `_`. Its padding may be left out. */
export const decodeBase64: (input: Contents) => Tensor<"string"> = defineDirect(
  "io.decodeBase64",
  [],
  (input) => decode(raw.DecodeBase64, input),
);

/** Encodes in the base64 that is safe in URLs. `pad` ends it with `=`. */
export const encodeBase64: (input: Contents, options?: { pad?: boolean }) => Tensor<"string"> = defineDirect<
  typeof encodeBase64
>("io.encodeBase64", ["pad"], (input, { pad } = {}) => decode(raw.EncodeBase64, input, { pad }));

/** Decompresses each string. By default it is taken as not compressed. */
export const decodeCompressed: (
  bytes: Contents,
  options?: { compressionType?: "" | "ZLIB" | "GZIP" | "ZSTD" },
) => Tensor<"string"> = defineDirect<typeof decodeCompressed>(
  "io.decodeCompressed",
  ["compressionType"],
  (bytes, { compressionType } = {}) =>
    decode(raw.DecodeCompressed, bytes, { compression_type: compressionType }),
);

/** Reads each string's bytes as a vector of numbers. `fixedLength` first cuts or pads each to so many bytes. */
export const decodeRaw: <D extends DType>(
  inputBytes: Contents,
  outType: D,
  options?: { littleEndian?: boolean; fixedLength?: Size | null },
) => Tensor<D> = defineDirect<typeof decodeRaw>(
  "io.decodeRaw",
  ["littleEndian", "fixedLength"],
  (bytes, out_type, { littleEndian, fixedLength } = {}) => {
    const op =
      fixedLength == null
        ? raw.DecodeRaw
        : (x: unknown, attrs: object) => raw.DecodePaddedRaw(x, fixedLength, attrs);
    return decode(op, bytes, { out_type, little_endian: littleEndian });
  },
);

/** Options of `decodeCsv`. */
export interface DecodeCsvOptions {
  /** By default a comma. */
  fieldDelim?: string;
  /** Whether double quotes enclose fields. By default true. */
  useQuoteDelim?: boolean;
  /** Text that counts as an empty field. */
  naValue?: string;
  /** The indices of the columns to read, in rising order. */
  selectCols?: readonly number[] | null;
}

/**
 * Parses lines of CSV into a tensor for each column. A column's default gives its dtype, and fills its empty
 * fields. A default with no elements makes the column required.
 */
export const decodeCsv: (
  records: Contents,
  recordDefaults: readonly Input[],
  options?: DecodeCsvOptions,
) => Results<Tensor[]> = define<typeof decodeCsv>(
  "io.decodeCsv",
  ["fieldDelim", "useQuoteDelim", "naValue", "selectCols"],
  (records, recordDefaults, { fieldDelim, useQuoteDelim, naValue, selectCols } = {}) => {
    if (!Array.isArray(recordDefaults))
      refuse("recordDefaults must be an array, with a default for each column");
    if (selectCols?.length === 0) refuse("selectCols must name a column");
    const defaults = recordDefaults.map((value) => tensorOf(value));
    const attrs = {
      field_delim: fieldDelim,
      use_quote_delim: useQuoteDelim,
      na_value: naValue,
      select_cols: selectCols ?? [],
    };
    return decode((lines) => [...raw.DecodeCSV(lines, defaults, attrs)], records);
  },
);

/** A tensor as the bytes of a `TensorProto`. */
export const serializeTensor: (tensor: Input) => Tensor<"string"> = defineDirect(
  "io.serializeTensor",
  [],
  (tensor) => raw.SerializeTensor(tensor),
);

/** Undoes `serializeTensor`. The dtype must be the stored one. */
export const parseTensor: <D extends DType>(serialized: Contents, outType: D) => Tensor<D> = defineDirect(
  "io.parseTensor",
  [],
  (serialized, out_type) => decode(raw.ParseTensor, serialized, { out_type }),
);
