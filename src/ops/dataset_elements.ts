/** What the elements of a dataset are. The C API cannot say, so it is read from the op that made the handle. */
import type { DType } from "../../meta/dtypes.ts";
import type { Attrs, PartialShape } from "../../meta/op_def.ts";
import type { TensorType } from "../tensor/backing.ts";
import { eagerValueOf, type Tensor } from "../tensor/tensor.ts";
import type { Call } from "./plan.ts";

const READS_RECORDS = /^(TextLine|TFRecord|FixedLengthRecord)Dataset/;

/** By allocation, which all references to a value share. */
const known = new WeakMap<object, readonly TensorType[] | undefined>();

/** The components of an element of the dataset that this op makes, if it makes one. */
export function elementFromAttrs(op: string, attrs: Attrs): readonly TensorType[] | undefined {
  if (READS_RECORDS.test(op)) return [{ dtype: "string", shape: [] }];
  const dtypes = (attrs.output_types ?? attrs.Toutput_types) as DType[] | undefined;
  const shapes = attrs.output_shapes as PartialShape[] | undefined;
  return dtypes?.map((dtype, i) => ({ dtype, shape: shapes?.[i] ?? null }));
}

export function noteElement({ def, attrs }: Call, handle: Tensor): void {
  if (def.name.includes("Dataset"))
    known.set(eagerValueOf(handle, "use").allocation, elementFromAttrs(def.name, attrs));
}

export function eagerElementOf(dataset: Tensor): readonly TensorType[] | undefined {
  return known.get(eagerValueOf(dataset, "use").allocation);
}
