/** Sparse and ragged tensors, as a SavedModel describes them. */
import { DTYPES, dtypeOfCode } from "../../meta/dtypes.ts";
import { enumValues, type Init, type StructuredValue, type TypeSpecProto } from "../../meta/protos/mod.ts";
import { shapeFromProto, shapeProto } from "../graphdef/shapes.ts";
import { type CompositeSpec, partTypesOf } from "../tensor/composite.ts";

const classes = () => enumValues("TypeSpecProto.TypeSpecClass");

/** `undefined` for any other class of Python's. */
export function specFromProto({ type_spec_class, type_state }: TypeSpecProto): CompositeSpec | undefined {
  const [sizes, type, raggedRank, splitsType] = type_state?.tuple_value?.values ?? [];
  const dtype = dtypeOfCode(type?.tensor_dtype_value ?? 0);
  const shape = shapeFromProto(sizes?.tensor_shape_value);
  if (!dtype) return undefined;
  if (type_spec_class === classes().SPARSE_TENSOR_SPEC) return { kind: "sparse", dtype, shape };
  if (type_spec_class !== classes().RAGGED_TENSOR_SPEC || !raggedRank?.int64_value) return undefined;
  const rowSplitsDtype = splitsType?.tensor_dtype_value === DTYPES.int32.code ? "int32" : "int64";
  return { kind: "ragged", dtype, shape, raggedRank: Number(raggedRank.int64_value), rowSplitsDtype };
}

export function specProto(spec: CompositeSpec): Init<TypeSpecProto> {
  const isSparse = spec.kind === "sparse";
  const values: Init<StructuredValue>[] = [
    { tensor_shape_value: shapeProto(spec.shape) },
    { tensor_dtype_value: DTYPES[spec.dtype].code },
  ];
  if (!isSparse)
    values.push({ int64_value: spec.raggedRank }, { tensor_dtype_value: DTYPES[spec.rowSplitsDtype].code });
  return {
    type_spec_class: isSparse ? classes().SPARSE_TENSOR_SPEC : classes().RAGGED_TENSOR_SPEC,
    type_spec_class_name: isSparse ? "SparseTensorSpec" : "RaggedTensorSpec",
    type_state: { tuple_value: { values } },
    num_flat_components: partTypesOf(spec).length,
  };
}
