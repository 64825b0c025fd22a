/** Ragged tensors. Their values follow a list of row partitions among the inputs and outputs. */
import { raw } from "../../../ops/raw.ts";
import type { Lazy, Rules } from "../../rule.ts";
import { once, sumTo } from "../steps.ts";
import { moveBack, positionsIn } from "./moved.ts";

const { Less, RaggedFillEmptyRowsGrad, RaggedGather, RaggedTensorToTensor, SelectV2 } = raw;

/** A gradient for the input at `place` alone. */
const only = (place: number, gradient: Lazy): Lazy[] => [...new Array<null>(place).fill(null), gradient];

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
});
