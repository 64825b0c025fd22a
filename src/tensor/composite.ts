/** The one protocol for values that are made of several tensors: a spec, and a flat list of parts. */
import { invalid } from "../../ffi/error.ts";
import type { DType } from "../../meta/dtypes.ts";
import type { PartialShape } from "../../meta/op_def.ts";
import { showShape } from "../../meta/show.ts";
import type { TensorType } from "./backing.ts";
import { textOnly } from "./operand.ts";
import type { Tensor } from "./tensor.ts";
import { publicShape } from "./unknown_sizes.ts";

/** All that is known of a composite without its parts. A size of -1 is unknown, or ragged. */
export type CompositeSpec =
  | { readonly kind: "sparse"; readonly dtype: DType; readonly shape: PartialShape }
  | {
      readonly kind: "ragged";
      readonly dtype: DType;
      readonly shape: PartialShape;
      readonly raggedRank: number;
      readonly rowSplitsDtype: "int32" | "int64";
    };

/** Keys of the protocol's members. */
export const PARTS: unique symbol = Symbol("parts");
export const SPEC: unique symbol = Symbol("spec");

const INSPECT: unique symbol = Symbol.for("nodejs.util.inspect.custom");

/** A SparseTensor or a RaggedTensor. It owns its parts, and they are freed together. */
export abstract class Composite<D extends DType = DType> implements Disposable {
  /** The element type. */
  abstract get dtype(): D;
  abstract get [PARTS](): Tensor[];
  abstract get [SPEC](): CompositeSpec;

  /** The size of each axis: -1 where it is ragged, or unknown while tracing. Throws if the rank is unknown. */
  get shape(): readonly number[] {
    const spec = specOf(this);
    const { kind, shape } = spec;
    if (shape) return publicShape(shape, spec.kind === "ragged" ? spec.raggedRank : 0);
    throw invalid(`Cannot read the shape of a ${kind} tensor: its rank is unknown. Check \`rank\` first`);
  }

  /** The number of axes, or `null` where it is unknown while tracing. */
  get rank(): number | null {
    return specOf(this).shape?.length ?? null;
  }

  /** Whether any of its parts has been freed. */
  get disposed(): boolean {
    return this[PARTS].some((part) => part.disposed);
  }

  /** Frees its parts. Doing so again is harmless. */
  dispose(): void {
    for (const part of this[PARTS]) part.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  [Symbol.toPrimitive](hint: string): string {
    return textOnly(this, hint);
  }

  [INSPECT](): string {
    return this.toString();
  }
}

export const isComposite = (value: unknown): value is Composite => value instanceof Composite;

/**
 * Its own tensors, in Python's order. Sparse: indices, values, dense shape. Ragged: flat values, then
 * the row splits from the outermost in.
 */
export const partsOf = (value: Composite): Tensor[] => value[PARTS];

const specs = new WeakMap<Composite, CompositeSpec>();
/** What each was assembled from. A template outlives its parts, which can then no longer tell their shapes. */
const declared = new WeakMap<Composite, CompositeSpec>();

export function specOf(value: Composite): CompositeSpec {
  const spec = specs.get(value) ?? (value.disposed ? declared.get(value) : undefined) ?? value[SPEC];
  specs.set(value, spec);
  return spec;
}

/** Which of the parts holds the elements. Only that one has a gradient. */
export const valuesIndexOf = ({ kind }: CompositeSpec): number => (kind === "sparse" ? 1 : 0);

type Assemble = (spec: never, parts: readonly Tensor[]) => Composite;
const assemblers = new Map<CompositeSpec["kind"], Assemble>();

/** The classes need ops, which are a layer above, so they make themselves known here. */
export function registerComposite(kind: CompositeSpec["kind"], assemble: Assemble): void {
  assemblers.set(kind, assemble);
}

/** The composite that owns these very tensors. Nothing is checked, and no op is run. */
export function assemble(spec: CompositeSpec, parts: readonly Tensor[]): Composite {
  const value = assemblers.get(spec.kind)!(spec as never, parts);
  declared.set(value, spec);
  return value;
}

/** The types of the parts of any composite with this spec. The number of values is always unknown. */
export function partTypesOf(spec: CompositeSpec): TensorType[] {
  const { dtype, shape } = spec;
  if (spec.kind === "sparse") {
    const rank = shape?.length ?? -1;
    return [
      { dtype: "int64", shape: [-1, rank] },
      { dtype, shape: [-1] },
      { dtype: "int64", shape: [rank] },
    ];
  }
  const rows = shape?.[0] ?? -1;
  const splits = Array.from({ length: spec.raggedRank }, (_, level) => ({
    dtype: spec.rowSplitsDtype,
    shape: [level === 0 && rows >= 0 ? rows + 1 : -1],
  }));
  return [{ dtype, shape: shape && [-1, ...shape.slice(spec.raggedRank + 1)] }, ...splits];
}

/** The spec without the sizes that differ from batch to batch: all of a sparse one's, a ragged one's rows. */
export function looseSpec(spec: CompositeSpec): CompositeSpec {
  const shape = spec.shape?.map((size, axis) => (spec.kind === "sparse" || axis === 0 ? -1 : size)) ?? null;
  return { ...spec, shape };
}

/** Such as "sparse float32 [2, 3]". */
export function showSpec({ kind, dtype, shape }: CompositeSpec): string {
  return `${kind} ${dtype} ${showShape(shape)}`;
}

/** A composite's place in a structure whose leaves are not tensors, such as one of types or of keys. */
export class Decomposed {
  readonly spec: CompositeSpec;
  readonly parts: readonly unknown[];

  constructor(spec: CompositeSpec, parts: readonly unknown[]) {
    this.spec = spec;
    this.parts = parts;
  }
}

/** A composite, or its stand-in, as a spec and parts. */
export function decompose(value: unknown): Decomposed | undefined {
  if (value instanceof Composite) return new Decomposed(specOf(value), value[PARTS]);
  return value instanceof Decomposed ? value : undefined;
}
