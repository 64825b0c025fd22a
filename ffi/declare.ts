/** Typed tables of C functions, inferred from their declarations. */
import type { CSignature, CType, Foreign, Pointer } from "./runtime/native.ts";

export interface JsTypes {
  void: undefined;
  u8: number;
  i32: number;
  f32: number;
  f64: number;
  i64: bigint;
  size: number;
  pointer: Pointer;
  buffer: ArrayBufferView | null;
}

/** A C function's parameters, then its result. */
export type Declaration = readonly [parameters: readonly CType[], result: CType];

export type Arguments<P extends readonly CType[]> = { -readonly [I in keyof P]: JsTypes[P[I]] };

/** The callable form of a group of declarations. */
export type Bound<T extends Record<string, Declaration>> = {
  readonly [Name in keyof T]: (...args: Arguments<T[Name][0]>) => JsTypes[T[Name][1]];
};

/**
 * Makes a table whose functions bind themselves at their first call. So declaring costs nothing, and a
 * build that lacks a symbol loses only what needs that symbol.
 */
export function declare<const T extends Record<string, Declaration>>(
  declarations: T,
  bind: (name: string, signature: CSignature) => Foreign,
): Bound<T> {
  const table: Record<string, Foreign> = Object.fromEntries(
    Object.entries(declarations).map(([name, [parameters, result]]) => {
      const firstCall: Foreign = (...args) => {
        table[name] = bind(name, { parameters, result });
        return table[name](...args);
      };
      return [name, firstCall];
    }),
  );
  return table as unknown as Bound<T>;
}
