import { showShape } from "../../../meta/show.ts";
import { int32 } from "../../graph/sizes.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { Composite } from "../../tensor/composite.ts";
import { compatibleShapes } from "../../tensor/convert.ts";
import { Operand } from "../../tensor/operand.ts";
import { partialShapeOf } from "../../tensor/tensor.ts";
import { RaggedTensor } from "../composite/ragged_tensor.ts";
import { SparseTensor } from "../composite/sparse_tensor.ts";
import { define, refuse } from "../define.ts";
import { checkRank, integersOf, isInteger, oneOf, tensorOf } from "../operands.ts";
import type { Data, DType, Indices, Input, NumericDType, RealDType, Size, Tensor } from "../types.ts";
import { reduceMax } from "./reductions.ts";

/** The options of `bincount`. */
export interface BincountOptions<D extends DType = DType> {
  /** What each element counts for, in its shape. The result has their dtype. */
  weights?: Input<D> | RaggedTensor<D> | SparseTensor<D> | null;
  /** The fewest bins. */
  minlength?: Size | null;
  /** The most bins. Greater values are left out. */
  maxlength?: Size | null;
  /** The result's dtype where there are no weights. */
  dtype?: D;
  /** With -1, each row of a matrix is counted apart. By default, all elements are counted together. */
  axis?: 0 | -1 | null;
  /** Gives 1 in the place of any count above 0. */
  binaryOutput?: boolean;
}

const storedIn = (x: unknown): unknown =>
  x instanceof RaggedTensor ? x.flatValues : x instanceof SparseTensor ? x.values : x;

/** How often each of 0, 1, 2 and so on occurs. */
export const bincount: <D extends NumericDType = "int32">(
  arr: Indices | RaggedTensor | SparseTensor,
  options?: BincountOptions<D>,
) => Tensor<D> = define<typeof bincount>(
  "math.bincount",
  ["weights", "minlength", "maxlength", "dtype", "axis", "binaryOutput"],
  (arr, { weights, minlength, maxlength, dtype, axis, binaryOutput = false } = {}) => {
    const given = integersOf(storedIn(arr));
    if (!isInteger(given.dtype)) refuse(`it counts integers, and the input is ${given.dtype}`);
    const values = given.dtype === "int64" ? given : int32(given);
    const byRow = oneOf("axis", axis ?? 0, [0, -1]) === -1;
    if (byRow) checkRank(arr instanceof Composite ? (arr as never) : values, "with axis -1, the input", 1, 2);
    const amounts =
      weights === undefined || weights === null ? undefined : tensorOf(storedIn(weights), dtype);
    if (amounts && binaryOutput) refuse("it takes weights or binaryOutput, not both");
    if (amounts && !compatibleShapes(partialShapeOf(amounts), partialShapeOf(values)))
      refuse(`the weights have shape ${showShape(amounts.shape)}, and the input ${showShape(values.shape)}`);

    const bound = (size: Size) => castTo(integersOf(size), values.dtype);
    const needed = raw.Maximum(raw.AddV2(raw.Maximum(reduceMax(values), -1), 1), bound(minlength ?? 0));
    const bins =
      maxlength === undefined || maxlength === null ? needed : raw.Minimum(needed, bound(maxlength));
    const arranged = (x: Tensor) => (byRow ? x : raw.Reshape(x, [-1]));
    const each = amounts ? arranged(amounts) : tensorOf([], dtype ?? "int32");
    const attrs = { binary_output: binaryOutput };
    if (byRow && arr instanceof RaggedTensor)
      return raw.RaggedBincount(castTo(arr.rowSplits, "int64"), values, bins, each, attrs);
    if (byRow && arr instanceof SparseTensor)
      return raw.SparseBincount(arr.indices, values, arr.denseShape, bins, each, attrs);
    return raw.DenseBincount(arranged(values), bins, each, attrs);
  },
);

/** How often each label, by row, got each prediction, by column. */
export const confusionMatrix: <D extends NumericDType = "int32">(
  labels: Data<RealDType | "bool">,
  predictions: Data<RealDType | "bool">,
  options?: { numClasses?: Size | null; weights?: Data | null; dtype?: D },
) => Tensor<D> = define<typeof confusionMatrix>(
  "math.confusionMatrix",
  ["numClasses", "weights", "dtype"],
  (labels, predictions, { numClasses, weights, dtype = "int32" } = {}) => {
    const flat = (x: unknown, to: DType) =>
      raw.Reshape(castTo(tensorOf(x, x instanceof Operand ? undefined : "float64"), to), [-1]);
    const cells = raw.Pack([flat(labels, "int64"), flat(predictions, "int64")], { axis: 1 });
    const classes = castTo(
      integersOf(numClasses ?? raw.AddV2(raw.Maximum(reduceMax(cells), -1), 1)),
      "int64",
    );
    const amounts = raw.BroadcastTo(flat(weights ?? 1, dtype), [cells.dim(0)]);
    return raw.ScatterNd(cells, amounts, [classes, classes]);
  },
);
