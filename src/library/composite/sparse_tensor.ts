import { cannot } from "../../../ffi/error.ts";
import { LIMITS } from "../../../meta/limits.ts";
import { showShape } from "../../../meta/show.ts";
import { refuseStray } from "../../base/options.ts";
import { endpointOf } from "../../graph/endpoints.ts";
import { staticValues } from "../../graph/sizes.ts";
import { castTo } from "../../ops/cast.ts";
import { raw } from "../../ops/raw.ts";
import { Composite, type CompositeSpec, PARTS, registerComposite, SPEC } from "../../tensor/composite.ts";
import { jsonValues } from "../../tensor/operand.ts";
import { isEager, partialShapeOf } from "../../tensor/tensor.ts";
import { type ElementOf, elementCount, type Nested } from "../../tensor/values.ts";
import { refuse } from "../define.ts";
import { checkRank, tensorOf } from "../operands.ts";
import type { DType, Input, Sizes, Tensor } from "../types.ts";
import { checkSparse, indexesOf } from "./checks.ts";
import { elementsText, formatComposite } from "./format.ts";
import { running } from "./running.ts";

/** Set while `sparseOf` constructs, whose parts are taken as they are. */
let assembling: { shape: readonly number[] | null } | undefined;

/**
 * A tensor that stores only some of its elements. It holds references of its own to the tensors that it is
 * made from. `indices`, `values` and `denseShape` belong to it, and are freed with it.
 *
 * @example
 * ```ts
 * using x = new tf.SparseTensor([[0, 1], [1, 0]], [5, 7], [2, 2]);
 * x.toArray(); // [[0, 5], [7, 0]]
 * ```
 */
export class SparseTensor<D extends DType = DType> extends Composite<D> {
  /** Where each stored element is: one row for each, with a column for each axis. */
  readonly indices: Tensor<"int64">;
  /** The stored elements. */
  readonly values: Tensor<D>;
  /** The shape, as a vector. */
  readonly denseShape: Tensor<"int64">;
  /** What is known of the shape while tracing, beyond what the graph can tell. */
  readonly #shape: readonly number[] | null;

  static {
    registerComposite("sparse", ({ shape }: CompositeSpec, parts) => sparseOf(parts, shape));
  }

  constructor(indices: Input, values: Input<D>, denseShape: Sizes);
  constructor(...given: unknown[]) {
    super();
    const parts = assembling ? given : running<Tensor[]>("new tf.SparseTensor", () => readParts(given));
    [this.indices, this.values, this.denseShape] = parts as [Tensor<"int64">, Tensor<D>, Tensor<"int64">];
    this.#shape = assembling?.shape ?? null;
  }

  get dtype(): D {
    return this.values.dtype;
  }

  get [PARTS](): Tensor[] {
    return [this.indices, this.values, this.denseShape];
  }

  get [SPEC](): CompositeSpec {
    const { dtype, denseShape } = this;
    const known = isEager(denseShape) || !this.#shape ? staticValues(denseShape) : undefined;
    if (known ?? this.#shape) return { kind: "sparse", dtype, shape: known ?? this.#shape };
    const rank = Math.max(partialShapeOf(denseShape)?.[0] ?? -1, partialShapeOf(this.indices)?.[1] ?? -1);
    return { kind: "sparse", dtype, shape: rank < 0 ? null : new Array(rank).fill(-1) };
  }

  /** The same places with other elements. */
  withValues<E extends DType = "float32">(values: Input<E>, ...extra: []): SparseTensor<E> {
    refuseStray("run SparseTensor.withValues", [values], extra);
    return running("SparseTensor.withValues", () =>
      sparseOf(readParts([this.indices, values, this.denseShape]), this[SPEC].shape),
    );
  }

  /** The dense tensor, with zeros, empty strings or `defaultValue` elsewhere. The indices may be in any order. */
  toTensor(options: { defaultValue?: Input<D> } = {}): Tensor<D> {
    const body = () => {
      const [indices, values] = raw.SparseReorder(...this[PARTS]);
      return denseOf(
        sparseOf([indices, values, this.denseShape], this[SPEC].shape),
        options.defaultValue,
        true,
      );
    };
    return running("SparseTensor.toTensor", body, options, ["defaultValue"]);
  }

  /** The dense tensor's elements, as nested arrays. */
  toArray(): Nested<ElementOf<D>> {
    if (elementCount(this.shape) > LIMITS.arrayElements) {
      const reason = `the most is ${LIMITS.arrayElements} elements. Read its indices and values`;
      throw cannot(`read a sparse ${showShape(this.shape)} into arrays`, reason, {
        code: "RESOURCE_EXHAUSTED",
      });
    }
    using dense = this.toTensor();
    return dense.toArray();
  }

  /** The constructor's three arguments, as plain data. */
  toJSON(): { indices: number[][]; values: unknown[]; denseShape: number[] } {
    const [indices, values, denseShape] = this[PARTS].map((part) => jsonValues(part.toArray()));
    return { indices, values, denseShape } as never;
  }

  /** Its dtype, its shape and its stored elements, with the middle of many left out. */
  override toString(): string {
    return formatComposite("SparseTensor", this, () => {
      const indices = elementsText(this.indices).replaceAll(",\n ", ", ");
      return `\nindices ${indices}\nvalues  ${elementsText(this.values)}`;
    });
  }
}

function readParts(given: unknown[]): Tensor[] {
  refuseStray("create a SparseTensor", given, given.slice(3));
  if (given.length !== 3 || given.includes(undefined))
    refuse("it takes three arguments: indices, values and denseShape");
  const denseShape = castTo(indexesOf(given[2], "denseShape", 1), "int64");
  const isEmpty = Array.isArray(given[0]) && given[0].length === 0;
  const listed = isEmpty ? raw.Reshape(tensorOf([], "int64"), [0, denseShape.dim(0)]) : given[0];
  const indices = castTo(indexesOf(listed, "indices", 2), "int64");
  const values = tensorOf(given[1]);
  checkRank(values, "values", 1);
  checkSparse(indices, values, denseShape);
  return [indices, values, denseShape];
}

/** The sparse tensor that owns these very tensors, unchecked. `shape` is what is known of it while tracing. */
export function sparseOf(parts: readonly Tensor[], shape: readonly number[] | null = null): SparseTensor {
  assembling = { shape };
  try {
    return new SparseTensor(parts[0]!, parts[1]!, parts[2]!);
  } finally {
    assembling = undefined;
  }
}

/** The scalar that stands for a missing element. */
export function fillerOf(dtype: DType, given: unknown): Tensor {
  return tensorOf(given ?? (dtype === "string" ? "" : dtype === "bool" ? false : 0), dtype);
}

/** With `validate`, indices that are repeated or out of order are refused. */
export function denseOf(x: SparseTensor, defaultValue: unknown, validate: boolean): Tensor {
  const dense = raw.SparseToDense(x.indices, x.denseShape, x.values, fillerOf(x.dtype, defaultValue), {
    validate_indices: validate,
  });
  return withShape(dense, x[SPEC].shape);
}

/** Tells the graph a shape that it could not infer. */
export function withShape(x: Tensor, shape: readonly number[] | null): Tensor {
  endpointOf(x)?.refineShape(shape);
  return x;
}
