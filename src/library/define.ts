/** What every library function shares: it checks its options, frees its temporaries, and is named in errors. */

import { cannot, restate } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";
import { checkOptions, isMapCall } from "../base/options.ts";
import { asTensor } from "../tensor/convert.ts";
import { ValueError } from "../tensor/flatten.ts";
import { Operand } from "../tensor/operand.ts";
import { tidyCall } from "../tensor/scope.ts";
import { disposable } from "../tensor/structure.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { allowingUnknownSizes } from "../tensor/unknown_sizes.ts";

type AnyFunction = (...args: never[]) => unknown;

/** A body has the parameters of the declared type. Its dtypes are known only at run time. */
type Body<F extends AnyFunction> = (...args: Parameters<F>) => unknown;

/** Fails the library function that is running. `reason` completes "Cannot run tf.name: ". */
export function refuse(reason: string): never {
  throw new ValueError(reason);
}

/**
 * Defines `tf.<name>`. The body's required parameters come first. Where there are `options`, they are its
 * last parameter, with the default `{}`. The body runs in a `tidy`.
 */
export function define<F extends AnyFunction>(name: string, body: NoInfer<Body<F>>): F;
export function define<F extends AnyFunction>(
  name: string,
  options: readonly string[],
  body: NoInfer<Body<F>>,
): F;
export function define(name: string, ...rest: [AnyFunction] | [readonly string[], AnyFunction]): unknown {
  const [options, body] = rest.length === 1 ? [[], rest[0]] : rest;
  return checked(name, body.length, options, tidied(body));
}

/** As `define`, for a body that makes no temporaries, such as one op. It saves the cost of a `tidy`. */
export function defineDirect<F extends AnyFunction>(
  name: string,
  options: readonly string[],
  body: NoInfer<Body<F>>,
): F {
  return checked(name, body.length, options, body) as F;
}

/** As `define`, for a body that takes any number of arguments, and checks them itself. */
export function defineVariadic<F extends AnyFunction>(name: string, body: NoInfer<Body<F>>): F {
  return checked(name, undefined, [], tidied(body)) as F;
}

const bodies = new WeakMap<object, AnyFunction>();

/** A library function without its checks and its name, for a method or an alias that has its own. */
export function bodyOf(fn: AnyFunction): (...args: unknown[]) => Tensor {
  return bodies.get(fn) as never;
}

/** A function that is one op, with the op's inputs as its arguments. */
export function oneOp<F extends AnyFunction>(
  name: string,
  op: (...inputs: never[]) => unknown,
  arity = 1,
): F {
  return checked(name, arity, [], op) as F;
}

function tidied(body: AnyFunction): AnyFunction {
  return (...args) => {
    const result = tidyCall(body, args);
    // The caller disposes the result, and must keep the argument.
    return result instanceof Operand && args.includes(result as never)
      ? asTensor(result, "")
      : disposable(result);
  };
}

function checked(
  name: string,
  arity: number | undefined,
  options: readonly string[],
  body: AnyFunction,
): unknown {
  const attempt = `run tf.${name}`;
  const call = (...args: never[]) => {
    if (arity !== undefined && args.length !== arity) checkArguments(attempt, args, arity, options);
    try {
      return allowingUnknownSizes(body, ...args);
    } catch (error) {
      throw restate(error, attempt);
    }
  };
  bodies.set(call, body);
  return Object.defineProperties(call, {
    name: { value: name.slice(name.lastIndexOf(".") + 1) },
    length: { value: arity ?? 0 },
  });
}

function checkArguments(attempt: string, args: unknown[], arity: number, options: readonly string[]): void {
  if (arity === 1 && isMapCall(args)) args.length = 1;
  while (args.length > arity && args.at(-1) === undefined) args.pop();
  if (args.length === arity) return;
  const last = args.at(-1);
  if (args.length === arity + 1 && (options.length > 0 || last?.constructor === Object)) {
    checkOptions(attempt, last, options);
    return;
  }
  const takes = `${arity} ${arity === 1 ? "argument" : "arguments"}`;
  const then = options.length > 0 ? ` and then an object with ${options.join(", ")}` : "";
  const found = args.length < arity ? `only ${args.length}` : `${args.length}, ending in ${show(last)}`;
  throw cannot(attempt, `it takes ${takes}${then}, but was given ${found}`);
}
