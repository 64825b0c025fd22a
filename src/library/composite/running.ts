import { restate } from "../../../ffi/error.ts";
import { checkOptions } from "../../base/options.ts";
import { tidy } from "../../tensor/scope.ts";
import { allowingUnknownSizes } from "../../tensor/unknown_sizes.ts";

/** What `define` does for a function, for a method: checks options, frees temporaries, names it in errors. */
export function running<T>(name: string, body: () => unknown, options: object = {}, known: string[] = []): T {
  const attempt = `run ${name}`;
  checkOptions(attempt, options, known);
  try {
    return allowingUnknownSizes(() => tidy(body)) as T;
  } catch (error) {
    throw restate(error, attempt);
  }
}
