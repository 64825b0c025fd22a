/** Where a captured tensor came from, for the export to make it again. Any reference to the value finds it. */
import { eagerValueOf, isEager, type Tensor } from "../tensor/tensor.ts";

/** A file that a model reads. The tensor is its path, as a string scalar. */
export interface AssetOrigin {
  readonly kind: "asset";
  /** Absolute. */
  readonly path: string;
}

/** A resource other than a variable, such as a table. Both methods are called while tracing. */
export interface ResourceOrigin {
  readonly kind: "resource";
  /** Adds the op that makes the handle. */
  create(): Tensor;
  /** Adds the ops that fill it. They may capture assets, constants and other resources. */
  initialize(handle: Tensor): void;
}

export type Origin = AssetOrigin | ResourceOrigin;

const origins = new WeakMap<object, Origin>();

export function setOrigin(tensor: Tensor, origin: Origin): void {
  origins.set(eagerValueOf(tensor, "export").allocation, origin);
}

export function originOf(tensor: Tensor): Origin | undefined {
  return isEager(tensor) ? origins.get(eagerValueOf(tensor, "export").allocation) : undefined;
}
