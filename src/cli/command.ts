/** What every `tfi` subcommand provides. */
import type { ParseArgsOptionsConfig } from "node:util";

type ValueOf<Option> = Option extends { type: "boolean" } ? boolean : string;

/** The parsed flags of a command, typed by its table of options. */
export type Values<Options extends ParseArgsOptionsConfig> = {
  readonly [Name in keyof Options]?: Options[Name] extends { multiple: true }
    ? ValueOf<Options[Name]>[]
    : ValueOf<Options[Name]>;
};

/**
 * A subcommand. Declare its table as `const options = { ... } as const` and itself as
 * `Command<typeof options>` to have `values` typed. `--help` is handled for it.
 */
export interface Command<Options extends ParseArgsOptionsConfig = ParseArgsOptionsConfig> {
  /** The whole text of `--help`, starting with "Usage: tfi ...". */
  readonly usage: string;
  readonly options: Options;
  /** Does the job. Throw a `UsageError` for exit status 2, and any other error for 1. */
  run(args: { values: Values<Options>; positionals: string[] }): void | Promise<void>;
}

/** The command line itself is wrong, as opposed to the job having failed. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}
