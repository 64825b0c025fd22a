/** The declared types of a compiled function's arguments. */
import { invalid } from "../../ffi/error.ts";
import { checkPartialShape } from "../../meta/attrs.ts";
import { type DType, isDType } from "../../meta/dtypes.ts";
import { show, showShape } from "../../meta/show.ts";
import { checkChoice, checkInteger, checkOptions } from "../base/options.ts";
import type { Shape } from "../ops/types.ts";
import {
  type CompositeSpec,
  Decomposed,
  isComposite,
  partsOf,
  partTypesOf,
  showSpec,
  specOf,
} from "../tensor/composite.ts";
import { asTensor, compatibleShapes } from "../tensor/convert.ts";
import {
  type IsLeaf,
  leavesLike,
  leavesOf,
  mapLeaves,
  type Structure,
  withLeaves,
} from "../tensor/structure.ts";
import { partialShapeOf, Tensor } from "../tensor/tensor.ts";
import type { Bound } from "./arguments.ts";
import type { ValueType } from "./value_type.ts";

/** The dtype and shape of an input. `null` or -1 is an unknown size, and no shape an unknown rank. */
export interface TensorSpec {
  readonly dtype: DType;
  readonly shape?: Shape;
}

/** The type of a SparseTensor or a RaggedTensor, with any number of values. */
export interface CompositeTensorSpec extends TensorSpec {
  readonly kind: "sparse" | "ragged";
  /** How many axes after the first are ragged. By default, up to the last one of unknown size. */
  readonly raggedRank?: number;
  /** "int64" by default. */
  readonly rowSplitsDtype?: "int32" | "int64";
}

export type Declared = ValueType | CompositeSpec;

const isSpec: IsLeaf = (value) => typeof (value as Partial<TensorSpec>).dtype === "string";

/** A user's spec with its defaults filled in. */
export function checkSpec(
  given: unknown,
  attempt: string,
  refuse = (problem: string): never => {
    throw invalid(`Cannot ${attempt}: ${problem}`);
  },
): Declared {
  const spec = (given ?? {}) as Partial<CompositeTensorSpec>;
  const dtype = isDType(spec.dtype)
    ? spec.dtype
    : refuse(`${show(spec.dtype ?? given)} is not a dtype, nor a { dtype, shape }`);
  const shape = checkPartialShape(spec.shape ?? null, (problem) => refuse(`a shape ${problem}`));
  if (spec.kind === undefined) return { dtype, shape };
  const kind = checkChoice(attempt, "a spec's kind", spec.kind, ["sparse", "ragged"] as const);
  checkOptions(attempt, spec, [
    "kind",
    "dtype",
    "shape",
    ...(kind === "ragged" ? ["raggedRank", "rowSplitsDtype"] : []),
  ]);
  if (kind === "sparse") return { kind, dtype, shape };
  if (shape && shape.length < 2)
    refuse(`a ragged tensor has two axes or more, not shape ${showShape(shape)}`);
  const { raggedRank = Math.max(shape?.lastIndexOf(-1) ?? 1, 1), rowSplitsDtype = "int64" } = spec;
  checkInteger(attempt, "raggedRank", raggedRank, [1, (shape?.length ?? 254) - 1]);
  checkChoice(attempt, "rowSplitsDtype", rowSplitsDtype, ["int32", "int64"]);
  return { kind, dtype, shape, raggedRank, rowSplitsDtype };
}

function describeSpec(spec: Declared): string {
  if (!("kind" in spec)) return `${spec.dtype} ${showShape(spec.shape)}`;
  if (spec.kind === "sparse") return showSpec(spec);
  return `${showSpec(spec)} of ragged rank ${spec.raggedRank} with ${spec.rowSplitsDtype} splits`;
}

function fits(found: Declared, wanted: Declared): boolean {
  const apartFromShape = (spec: Declared) => describeSpec({ ...spec, shape: null });
  return apartFromShape(found) === apartFromShape(wanted) && compatibleShapes(wanted.shape, found.shape);
}

/** One nested spec for each argument. Every call then shares one trace. */
export class InputSignature {
  readonly #name: string;
  readonly #structure: unknown;
  readonly #specs: readonly Declared[];
  /** With no values: for a trace that is made ahead of any call. */
  readonly unbound: Bound;

  constructor(name: string, specs: readonly Structure<TensorSpec | CompositeTensorSpec>[]) {
    const refuse = (problem: string): never => {
      throw invalid(`Cannot compile ${name}: in its signature, ${problem}`);
    };
    if (!Array.isArray(specs))
      refuse(`it takes an array with one { dtype, shape } for each argument, not ${show(specs)}`);
    this.#name = name;
    this.#structure = mapLeaves(specs, (spec) => checkSpec(spec, `compile ${name}`, refuse), isSpec);
    this.#specs = leavesOf(this.#structure, isSpec) as Declared[];
    const opened = this.#specs.map((spec) =>
      "kind" in spec ? new Decomposed(spec, partTypesOf(spec)) : spec,
    );
    const template = withLeaves(this.#structure, opened, isSpec);
    const types = leavesOf(template, isSpec) as ValueType[];
    this.unbound = {
      key: "",
      inputs: [],
      types: () => types,
      withInputs: (params) => withLeaves(template, params, isSpec) as unknown[],
      isDeclared: true,
    };
  }

  bind(args: readonly unknown[]): Bound {
    const attempt = `call ${this.#name}`;
    const leaves = leavesLike(this.#structure, args, { what: `${attempt}: its arguments`, isLeaf: isSpec });
    const inputs = leaves.flatMap((leaf, i) => {
      const spec = this.#specs[i]!;
      const isWhole = leaf instanceof Tensor || isComposite(leaf);
      const input = isWhole ? leaf : asTensor(leaf, `${attempt}: input ${i}`, spec.dtype);
      if (input instanceof Tensor && !("kind" in spec) && input.dtype === spec.dtype) {
        if (compatibleShapes(spec.shape, partialShapeOf(input))) return input;
      }
      const found =
        input instanceof Tensor ? { dtype: input.dtype, shape: partialShapeOf(input) } : specOf(input);
      if (isComposite(input) && fits(found, spec)) return partsOf(input);
      throw invalid(
        `Cannot ${attempt}: input ${i} is ${describeSpec(found)}, and the signature has ${describeSpec(spec)}`,
      );
    });
    return { ...this.unbound, inputs };
  }
}
