/** Calling a user's function with an array, which it may take whole or as one parameter for each item. */
import { cannot } from "../../ffi/error.ts";
import { callSync } from "../base/options.ts";

type Callback = (...args: never[]) => unknown;

/** A guess, as rest and default parameters do not count toward a function's length. */
export function seemsSpread(value: unknown, ...callbacks: Callback[]): boolean {
  return Array.isArray(value) && callbacks.some((callback) => callback.length > 1);
}

/** How to write a function so that the guess is right. */
export function formToWrite({ length }: readonly unknown[]): string {
  const names = Array.from({ length: Math.min(length, 3) }, (_, i) => "abc"[i]).join(", ");
  const whole = `([${names}]) => ...`;
  return length > 1 ? `${whole} or (${names}) => ..., with no rest or default parameters` : whole;
}

/** Calls `callback` by a guess. A TypeError is what a wrong guess gives, so it is told the form to write. */
export function callByGuess(
  name: string,
  callback: Callback,
  { value, spreads, orElse = "" }: { value: unknown; spreads: boolean; orElse?: string },
): unknown {
  try {
    return callSync(name, () => callback(...((spreads ? value : [value]) as never[])));
  } catch (cause) {
    if (!(cause instanceof TypeError && Array.isArray(value))) throw cause;
    const given = spreads ? `${value.length} arguments` : `one array of ${value.length}`;
    throw cannot(
      `run ${name}`,
      `its function was given ${given}, and failed: ${cause.message}. Write it as ${formToWrite(value)}${orElse}`,
      { cause },
    );
  }
}
