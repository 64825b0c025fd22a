/**
 * One leaf of an element. tf.data carries only tensors, so a sparse or ragged one travels as a variant, which
 * the stages that stack and slice then treat as they do any tensor.
 */
import { invalid } from "../../ffi/error.ts";
import { showShape } from "../../meta/show.ts";
import { raw } from "../ops/raw.ts";
import type { TensorType } from "../tensor/backing.ts";
import {
  assemble,
  type Composite,
  type CompositeSpec,
  isComposite,
  partsOf,
  partTypesOf,
  specOf,
} from "../tensor/composite.ts";
import { tidy } from "../tensor/scope.ts";
import { partialShapeOf, type Tensor } from "../tensor/tensor.ts";

/** A window: a dataset, which `open` makes from its variant. `dtype` and `shape` are those of its elements. */
interface DatasetType extends TensorType {
  readonly kind: "dataset";
  open(handle: Tensor): unknown;
}

export type ComponentType = (TensorType & { readonly kind?: undefined }) | CompositeSpec | DatasetType;

export function typeOf(value: Tensor | Composite): ComponentType {
  return isComposite(value) ? specOf(value) : { dtype: value.dtype, shape: partialShapeOf(value) };
}

export function showType({ kind, dtype, shape }: ComponentType): string {
  return `${kind ? `${kind} ` : ""}${dtype} ${showShape(shape)}`;
}

/** Whether values of both types travel alike, whatever their sizes. */
export function isSameKind(a: ComponentType, b: ComponentType): boolean {
  const key = (type: ComponentType) =>
    [type.kind, type.dtype, type.kind === "ragged" && [type.raggedRank, type.rowSplitsDtype]].join();
  return key(a) === key(b);
}

/** The type of the tensor that tf.data carries. */
export function storedType(type: ComponentType): TensorType {
  return type.kind ? { dtype: "variant", shape: type.kind === "dataset" ? [] : null } : type;
}

/** The type with another shape. Axes come and go at the front, where those of a ragged tensor are ragged. */
export function reshaped(type: ComponentType, shape: TensorType["shape"]): ComponentType {
  const added = (shape?.length ?? 0) - (type.shape?.length ?? 0);
  if (added !== 0 && type.kind === "dataset")
    throw invalid(
      "Cannot batch or unbatch windows: each is a dataset. Try flatMap((window) => window.batch(size))",
    );
  if (type.kind !== "ragged") return { ...type, shape };
  if (!shape) throw invalid("Cannot batch or unbatch a ragged tensor: its rank is unknown");
  if (type.raggedRank + added < 0)
    throw invalid("Cannot unbatch the rows of a ragged tensor at once: map them first");
  return { ...type, shape, raggedRank: type.raggedRank + added };
}

/** The tensor that carries a value. `byRows` gives it the value's first axis, so that it can be sliced. */
export function encode(value: Tensor | Composite, byRows = false): Tensor {
  if (!isComposite(value)) return value;
  const parts = partsOf(value);
  if (specOf(value).kind === "ragged")
    return raw.RaggedTensorToVariant(parts.slice(1), parts[0], { batched_input: byRows });
  return raw[byRows ? "SerializeManySparse" : "SerializeSparse"](...parts, { out_type: "variant" });
}

/** The value that a tensor carries. Unless it is that very tensor, it does not depend on it. */
export function decode(type: ComponentType, stored: Tensor): unknown {
  if (!type.kind) return stored;
  if (type.kind === "dataset") return type.open(stored);
  return tidy(() => {
    if (type.kind === "sparse")
      return assembled(type, [...raw.DeserializeSparse(stored, { dtype: type.dtype })]);
    const [splits, values] = raw.RaggedTensorFromVariant(stored, {
      input_ragged_rank: -1,
      output_ragged_rank: type.raggedRank,
      Tvalues: type.dtype,
      Tsplits: type.rowSplitsDtype,
    });
    return type.raggedRank === 0
      ? raw.EnsureShape(values, { shape: type.shape })
      : assembled(type, [values, ...splits]);
  });
}

/** A trace knows nothing of the shapes that come out of a variant, unless it is told. */
function assembled(spec: CompositeSpec, parts: Tensor[]): Composite {
  const types = partTypesOf(spec);
  return assemble(
    spec,
    parts.map((part, i) =>
      part.rank === null || part.shape.includes(-1)
        ? raw.EnsureShape(part, { shape: types[i]!.shape })
        : part,
    ),
  );
}
