/** Functions that work on each element alone. */
import { oneOp } from "../define.ts";

type AnyFunction = (...args: never[]) => unknown;

export function elementwise<F extends AnyFunction>(name: string, op: (x: unknown) => unknown): F {
  return oneOp(name, op);
}

export function elementwise2<F extends AnyFunction>(
  name: string,
  op: (x: unknown, y: unknown) => unknown,
): F {
  return oneOp(name, op, 2);
}
