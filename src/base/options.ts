/** Checks on what callers pass: options objects and callbacks. */
import { invalid } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";
import { didYouMean } from "../../meta/suggest.ts";

/** Refuses an options object with a key that is not `known`, as a typo would else be ignored. */
export function checkOptions(attempt: string, options: unknown, known: readonly string[]): void {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    const wanted =
      known.length > 0
        ? `the options must be an object with ${known.join(", ")}, not`
        : "it takes no options, but was given";
    throw invalid(`Cannot ${attempt}: ${wanted} ${show(options)}`);
  }
  for (const key in options) {
    if (known.includes(key)) continue;
    const advice =
      didYouMean(key, known) ||
      (known.length > 0 ? ` The options are ${known.join(", ")}` : " It takes none");
    throw invalid(`Cannot ${attempt}: unknown option ${JSON.stringify(key)}.${advice}`);
  }
}

/** Whether these are what `map` or `forEach` gives its callback, as in `xs.map(tf.math.abs)`. */
export function isMapCall(args: ArrayLike<unknown>): boolean {
  const items = args[2];
  if (args.length !== 3 || typeof items !== "object" || items === null) return false;
  return (
    items instanceof Map || items instanceof Set || Object.is(Reflect.get(items, args[1] as number), args[0])
  );
}

/** Refuses anything but an integer from `least` to `most`. */
export function checkInteger(
  attempt: string,
  name: string,
  value: unknown,
  [least = 0, most = Infinity]: number[] = [],
): number {
  if (Number.isSafeInteger(value) && (value as number) >= least && (value as number) <= most)
    return value as number;
  const range = most === Infinity ? `of at least ${least}` : `from ${least} to ${most}`;
  throw invalid(`Cannot ${attempt}: ${name} must be an integer ${range}, not ${show(value)}`);
}

/** Refuses anything but one of `choices`. */
export function checkChoice<T>(attempt: string, name: string, value: unknown, choices: readonly T[]): T {
  if (choices.includes(value as T)) return value as T;
  throw invalid(
    `Cannot ${attempt}: ${name} must be one of ${choices.map(show).join(", ")}, not ${show(value)}`,
  );
}

/** Refuses anything but true or false. */
export function checkFlag(attempt: string, name: string, value: unknown): boolean {
  return checkChoice(attempt, name, value, [true, false]);
}

/** Calls the callback of a scope. The scope ends when it returns, so an async one is refused. */
export function callSync<T>(scope: string, callback: () => T): T {
  refuseAsync(scope, callback);
  const result = callback();
  if (!(result instanceof Promise)) return result;
  // The rest of it now runs outside the scope, and its failure would hide the error below.
  result.catch(() => {});
  throw asyncError(scope);
}

/** Refuses what is not a function, or is an async one or a generator, without calling it. */
export function refuseAsync(scope: string, callback: unknown): void {
  if (typeof callback !== "function")
    throw invalid(`Cannot run ${scope}: it takes a function, not ${show(callback)}`);
  const kind = (callback as { [Symbol.toStringTag]?: string })[Symbol.toStringTag];
  if (kind?.startsWith("Async")) throw asyncError(scope);
  if (kind === "GeneratorFunction") {
    throw invalid(
      `Cannot run ${scope}: a generator's body would run after it has ended. Call it inside the generator`,
    );
  }
}

function asyncError(scope: string): Error {
  return invalid(
    `Cannot run ${scope}: it is synchronous, and the function is async. Await outside it, and free tensors across await with \`using\``,
  );
}

/** Refuses the arguments after those that a function takes, as they would be ignored. */
export function refuseStray(attempt: string, taken: readonly unknown[], stray: readonly unknown[]): void {
  const extra = stray.find((value) => value !== undefined);
  if (extra === undefined || isMapCall([...taken, ...stray])) return;
  checkOptions(attempt, extra, []);
}

/** As `refuseStray`, for a function of one item: `Array.from` and an iterator's `map` also pass it an index. */
export function refuseOptions(attempt: string, item: unknown, stray: readonly unknown[]): void {
  if (stray.length !== 1 || typeof stray[0] !== "number") refuseStray(attempt, [item], stray);
}
