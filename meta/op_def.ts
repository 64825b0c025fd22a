/** An op's definition as plain data. */
import type { DType } from "./dtypes.ts";

/** A shape: -1 for an unknown size, or `null` for an unknown rank. */
export type PartialShape = readonly number[] | null;

/** A tensor's contents in JS memory: little-endian bytes, or one byte string per element. */
export interface TensorData {
  readonly dtype: DType;
  readonly shape: readonly number[];
  readonly content: Uint8Array | readonly Uint8Array[];
}

/** A registered function, with the attrs to instantiate it with. */
export interface FunctionRef {
  readonly name: string;
  readonly attrs?: Attrs;
}

/**
 * One validated attr value. An `int` is a bigint only beyond 2^53, and a `string` is a Uint8Array only
 * where it is not UTF-8.
 */
export type AttrScalar =
  string | Uint8Array | number | bigint | boolean | PartialShape | TensorData | FunctionRef;
/** A validated attr value: one scalar, or a list of them. */
export type AttrValue = AttrScalar | readonly AttrScalar[];
/** Validated attrs by name. */
export type Attrs = Readonly<Record<string, AttrValue>>;

/** The kind of one attr value. */
export type AttrKind = "string" | "int" | "float" | "bool" | "type" | "shape" | "tensor" | "func";

/** An attr of an op. */
export interface AttrDef {
  readonly name: string;
  readonly type: AttrKind | `list(${AttrKind})`;
  /** Absent where the attr is required. (`null` is a shape of unknown rank.) */
  readonly default?: AttrValue;
  /** The only dtypes or strings that it takes. */
  readonly allowed?: readonly string[];
  /** The least value of an `int`, or the least length of a list. */
  readonly minimum?: number;
}

/** An input or output of an op. Its dtype is one of `dtype`, `typeAttr` and `typeListAttr`. */
export interface ArgDef {
  readonly name: string;
  readonly dtype?: DType;
  readonly typeAttr?: string;
  /** Makes it a list with one tensor for each dtype in this attr. */
  readonly typeListAttr?: string;
  /** Makes it a list of this many tensors. */
  readonly numberAttr?: string;
  /** A mutable reference, which exists only in graphs. */
  readonly isRef: boolean;
}

/** What libtensorflow says about an op. */
export interface OpDef {
  readonly name: string;
  readonly inputs: readonly ArgDef[];
  readonly outputs: readonly ArgDef[];
  readonly attrs: readonly AttrDef[];
  readonly isStateful: boolean;
  readonly isCommutative: boolean;
  /** The library's own summary, which few ops have. */
  readonly summary?: string;
  /** The GraphDef version that removed the op, and the library's explanation. */
  readonly deprecation?: { readonly version: number; readonly explanation: string };
}

export function isList(arg: ArgDef): boolean {
  return arg.numberAttr !== undefined || arg.typeListAttr !== undefined;
}

/** The attrs that the op's inputs imply. */
export function inferredAttrs(def: OpDef): Set<string> {
  const names = def.inputs.flatMap((arg) => [arg.typeAttr, arg.typeListAttr, arg.numberAttr]);
  return new Set(names.filter((name) => name !== undefined));
}

/** How a caller spells an attr: `name` is kept for the node's name. */
export function attrKey(attr: AttrDef): string {
  return attr.name === "name" ? "name_" : attr.name;
}
