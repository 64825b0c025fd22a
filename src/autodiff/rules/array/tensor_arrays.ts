/**
 * TF1's TensorArrays. Their `flow` links each read to the writes before it, so the gradient of a flow is a
 * tensor list with the gradient of each element. Unlike TensorFlow's own gradient arrays that is no state, and
 * a tape can go back through it any number of times.
 */
import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rule, Rules } from "../../rule.ts";
import { rowsOf } from "../steps.ts";
import { ANY_SHAPE, itemAt, joined, rowsAt, withRowsSummed } from "./lists.ts";

const { TensorListReserve, TensorListResize, TensorListSetItem, TensorListSplit } = raw;

/** A rule for a write, from the gradient of its value. No element is written twice, so the list passes on whole. */
function write(
  place: number,
  ofValue: (list: Tensor, inputs: Parameters<Rule>[0]["inputs"]) => Tensor,
): Rule {
  return ({ inputs, grads: [g] }) => {
    if (g.dtype !== "variant") return [];
    return inputs.map((_, i) =>
      i === place ? () => ofValue(g, inputs) : i === inputs.length - 1 ? g : null,
    );
  };
}

function version(V: "V2" | "V3"): Rules {
  const size = (handle: Tensor, flow: Tensor) => raw[`TensorArraySize${V}`](handle, flow);
  const zeros = (handle: Tensor, flow: Tensor, { dtype }: Tensor) =>
    TensorListReserve(ANY_SHAPE, size(handle, flow), { element_dtype: dtype });
  return {
    [`TensorArrayRead${V}`]: ({ inputs: [handle, index, flow], grads: [g] }) => [
      null,
      null,
      TensorListSetItem(zeros(handle, flow, g), index, g),
    ],
    [`TensorArrayGather${V}`]: ({ inputs: [handle, indices, flow], grads: [g] }) => [
      null,
      null,
      withRowsSummed(zeros(handle, flow, g), indices, g),
    ],
    [`TensorArrayConcat${V}`]: ({ inputs: [handle, flow], outputs: [, lengths], grads: [g] }) => [
      null,
      TensorListResize(TensorListSplit(g, ANY_SHAPE, lengths), size(handle, flow)),
    ],
    [`TensorArrayWrite${V}`]: write(2, (list, [, index, item]) => itemAt(list, index, item)),
    [`TensorArrayScatter${V}`]: write(2, (list, [, indices, rows]) => rowsAt(list, indices, rows)),
    [`TensorArraySplit${V}`]: write(1, (list, [, x, lengths]) =>
      joined(TensorListResize(list, rowsOf(lengths)), lengths, x),
    ),
  };
}

export const tensorArrays = (): Rules => ({ ...version("V2"), ...version("V3") });
