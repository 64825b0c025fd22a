/**
 * The gradient of a tensor list is a list of the same length. An element that was never set stands for zeros,
 * so every read of one says what shape those are.
 */

import { join, rowShape, shapeOf, sizeOf } from "../../../graph/sizes.ts";
import { raw } from "../../../ops/raw.ts";
import { partialShapeOf, type Tensor } from "../../../tensor/tensor.ts";
import type { Rule, Rules } from "../../rule.ts";
import { zerosLike } from "../steps.ts";

const {
  TensorListConcatV2,
  TensorListElementShape,
  TensorListFromTensor,
  TensorListGather,
  TensorListGetItem,
  TensorListLength,
  TensorListPopBack,
  TensorListPushBack,
  TensorListReserve,
  TensorListResize,
  TensorListScatterIntoExistingList,
  TensorListSetItem,
  TensorListSplit,
  TensorListStack,
  Unique,
  UnsortedSegmentSum,
} = raw;

/** An element shape of unknown rank. */
export const ANY_SHAPE = -1;

const of = (x: Tensor) => ({ element_dtype: x.dtype });

function zeroList(list: Tensor, element: Tensor): Tensor {
  return TensorListReserve(
    TensorListElementShape(list, { shape_type: "int32" }),
    TensorListLength(list),
    of(element),
  );
}

const resizeLike = (g: Tensor, list: Tensor): Tensor => TensorListResize(g, TensorListLength(list));

export const itemAt = (g: Tensor, index: Tensor, item: Tensor): Tensor =>
  TensorListGetItem(g, index, shapeOf(item), of(item));

export const rowsAt = (g: Tensor, indices: Tensor, rows: Tensor): Tensor =>
  TensorListGather(g, indices, rowShape(rows), of(rows));

export const joined = (g: Tensor, lengths: Tensor, x: Tensor): Tensor =>
  TensorListConcatV2(g, join([-1], rowShape(x)), lengths, of(x))[0];

/** An element that was read more than once gets the sum, where a scatter would keep only the last. */
export function withRowsSummed(zeros: Tensor, indices: Tensor, g: Tensor): Tensor {
  const [distinct, groups] = Unique(indices);
  return TensorListScatterIntoExistingList(zeros, UnsortedSegmentSum(g, groups, sizeOf(distinct)), distinct);
}

const concatenated: Rule = ({ outputs: [, lengths], grads: [g] }) => [TensorListSplit(g, ANY_SHAPE, lengths)];

const scattered: Rule = ({ inputs: [rows, indices], grads: [g] }) => [rowsAt(g, indices, rows)];

export const lists = (): Rules => ({
  TensorListPushBack: ({ inputs: [, item], grads: [g] }) => [
    ...TensorListPopBack(g, shapeOf(item), of(item)),
  ],
  TensorListPopBack: ({ grads: [rest, last] }) => [TensorListPushBack(rest, last)],

  TensorListStack: ({ grads: [g] }) => [TensorListFromTensor(g, ANY_SHAPE)],
  TensorListFromTensor: ({ inputs: [x], grads: [g] }) => [
    TensorListStack(g, rowShape(x), { ...of(x), num_elements: partialShapeOf(x)?.[0] ?? -1 }),
  ],

  TensorListGetItem: ({ inputs: [list, index], grads: [g] }) => [
    TensorListSetItem(zeroList(list, g), index, g),
  ],
  TensorListSetItem: ({ inputs: [list, index, item], grads: [g], attrs }) => [
    () => {
      const others = TensorListSetItem(g, index, zerosLike(item));
      return attrs.resize_if_index_out_of_bounds ? resizeLike(others, list) : others;
    },
    null,
    () => itemAt(g, index, item),
  ],

  TensorListGather: ({ inputs: [list, indices], grads: [g] }) => [
    withRowsSummed(zeroList(list, g), indices, g),
  ],
  TensorListScatter: scattered,
  TensorListScatterV2: scattered,
  TensorListScatterIntoExistingList: ({ inputs: [list, rows, indices], grads: [g] }) => [
    () => resizeLike(TensorListScatterIntoExistingList(g, zerosLike(rows), indices), list),
    () => rowsAt(g, indices, rows),
  ],

  TensorListConcat: concatenated,
  TensorListConcatV2: concatenated,
  TensorListSplit: ({ inputs: [x, , lengths], grads: [g] }) => [joined(g, lengths, x)],
  TensorListResize: ({ inputs: [list], grads: [g] }) => [resizeLike(g, list)],

  EmptyTensorList: null,
  TensorListReserve: null,
});
