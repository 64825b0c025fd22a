/** The nested structure of a dataset's elements. TensorFlow sees only the flat list of components. */
import { invalid } from "../../ffi/error.ts";
import type { DType } from "../../meta/dtypes.ts";
import { checkSpec } from "../function/signature.ts";
import type { TensorType } from "../tensor/backing.ts";
import { type Composite, isComposite } from "../tensor/composite.ts";
import { asTensor } from "../tensor/convert.ts";
import { group } from "../tensor/scope.ts";
import { type IsLeaf, isValueArray, leavesLike, mapLeaves, withLeaves } from "../tensor/structure.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { type ComponentType, decode, encode, reshaped, showType, storedType, typeOf } from "./components.ts";

type Packer = (components: readonly Tensor[]) => unknown;

export class Layout {
  /** The structure, with the index of a component at each leaf. */
  readonly template: unknown;
  readonly types: readonly ComponentType[];
  /** Whether each component is a tensor, and so is carried as it is. */
  readonly isDense: boolean;
  /** Nests the components, so that `using` can dispose them as a whole. */
  readonly pack: Packer;
  /** How every dataset op is told of its elements. */
  readonly attrs: { output_types: DType[]; output_shapes: TensorType["shape"][] };

  constructor(template: unknown, types: readonly ComponentType[]) {
    let next = 0;
    this.template = mapLeaves(template, () => next++);
    this.types = types.map((type) =>
      Object.freeze({ ...type, shape: type.shape && Object.freeze([...type.shape]) }),
    );
    this.isDense = types.every(({ kind }) => !kind);
    this.pack = packerFor(this.template, this.types);
    const stored = types.map(storedType);
    this.attrs = {
      output_types: stored.map(({ dtype }) => dtype),
      output_shapes: stored.map(({ shape }) => shape),
    };
  }

  /** From nested `{ dtype, shape }`. */
  static fromSpec(attempt: string, spec: unknown): Layout {
    const types: ComponentType[] = [];
    const refuse = (problem: string): never => {
      throw invalid(`Cannot ${attempt}: in its spec, ${problem}`);
    };
    const note = (leaf: unknown) => types.push(checkSpec(leaf, attempt, refuse));
    const template = mapLeaves(spec, note, (value) => typeof (value as TensorType).dtype === "string");
    if (types.length === 0) refuse("there is no { dtype, shape }");
    return new Layout(template, types);
  }

  get spec(): unknown {
    return withLeaves(
      this.template,
      this.types.map((type) =>
        type.kind === "dataset" ? { kind: type.kind, dtype: type.dtype, shape: type.shape } : type,
      ),
    );
  }

  withShapes(change: (shape: TensorType["shape"], index: number) => TensorType["shape"]): Layout {
    return new Layout(
      this.template,
      this.types.map((type, i) => reshaped(type, change(type.shape, i))),
    );
  }

  /** What `value` has in the place of each component. `what` completes "Cannot ...". */
  leavesOf(value: unknown, what: string): unknown[] {
    return leavesLike(this.template, value, { what });
  }

  toString(): string {
    const names = this.types.map(showType);
    return JSON.stringify(withLeaves(this.template, names)).replaceAll('"', "");
  }
}

function packerFor(template: unknown, types: readonly ComponentType[]): Packer {
  if (typeof template === "number") return (components) => decode(types[template]!, components[template]!);
  if (Array.isArray(template)) {
    const items = template.map((item) => packerFor(item, types));
    return (components) => group(items.map((pack) => pack(components)));
  }
  const entries = Object.entries(template as object).map(
    ([key, item]) => [key, packerFor(item, types)] as const,
  );
  return (components) => group(Object.fromEntries(entries.map(([key, pack]) => [key, pack(components)])));
}

/** `[[1, 2], [3, 4]]` is one tensor, but `[[1, 2], 0]` and `[1, "a"]` are pairs. */
const isOneTensor: IsLeaf = (value) => {
  if (!Array.isArray(value)) return isComposite(value);
  if (value.length === 0) return true;
  if (!isValueArray(value)) return false;
  const first = kindOf(value[0]);
  return value.every((item) => kindOf(item) === first);
};

function kindOf(value: unknown, depth = 0): string {
  return Array.isArray(value) && depth < 256 ? kindOf(value[0], depth + 1) : `${typeof value} ${depth}`;
}

/**
 * Flattens tensors, composites and JS values, however nested. The innermost `tidy` owns the components.
 * `byRows` is for those that are to be sliced.
 */
export function componentsOf(
  attempt: string,
  value: unknown,
  { byRows = false } = {},
): { layout: Layout; components: Tensor[]; leaves: (Tensor | Composite)[] } {
  const leaves: (Tensor | Composite)[] = [];
  const template = mapLeaves(
    value,
    (leaf) => leaves.push(isComposite(leaf) ? leaf : asTensor(leaf, attempt)),
    isOneTensor,
  );
  if (leaves.length === 0) throw invalid(`Cannot ${attempt}: an element must hold at least one tensor`);
  const components = leaves.map((leaf) => encode(leaf, byRows));
  return { layout: new Layout(template, leaves.map(typeOf)), components, leaves };
}
