/** Optionals and maps. The gradient of one is another, which holds the gradients of its values. */
import { raw } from "../../../ops/raw.ts";
import { partialShapeOf } from "../../../tensor/tensor.ts";
import type { Rules } from "../../rule.ts";
import { zerosLike } from "../steps.ts";

const {
  AddN,
  EmptyTensorMap,
  OptionalFromValue,
  OptionalGetValue,
  TensorMapErase,
  TensorMapInsert,
  TensorMapLookup,
} = raw;

export const containers = (): Rules => ({
  OptionalFromValue: ({ inputs, grads: [g] }) =>
    OptionalGetValue(g, {
      output_types: inputs.map((x) => x.dtype),
      output_shapes: inputs.map((x) => partialShapeOf(x)),
    }),
  OptionalGetValue: ({ grads }) => [OptionalFromValue([...grads])],
  OptionalNone: null,

  TensorMapInsert: ({ inputs: [, key, value], grads: [g] }) => {
    // The gradient lacks the keys that were never looked up. Adding maps gives the keys of both.
    const filled = AddN([g, TensorMapInsert(EmptyTensorMap(), key, zerosLike(value))]);
    const attrs = { value_dtype: value.dtype };
    return [() => TensorMapErase(filled, key, attrs), null, () => TensorMapLookup(filled, key, attrs)];
  },
  TensorMapLookup: ({ inputs: [, key], grads: [g] }) => [TensorMapInsert(EmptyTensorMap(), key, g)],
  // Erasing a key that is absent is an error, so it is put in first.
  TensorMapErase: ({ inputs: [, key], grads: [g], attrs }) => [
    TensorMapErase(TensorMapInsert(g, key, 0, attrs), key, attrs),
  ],
  EmptyTensorMap: null,
});
