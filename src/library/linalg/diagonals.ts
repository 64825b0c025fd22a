import { raw } from "../../ops/raw.ts";
import { define, defineDirect, oneOp } from "../define.ts";
import type { Arg, Data, DType, DTypeOf, Like, NumericDType, Size, Sizes, Unary } from "../types.ts";

/** Which diagonals are meant. */
export interface DiagonalOptions {
  /** One diagonal, by default the main one, 0, with 1 above it; or the lowest and the highest of a band. */
  k?: Size | Sizes;
  /** In a band, the side to which short diagonals are pushed: first those above, then those below. By default "RIGHT_LEFT". */
  align?: "RIGHT_LEFT" | "LEFT_RIGHT" | "LEFT_LEFT" | "RIGHT_RIGHT";
}

/** Matrices with these diagonals, and `paddingValue` elsewhere. By default they are square, and as small as can be. */
export const diag: <X extends Data>(
  diagonal: X,
  options?: DiagonalOptions & { numRows?: Size; numCols?: Size; paddingValue?: Data },
) => Like<X> = defineDirect<typeof diag>(
  "linalg.diag",
  ["k", "numRows", "numCols", "paddingValue", "align"],
  (x, { k = 0, numRows = -1, numCols = -1, paddingValue = 0, align } = {}) =>
    raw.MatrixDiagV3(x, k, numRows, numCols, paddingValue, { align }),
);

/** The diagonals of matrices. Short ones in a band are filled up with `paddingValue`. */
export const diagPart: <X extends Data>(
  input: X,
  options?: DiagonalOptions & { paddingValue?: Data },
) => Like<X> = defineDirect<typeof diagPart>(
  "linalg.diagPart",
  ["k", "paddingValue", "align"],
  (x, { k = 0, paddingValue = 0, align } = {}) => raw.MatrixDiagPartV3(x, k, paddingValue, { align }),
);

/** The matrices with other diagonals. */
export const setDiag: <X extends Data, Y extends Arg<DType, DTypeOf<X>>>(
  input: X,
  diagonal: Y,
  options?: DiagonalOptions,
) => Like<X, Y> = defineDirect<typeof setDiag>(
  "linalg.setDiag",
  ["k", "align"],
  (x, diagonal, { k = 0, align } = {}) => raw.MatrixSetDiagV3(x, diagonal, k, { align }),
);

/** Keeps so many diagonals below and above the main one, and sets the rest to zero. -1 keeps all. */
export const bandPart: <X extends Data>(input: X, numLower: Size, numUpper: Size) => Like<X> = oneOp(
  "linalg.bandPart",
  raw.MatrixBandPart,
  3,
);

/** The sum of the main diagonal. */
export const trace: Unary<NumericDType> = define<typeof trace>("linalg.trace", (x) =>
  raw.Sum(diagPart(x), -1),
);
