/** A workaround is written once, for eager tensors and for the tensors of a graph, native or decoded. */
import type { DType } from "../../../meta/dtypes.ts";
import type { PartialShape } from "../../../meta/op_def.ts";
import { opDef } from "../../../meta/registry.ts";
import { toData } from "../../tensor/create.ts";
import type { Call, GivenAttrs } from "../plan.ts";
import { settle } from "../settle.ts";

export interface Typed {
  readonly dtype: DType;
}

/** Where the ops go. */
export interface Emitter<V> {
  shapeOf(value: V): PartialShape;
  /** In a graph that is being built: the node that gives a value, and the number that a constant holds. */
  producerOf?(value: V): { readonly op: string; readonly inputs: readonly V[] };
  scalarOf?(value: V): number | undefined;
  /** Set if the ops run at once. */
  readonly isEager?: boolean;
  /** The first output of an op, to which no workaround is applied. */
  add(...application: Application<V>): V;
}

/** An op with its inputs, a list being one input. */
export type Application<V> = readonly [op: string, inputs: readonly (V | V[])[], attrs?: GivenAttrs];

/**
 * Gives the op that takes the call's place, having added those that lead to it, or nothing if the call is safe.
 * That op's output arg has the name of the call's, by which a function's nodes refer to it.
 */
export type Workaround = <V extends Typed>(
  call: Pick<Call, "def" | "attrs">,
  inputs: readonly V[],
  emitter: Emitter<V>,
) => Application<V> | undefined;

/** The dtypes for which oneDNN has kernels. */
export const ONE_DNN_DTYPES: readonly DType[] = ["float32", "bfloat16", "float16"];

/** An op's inputs with its lists spread out, and how many each of them has. */
export function spread<V>(args: Application<V>[1]): [inputs: V[], counts: number[]] {
  return [args.flat() as V[], args.map((arg) => (Array.isArray(arg) ? arg.length : 1))];
}

export function settled<V extends Typed>([op, args, attrs]: Application<V>): [call: Call, inputs: V[]] {
  const [inputs, counts] = spread(args);
  return [settle(opDef(op), inputs, counts, attrs), inputs];
}

export function constant<V extends Typed>(emitter: Emitter<V>, value: unknown, dtype: DType = "int32"): V {
  return emitter.add("Const", [], { value: toData(value, { dtype }), dtype });
}
