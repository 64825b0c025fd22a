/** Optionals, composites and maps. The gradient of one is another, which holds the gradients of its values. */
import { raw } from "../../../ops/raw.ts";
import { partialShapeOf } from "../../../tensor/tensor.ts";
import type { Rules } from "../../rule.ts";
import { zerosLike } from "../steps.ts";

const {
  AddN,
  CompositeTensorVariantFromComponents,
  CompositeTensorVariantToComponents,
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

  CompositeTensorVariantFromComponents: ({ inputs, grads: [g], attrs: { metadata } }) =>
    CompositeTensorVariantToComponents(g, { metadata, Tcomponents: inputs.map((x) => x.dtype) }),
  // Indices and sizes have no gradient, and say where the values belong.
  CompositeTensorVariantToComponents: ({ outputs, grads, attrs: { metadata } }) => {
    const parts = outputs.map((y, i) => (/float|complex|variant/.test(y.dtype) ? grads[i] : y));
    return [CompositeTensorVariantFromComponents(parts, { metadata })];
  },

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
