/** The nested structure of a dataset's elements. TensorFlow sees only the flat list of components. */
import { invalid } from "../../ffi/error.ts";
import { checkPartialShape } from "../../meta/attrs.ts";
import { type DType, isDType } from "../../meta/dtypes.ts";
import { show, showShape } from "../../meta/show.ts";
import type { TensorType } from "../tensor/backing.ts";
import { asTensor } from "../tensor/convert.ts";
import { group } from "../tensor/scope.ts";
import { type IsLeaf, isValueArray, leavesLike, mapLeaves, withLeaves } from "../tensor/structure.ts";
import { partialShapeOf, type Tensor } from "../tensor/tensor.ts";

type Packer = (components: readonly Tensor[]) => unknown;

export class Layout {
  /** The structure, with the index of a component at each leaf. */
  readonly template: unknown;
  readonly types: readonly TensorType[];
  /** Nests the components, so that `using` can dispose them as a whole. */
  readonly pack: Packer;
  /** How every dataset op is told of its elements. */
  readonly attrs: { output_types: DType[]; output_shapes: TensorType["shape"][] };

  constructor(template: unknown, types: readonly TensorType[]) {
    let next = 0;
    this.template = mapLeaves(template, () => next++);
    this.types = types.map(({ dtype, shape }) =>
      Object.freeze({ dtype, shape: shape && Object.freeze([...shape]) }),
    );
    this.pack = packerFor(this.template);
    this.attrs = {
      output_types: types.map(({ dtype }) => dtype),
      output_shapes: types.map(({ shape }) => shape),
    };
  }

  /** From nested `{ dtype, shape }`. */
  static fromSpec(attempt: string, spec: unknown): Layout {
    const types: TensorType[] = [];
    const refuse = (problem: string): never => {
      throw invalid(`Cannot ${attempt}: ${problem}`);
    };
    const note = (leaf: unknown) => {
      const { dtype, shape = null } = (leaf ?? {}) as Partial<TensorType>;
      if (!isDType(dtype)) return refuse(`the spec must hold { dtype, shape }, not ${show(leaf)}`);
      return types.push({
        dtype,
        shape: checkPartialShape(shape, (problem) => refuse(`a shape ${problem}`)),
      });
    };
    const template = mapLeaves(spec, note, (value) => typeof (value as TensorType).dtype === "string");
    if (types.length === 0) refuse("the spec holds no { dtype, shape }");
    return new Layout(template, types);
  }

  get spec(): unknown {
    return withLeaves(this.template, this.types);
  }

  withShapes(change: (shape: TensorType["shape"], index: number) => TensorType["shape"]): Layout {
    return new Layout(
      this.template,
      this.types.map(({ dtype, shape }, i) => ({ dtype, shape: change(shape, i) })),
    );
  }

  /** What `value` has in the place of each component. `what` completes "Cannot ...". */
  leavesOf(value: unknown, what: string): unknown[] {
    return leavesLike(this.template, value, { what });
  }

  toString(): string {
    const names = this.types.map(({ dtype, shape }) => `${dtype} ${showShape(shape)}`);
    return JSON.stringify(withLeaves(this.template, names)).replaceAll('"', "");
  }
}

function packerFor(template: unknown): Packer {
  if (typeof template === "number") return (components) => components[template];
  if (Array.isArray(template)) {
    const items = template.map(packerFor);
    return (components) => group(items.map((pack) => pack(components)));
  }
  const entries = Object.entries(template as object).map(([key, item]) => [key, packerFor(item)] as const);
  return (components) => group(Object.fromEntries(entries.map(([key, pack]) => [key, pack(components)])));
}

/** `[[1, 2], [3, 4]]` is one tensor, but `[[1, 2], 0]` and `[1, "a"]` are pairs. */
const isOneTensor: IsLeaf = (value) => {
  if (!Array.isArray(value)) return false;
  if (value.length === 0) return true;
  if (!isValueArray(value)) return false;
  const first = kindOf(value[0]);
  return value.every((item) => kindOf(item) === first);
};

function kindOf(value: unknown, depth = 0): string {
  return Array.isArray(value) && depth < 256 ? kindOf(value[0], depth + 1) : `${typeof value} ${depth}`;
}

/** Flattens tensors and JS values, however nested. The innermost `tidy` owns the components. */
export function componentsOf(attempt: string, value: unknown): { layout: Layout; components: Tensor[] } {
  const components: Tensor[] = [];
  const template = mapLeaves(value, (leaf) => components.push(asTensor(leaf, attempt)), isOneTensor);
  if (components.length === 0) throw invalid(`Cannot ${attempt}: an element must hold at least one tensor`);
  const types = components.map((component) => ({ dtype: component.dtype, shape: partialShapeOf(component) }));
  return { layout: new Layout(template, types), components };
}
