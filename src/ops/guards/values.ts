/**
 * What a rule sees of a tensor. Each fact is a JS number where it is known, which eagerly is always.
 * In a graph it may be a `Term`: the nodes that will compute it.
 */
import type { DType } from "../../../meta/dtypes.ts";
import type { PartialShape } from "../../../meta/op_def.ts";
import { showShape } from "../../../meta/show.ts";
import type { HandleContents } from "../../tensor/backing.ts";
import type { GivenAttrs } from "../plan.ts";

export type Int = number | Term;
export type Bool = boolean | Term;
export type Integers = ArrayLike<number | bigint>;
/** An op's input. Numbers are int64 constants, and `empty` is a vector of that dtype with no elements. */
export type Argument = Value | number | readonly number[] | { readonly empty: DType };

/** What a resource handle says that it holds. Only a table has keys. */
export interface Contents extends HandleContents {
  readonly keys?: DType;
}

export function literalOf(arg: Exclude<Argument, Value>): [value: unknown, dtype: DType] {
  return typeof arg === "object" && "empty" in arg ? [[], arg.empty] : [arg, "int64"];
}

const AS_INT64 = { out_type: "int64" };

export abstract class Value {
  abstract readonly dtype: DType;
  abstract readonly shape: PartialShape;
  #sizes: Value | undefined;
  #size: Term | undefined;

  /** The elements of an integer tensor, if they are known. */
  elements(): Integers | undefined {
    return undefined;
  }

  /** The same object for each use of one eager tensor, by which to remember facts. */
  get identity(): object | undefined {
    return undefined;
  }

  contents(): Contents | undefined {
    return undefined;
  }

  /** Whether its elements are sizes or axes by the way that they were made, and so not negative. */
  isCounts(): boolean {
    return false;
  }

  /** In a graph, the op that gave its elements, before any that only selected or cast them. */
  source(): string | undefined {
    return undefined;
  }

  /**
   * Its shape when the graph runs. Grappler takes it for granted that a tensor has the shape that the guarded op
   * needs, and would fold a plain `Shape` to that. It knows nothing of one with an axis added at an unknown place.
   */
  protected get sizes(): Value {
    // ExpandDims takes no variants.
    if (this.dtype === "variant") return new Term("Shape", [this], AS_INT64);
    if (!this.#sizes) {
      const zero = new Term("PreventGradient", [0], { _grappler_do_not_remove: true });
      const expanded = new Term("Shape", [new Term("ExpandDims", [this, zero])], AS_INT64);
      this.#sizes = new Term("Slice", [expanded, [1], [-1]]);
    }
    return this.#sizes;
  }

  get rank(): Int {
    return this.shape?.length ?? new Term("Size", [this.sizes], AS_INT64);
  }

  get size(): Int {
    let size = 1;
    for (const one of this.shape ?? [-1]) {
      if (one < 0) return this.#runTimeSize();
      size *= one;
    }
    return size;
  }

  #runTimeSize(): Term {
    this.#size ??= new Term("Prod", [this.sizes, 0]);
    return this.#size;
  }

  /** The size of an axis, which may count from the end. -1 if there is no such axis. */
  dim(axis: number): Int {
    const { shape } = this;
    const size = shape?.at(axis);
    if (shape && size !== -1) return size ?? -1;
    const { sizes } = this;
    return shape ? new Term("GatherV2", [sizes, (axis + shape.length) % shape.length, 0]) : pick(sizes, axis);
  }

  /** One element of the flattened tensor, which may count from the end. -1 if there is no such element. */
  at(index: number): Int {
    const known = this.elements();
    return known ? Number(known[index < 0 ? known.length + index : index] ?? -1) : pick(flat(this), index);
  }

  /** The least element, or a huge number if there is none. */
  get least(): Int {
    const known = this.elements();
    return known ? extreme(known, Math.min, Infinity) : new Term("Min", [flat(this), 0]);
  }

  get most(): Int {
    const known = this.elements();
    return known ? extreme(known, Math.max, -Infinity) : new Term("Max", [flat(this), 0]);
  }

  /** The shape, for a message. */
  get shown(): string | Term {
    const text = showShape(this.shape);
    if (this.shape?.includes(-1) === false) return text;
    return Object.assign(new Term("Identity", [this.sizes]), { text });
  }
}

/** An output of a node that is added to the graph only if an assertion needs it. */
export class Term extends Value {
  readonly op: string;
  readonly args: readonly (Argument | { list: readonly Argument[] })[];
  readonly attrs: GivenAttrs;
  readonly output: number;
  readonly shape: PartialShape = null;
  /** Not known before the node is added, and no rule asks. */
  readonly dtype: DType = "int64";
  /** What stands for it in a message that is written before it has a value. */
  text = "?";

  constructor(op: string, args: Term["args"], attrs: GivenAttrs = {}, output = 0) {
    super();
    this.op = op;
    this.args = args;
    this.attrs = attrs;
    this.output = output;
  }
}

const flat = (value: Value) => new Term("Reshape", [new Term("Cast", [value], { DstT: "int64" }), [-1]]);

/** Padded, so that it never fails: the assertion that explains a mistake must be the one to report it. */
function pick(vector: Value, index: number): Term {
  if (index < 0) return pick(new Term("ReverseV2", [vector, [0]]), -1 - index);
  const padded = new Term("ConcatV2", [{ list: [vector, new Array(index + 1).fill(-1)] }, 0]);
  return new Term("GatherV2", [padded, index, 0]);
}

function extreme(elements: Integers, choose: (a: number, b: number) => number, start: number): number {
  let found = start;
  for (let i = 0; i < elements.length; i++) found = choose(found, Number(elements[i]));
  return found;
}

export const equal = (a: Int, b: Int): Bool =>
  typeof a === "number" && typeof b === "number" ? a === b : new Term("Equal", [a, b]);

export const less = (a: Int, b: Int): Bool =>
  typeof a === "number" && typeof b === "number" ? a < b : new Term("Less", [a, b]);

export const atMost = (a: Int, b: Int): Bool =>
  typeof a === "number" && typeof b === "number" ? a <= b : new Term("LessEqual", [a, b]);

export const times = (a: Int, b: Int): Int =>
  typeof a === "number" && typeof b === "number" ? a * b : new Term("Mul", [a, b]);

export const plus = (a: Int, b: Int): Int =>
  typeof a === "number" && typeof b === "number" ? a + b : new Term("AddV2", [a, b]);

export const not = (a: Bool): Bool => (typeof a === "boolean" ? !a : new Term("LogicalNot", [a]));

export function either(a: Bool, b: Bool): Bool {
  if (typeof a === "boolean") return a || b;
  return typeof b === "boolean" ? b || a : new Term("LogicalOr", [a, b]);
}

export function both(a: Bool, b: Bool): Bool {
  if (typeof a === "boolean") return a && b;
  return typeof b === "boolean" ? b && a : new Term("LogicalAnd", [a, b]);
}
