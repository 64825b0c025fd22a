/** What an op's input accepts, and the dtype that follows from what it is given. */
import type { ComplexDType, DType, Float8DType, FloatDType } from "../../meta/dtypes.ts";
import type { DTypesByTag } from "../tensor/values.ts";

declare const MAY_BE: unique symbol;

/** TypeScript relates two all-optional types only if they share a key: here, if two unions overlap. */
type AnyOf<D extends string> = { [K in D]?: true };

/**
 * Marks an operand with the dtypes that it may have. It exists only in the types, and is a method
 * because parameters of methods are compared both ways, which leaves `Tensor<D>` covariant.
 */
export interface Marked<D extends DType> {
  [MAY_BE](allowed: AnyOf<D>, like: AnyOf<D>): void;
}

/** An operand whose dtype may be one of `Allowed`, and may be one of `Like`. */
export interface MayBe<Allowed extends DType, Like extends DType = DType> {
  // The extra key keeps the type from being empty, and so matching anything, when `Like` is `never`.
  [MAY_BE](allowed: AnyOf<Allowed>, like: AnyOf<Like | "the dtype of the other inputs">): void;
}

type Nested<Element> = Element | readonly Nested<Element>[];
type NumberArray = ArrayBufferView & ArrayLike<number | bigint>;
type Fractional = FloatDType | Float8DType | ComplexDType;

type ElementOf<D extends DType> = D extends "string"
  ? string | Uint8Array
  : D extends "bool"
    ? boolean | Uint8Array
    : D extends "resource" | "variant"
      ? never
      : number | bigint | NumberArray;

/** An input: an operand of an `Allowed` dtype that agrees with `Like`, or JS values of a fitting kind. */
export type Arg<Allowed extends DType = DType, Like extends DType = DType> =
  MayBe<Allowed, Like> | Nested<ElementOf<Allowed> | MayBe<Allowed, Like>>;

/** A `resource` input: a handle, or a Variable, which is told from a Tensor by `trainable`. */
export type ResourceArg = MayBe<"resource"> | (MayBe<DType> & { readonly trainable: boolean });

/** An operand's dtype. JS values may take any. */
export type DTypeOf<X> = X extends { readonly dtype: infer D extends DType } ? D : DType;

/** The dtypes that all of these inputs may have. */
export type Common<Args extends readonly unknown[]> = Args extends readonly [infer First, ...infer Rest]
  ? Rest extends []
    ? DTypeOf<First>
    : DTypeOf<First> & Common<Rest>
  : Args extends readonly []
    ? DType
    : DTypeOf<Args[number]>;

/** The elements of nested arrays. The depth is bounded, as the array type may be recursive. */
type Leaf<X, Depth extends 0[] = []> = X extends readonly (infer Element)[]
  ? Depth["length"] extends 8
    ? never
    : Leaf<Element, [...Depth, 0]>
  : X;

type ArrayDType<E> = E extends { [Symbol.toStringTag]: infer Tag extends keyof DTypesByTag }
  ? DTypesByTag[Tag]
  : never;
type Or<First, Second> = [First] extends [never] ? Second : First;
type Fraction<E> = E extends number ? (`${E}` extends `${bigint}` ? never : E) : never;

/** The natural dtype of numbers if it is allowed, else the first that is. */
type Natural<E, Allowed> = Or<
  Allowed & ([E] extends [bigint] ? "int64" : "float32"),
  Or<Allowed & "int32", Or<Allowed & "int64", Or<Allowed & "float64", Allowed>>>
>;

/** An integer default holds integer literals, and may or may not hold a `number`. */
type NumberDType<E, Allowed, Default> = [Default] extends [never]
  ? Natural<E, Allowed>
  : Default extends Fractional
    ? Default
    : Default extends "bool" | "string"
      ? Natural<E, Allowed>
      : [Fraction<E>] extends [never]
        ? Default
        : number extends E
          ? Default | (Allowed & "float32")
          : Natural<E, Allowed>;

type PlainDType<E, Allowed, Default> = [E] extends [never]
  ? Or<Default, Natural<number, Allowed>>
  : [Extract<E, string | boolean>] extends [never]
    ? Or<Allowed & ArrayDType<E>, NumberDType<E, Allowed, Default>>
    : E extends string
      ? "string"
      : E extends boolean
        ? "bool"
        : E extends Uint8Array
          ? never
          : NumberDType<E, Allowed, Default>;

/**
 * The value of a type attr that these inputs share: a tensor's dtype, else the attr as `Given`, else
 * what the JS values become.
 */
export type Resolve<
  Args extends readonly unknown[],
  Allowed extends DType = DType,
  Given extends DType = never,
  Default extends DType = never,
> = [Extract<Args[number], { readonly dtype: unknown }>] extends [never]
  ? Extract<Or<NoInfer<Given>, PlainDType<Leaf<Args[number]>, Allowed, Default>>, DType>
  : Common<Args>;

/** The value of a `list(type)` attr that a list input implies. */
export type ResolveEach<Args extends readonly unknown[], Allowed extends DType = DType> = {
  [K in keyof Args]: Resolve<[Args[K]], Allowed>;
};
