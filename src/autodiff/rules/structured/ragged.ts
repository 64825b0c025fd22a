/** Ragged tensors. Their values follow a list of row partitions among the inputs and outputs. */
import { raw } from "../../../ops/raw.ts";
import type { Rules } from "../../rule.ts";
import { once, reshapeLike, sumTo } from "../steps.ts";
import { withAdder } from "../variants.ts";
import { moveBack, only, positionsIn, refill } from "./moved.ts";

const { Less, Range, Size, RaggedFillEmptyRowsGrad, RaggedGather, RaggedTensorToTensor, SelectV2 } = raw;
const {
  AddV2,
  GatherV2,
  RaggedTensorFromVariant,
  RaggedTensorToVariant,
  RaggedTensorToVariantGradient,
  Shape,
} = raw;

export const ragged = (): Rules => ({
  RaggedGather: ({ inputs, grads, attrs: { OUTPUT_RAGGED_RANK } }) => {
    const [values, indices] = inputs.slice(-2);
    const moved = RaggedGather(inputs.slice(0, -2), positionsIn(values!), indices, { OUTPUT_RAGGED_RANK })[1];
    return only(inputs.length - 2, moveBack(grads[grads.length - 1]!, moved, values!));
  },
  RaggedTensorToSparse: ({ inputs, grads }) =>
    only(inputs.length - 1, () => raw.Reshape(grads[1], raw.Shape(inputs.at(-1)))),
  RaggedTensorToTensor: ({ inputs: [shape, values, filler, ...partitions], grads: [g], attrs }) => {
    const { row_partition_types } = attrs;
    const moved = RaggedTensorToTensor(shape, positionsIn(values), -1, partitions, { row_partition_types });
    return [null, () => moveBack(g, moved, values), () => sumTo(SelectV2(Less(moved, 0), g, 0), filler)];
  },
  RaggedFillEmptyRows: ({ outputs, grads }) => {
    const parts = once(() => RaggedFillEmptyRowsGrad(outputs[3], grads[1]));
    return [null, () => parts()[0], null, () => parts()[1]];
  },
  RaggedFillEmptyRowsGrad: refill,

  // The gradient of an encoded ragged tensor is one too, with the same rows.
  RaggedTensorToVariant: ({ inputs, outputs: [y], grads: [g], attrs: { Tsplits } }) => {
    const values = inputs.at(-1)!;
    // Where each row begins among the flat values, which sizes the zeros of a row that has no gradient.
    const [outermost = Range(0, AddV2(Size(y, { out_type: Tsplits }), 1), 1), ...inner] = inputs.slice(0, -1);
    const splits = inner.reduce((outer, next) => GatherV2(next, outer, 0), outermost);
    const attrs = { Tvalues: values.dtype, Tsplits };
    return only(inputs.length - 1, RaggedTensorToVariantGradient(g, splits, Shape(values), attrs));
  },
  RaggedTensorFromVariant: ({ inputs: [encoded], outputs, grads, attrs }) => {
    const [splits, inner] = [outputs.slice(0, -1), Number(attrs.input_ragged_rank)];
    const rank = inner < 0 ? (encoded.rank ?? Math.min(1, splits.length)) : splits.length - inner;
    const encode = (values: unknown) => {
      // The first splits only lay out the axes of `encoded` before its last.
      const rows = RaggedTensorToVariant(splits.slice(Math.max(0, rank - 1)), values, {
        batched_input: rank > 0,
      });
      return rank > 1 ? reshapeLike(rows, encoded) : rows;
    };
    const g = grads[splits.length];
    return [withAdder(encode(g), (other) => encode(AddV2(g, RaggedTensorFromVariant(other, attrs)[1])))];
  },
});
