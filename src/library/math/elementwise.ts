/** Functions that work on each element alone. They take ragged tensors too. */
import { Composite } from "../../tensor/composite.ts";
import { tidy } from "../../tensor/scope.ts";
import type { RaggedTensor } from "../composite/ragged_tensor.ts";
import { isRagged, withFlat } from "../composite/rows.ts";
import type { SparseTensor } from "../composite/sparse_tensor.ts";
import { oneOp, refuse } from "../define.ts";
import { broadcasting } from "../ragged/dispatch.ts";
import { likeSparse } from "../sparse/operands.ts";
import type { Data, Binary as DenseBinary, Unary as DenseUnary, DType, Tensor } from "../types.ts";

type AnyFunction = (...args: never[]) => unknown;

/** A function of one tensor that keeps its dtype, and its rows if it is ragged. */
export type Unary<Allowed extends DType> = (<D extends DType>(x: RaggedTensor<D>) => RaggedTensor<D>) &
  DenseUnary<Allowed>;

/** One that keeps 0 at 0, and so takes sparse tensors too. */
export type SparseUnary<Allowed extends DType> = (<D extends DType>(x: SparseTensor<D>) => SparseTensor<D>) &
  Unary<Allowed>;

/** The forms of a function of two tensors in which one is ragged. `Result` is its dtype, if not theirs. */
export interface OnRagged<Result extends DType = never> {
  <D extends DType>(
    x: RaggedTensor<D>,
    y: RaggedTensor<D> | Data,
  ): RaggedTensor<[Result] extends [never] ? D : Result>;
  <D extends DType>(x: Data, y: RaggedTensor<D>): RaggedTensor<[Result] extends [never] ? D : Result>;
}

/** A function of two tensors of one dtype, which it keeps. */
export type Binary<Allowed extends DType> = OnRagged & DenseBinary<Allowed>;

/** Applies `op` to the elements that a composite stores. */
export function onValues(x: Composite, op: (values: Tensor) => unknown): unknown {
  return tidy(() => {
    if (isRagged(x)) return withFlat(x, op(x.flatValues) as Tensor);
    const sparse = x as SparseTensor;
    return likeSparse(sparse, sparse.indices, op(sparse.values) as Tensor);
  });
}

const refuseSparse = (): never =>
  refuse("it would change the zeros of a sparse tensor. Use toTensor(), or withValues");

export function elementwise<F extends AnyFunction>(name: string, op: (x: unknown) => unknown): F {
  return oneOp(name, (x: unknown) =>
    x instanceof Composite ? (isRagged(x) ? onValues(x, op) : refuseSparse()) : op(x),
  );
}

/** As `elementwise`, for a function that keeps 0 at 0. */
export function zeroKeeping<F extends AnyFunction>(name: string, op: (x: unknown) => unknown): F {
  return oneOp(name, (x: unknown) => (x instanceof Composite ? onValues(x, op) : op(x)));
}

export function elementwise2<F extends AnyFunction>(
  name: string,
  op: (x: unknown, y: unknown) => unknown,
): F {
  const either = (x: unknown, y: unknown) =>
    isRagged(x) || isRagged(y) ? tidy(() => broadcasting([x, y], op as never)) : op(x, y);
  return oneOp(name, either, 2);
}
