/** Parses a command's flags, with errors fit for a user. */
import { type ParseArgsOptionsConfig, parseArgs } from "node:util";
import { didYouMean } from "../../meta/suggest.ts";
import { UsageError, type Values } from "./command.ts";

const NEGATIVE_NUMBER = /^-(\.?\d|(inf|infinity|nan)$)/i;
/** Hides a number's minus sign from `parseArgs`. No real argument can hold this character. */
const SHIELD = "\0";

const shield = (arg: string) => (NEGATIVE_NUMBER.test(arg) ? SHIELD + arg : arg);
const unshield = <T>(arg: T) => (typeof arg === "string" ? arg.replace(SHIELD, "") : arg);

/** Whether `--help` or `-h` stands among the flags. */
export function wantsHelp(args: readonly string[]): boolean {
  const flags = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  return flags.includes("--help") || flags.includes("-h");
}

/** Splits `args` into flags and positionals. A negative number is never a flag. */
export function parseArguments(
  args: readonly string[],
  options: ParseArgsOptionsConfig,
): { values: Values<ParseArgsOptionsConfig>; positionals: string[] } {
  const parsed = parseArgs({ args: args.map(shield), options, strict: false, tokens: true });
  for (const token of parsed.tokens) {
    if (token.kind !== "option") continue;
    const { name, rawName, value, inlineValue } = token;
    if (!Object.hasOwn(options, name)) {
      const known = [...Object.keys(options), "help"].map((option) => `--${option}`);
      throw new UsageError(`Unknown option ${rawName}.${didYouMean(rawName, known)}`);
    }
    if (options[name]!.type === "boolean") {
      if (value !== undefined) throw new UsageError(`${rawName} takes no value.`);
    } else if (!value || (!inlineValue && /^-./.test(value))) {
      throw new UsageError(`${rawName} needs a value.`);
    }
  }
  const values = Object.entries(parsed.values).map(([name, value]) => [
    name,
    Array.isArray(value) ? value.map(unshield) : unshield(value),
  ]);
  return { values: Object.fromEntries(values), positionals: parsed.positionals.map(unshield) };
}

/** Refuses positionals beyond the first `count`. */
export function expectAtMost(count: number, positionals: readonly string[]): void {
  if (positionals.length > count) throw new UsageError(`Unexpected argument "${positionals[count]}".`);
}

/** The whole number that a flag was given, if it was. */
export function countFlag(flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text)) return Number(text);
  throw new UsageError(`${flag} takes a whole number, not "${text}".`);
}
