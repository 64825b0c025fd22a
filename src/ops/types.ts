/** The types that the generated op signatures are made of. */
import type { DType } from "../../meta/dtypes.ts";
import type { BundledOps, BundledOutputs } from "../../meta/ops.d.ts";
import type { Operand } from "../tensor/operand.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { TensorLike } from "../tensor/values.ts";

export type { Arg, Common, Resolve, ResolveEach, ResourceArg } from "./arg_types.ts";
export type { DType, Tensor };

/** A tensor, a variable, or JS values to make a tensor from. */
export type Input<D extends DType = DType> = Operand<D> | TensorLike;

/** Empty, until a file written by `tfi types` adds the `ops` and `outputs` of the user's own library. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be augmented.
export interface UserLibrary {}

/** The user's own signatures where there are any, else the bundled ones. */
export type ActiveOps = UserLibrary extends { ops: infer Own } ? Own : BundledOps;
type ActiveOutputs = UserLibrary extends { outputs: infer Own } ? Own : BundledOutputs;

/** An `int` attr. */
export type Int = number | bigint;
/** A `string` attr. */
export type Bytes = string | Uint8Array;
/** A `shape` attr: `null` or -1 for an unknown size, or `null` for an unknown rank. */
export type Shape = readonly (Int | null)[] | null;
/** A `func` attr: a compiled function, or the name of a registered one. */
export type Func =
  string | { readonly name: string; readonly attrs?: object } | ((...args: never) => unknown);

/** What every op takes among its attrs. */
export interface NodeName {
  /** The node's name in a graph. */
  name?: string;
}

type Repeat<T, N, Built extends T[] = []> = Built["length"] extends N
  ? Built
  : Built["length"] extends 16
    ? T[]
    : Repeat<T, N, [...Built, T]>;

/** A list output: a tuple where its length is a small literal. */
export type List<D extends DType = DType, N = number> = Disposable &
  (number extends N ? Tensor<D>[] : N extends number ? Repeat<Tensor<D>, N> : Tensor<D>[]);

/** A list output with one tensor for each dtype. */
export type ListOf<Ds extends readonly DType[]> = Disposable & { -readonly [K in keyof Ds]: Tensor<Ds[K]> };

/** Cannot be called, yet passes for an Array method: only array-likes destructure element by element. */
type Shadowed = (this: never, ...args: unknown[]) => never;
type ArrayKeys<Named> = keyof Named & keyof unknown[];

/** Several outputs: a tuple that also has their names, which take the place of Array's own. */
export type Outputs<Tuple extends readonly unknown[], Named> = Disposable &
  Readonly<Named> &
  ([ArrayKeys<Named>] extends [never]
    ? Tuple
    : Omit<Tuple, ArrayKeys<Named>> & Readonly<Record<ArrayKeys<Named>, Shadowed>>);

/** An op's name in lower case, without underscores. */
type Folded<Name extends string> = Name extends `${infer Head}_${infer Tail}`
  ? Folded<`${Head}${Tail}`>
  : Lowercase<Name>;

// The table of outputs spells a list output as "name[]".
type OutputNamed<Name> = Name extends `${string}[]` ? List : Tensor;
type OutputsNamed<Names> = Names extends readonly string[]
  ? Outputs<
      { -readonly [K in keyof Names]: OutputNamed<Names[K]> },
      { [Name in Names[number] as Name extends `${infer Bare}[]` ? Bare : Name]: OutputNamed<Name> }
    >
  : never;
type RawResult<Names> = Names extends []
  ? undefined
  : Names extends [infer Only]
    ? OutputNamed<Only>
    : OutputsNamed<Names>;

// Not `Key & keyof BundledOutputs`: crossing two unions of every op takes the checker seconds.
type BundledOutputsOf<Key> = Key extends keyof BundledOutputs ? BundledOutputs[Key] : never;

/** The ops as library code sees them: any arguments, and outputs of any dtype. */
export type RawOps = {
  readonly [Name in keyof BundledOps]: (...args: unknown[]) => RawResult<BundledOutputsOf<Folded<Name>>>;
};

/** The outputs of an op whose name is known only at run time. */
export type UnknownOutputs = (Tensor | List)[] & Disposable & { readonly [name: string]: Tensor | List };

/** What `tf.call` gives for an op's name. */
export type CallResult<Name extends string> = Name extends unknown
  ? Folded<Name> extends keyof ActiveOutputs
    ? OutputsNamed<ActiveOutputs[Folded<Name>]>
    : UnknownOutputs
  : never;

type CallInput = Input | readonly Input[];

/** The type of `tf.call`. */
export type CallByName = <Name extends string>(
  name: Name,
  inputs?: readonly CallInput[] | Readonly<Record<string, CallInput>>,
  attrs?: Readonly<Record<string, unknown>>,
) => CallResult<Name>;
