/** Python's arguments and results, as a SavedModel describes them. */
import { dtypeOfCode } from "../../../../meta/dtypes.ts";
import type { StructuredValue } from "../../../../meta/protos/mod.ts";
import { show, showShape } from "../../../../meta/show.ts";
import { shapeFromProto } from "../../../graphdef/shapes.ts";
import type { TensorType } from "../../../tensor/backing.ts";
import { Decomposed, partTypesOf, showSpec } from "../../../tensor/composite.ts";
import { isRecord } from "../../../tensor/structure.ts";
import { specFromProto } from "../../type_spec.ts";

/** A tensor's place among a saved function's arguments or results. */
export class Spec implements TensorType {
  readonly dtype: TensorType["dtype"];
  readonly shape: TensorType["shape"];

  constructor({ dtype, shape }: TensorType) {
    this.dtype = dtype;
    this.shape = shape;
  }
}

/** A Python value that has no counterpart here. */
export const FOREIGN: unique symbol = Symbol("a Python value");

/** Dicts are in the order of their keys, which is the order in which Python flattens them. */
export function structureOf(value: StructuredValue | undefined): unknown {
  if (!value || value.none_value) return null;
  const spec = value.tensor_spec_value ?? value.bounded_tensor_spec_value;
  if (spec) return new Spec({ dtype: dtypeOfCode(spec.dtype)!, shape: shapeFromProto(spec.shape) });
  const composite = value.type_spec_value && specFromProto(value.type_spec_value);
  if (composite)
    return new Decomposed(
      composite,
      partTypesOf(composite).map((type) => new Spec(type)),
    );
  const sequence = value.list_value ?? value.tuple_value;
  if (sequence) return sequence.values.map(structureOf);
  const pairs = value.named_tuple_value?.values;
  if (pairs) return Object.fromEntries(pairs.map(({ key, value }) => [key, structureOf(value)]));
  const fields = value.dict_value?.fields;
  if (fields) {
    const keys = Object.keys(fields).sort();
    return Object.fromEntries(keys.map((key) => [key, structureOf(fields[key])]));
  }
  if (value.int64_value !== undefined) return Number(value.int64_value);
  if (value.tensor_dtype_value !== undefined) return dtypeOfCode(value.tensor_dtype_value);
  if (value.tensor_shape_value) return shapeFromProto(value.tensor_shape_value);
  return value.bool_value ?? value.float64_value ?? value.string_value ?? FOREIGN;
}

export function showStructure(structure: unknown): string {
  if (structure instanceof Spec) return `${structure.dtype} ${showShape(structure.shape)}`;
  if (structure instanceof Decomposed) return showSpec(structure.spec);
  if (Array.isArray(structure)) return `(${structure.map(showStructure).join(", ")})`;
  if (!isRecord(structure)) return show(structure);
  const entries = Object.entries(structure).map(([key, item]) => `${key}: ${showStructure(item)}`);
  return `{ ${entries.join(", ")} }`;
}
