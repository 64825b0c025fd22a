#!/usr/bin/env bun
/** The `tfi` command. A subcommand is imported only when it runs, so help needs no library. */
import process from "node:process";
import { didYouMean } from "../../meta/suggest.ts";
import manifest from "../../package.json" with { type: "json" };
import { table } from "../base/table.ts";
import { parseArguments, wantsHelp } from "./arguments.ts";
import { type Command, UsageError } from "./command.ts";
import { isClosedPipe, print, printError } from "./terminal.ts";

const COMMANDS: readonly [name: string, summary: string, load: () => Promise<{ command: Command }>][] = [
  ["install", "Download libtensorflow into your cache", () => import("./commands/install.ts")],
  [
    "doctor",
    "Show the runtime, the library, its build and its devices",
    () => import("./commands/doctor.ts"),
  ],
  ["ops", "Search the ops, or describe one", () => import("./commands/ops.ts")],
  ["op", "Run one op", () => import("./commands/op.ts")],
  ["inspect", "Show what a model or a data file holds", () => import("./commands/inspect.ts")],
  ["cat", "Print records or events as JSON lines", () => import("./commands/cat.ts")],
  ["run", "Run a model", () => import("./commands/run.ts")],
  ["serve", "Serve a model over HTTP", () => import("./commands/serve.ts")],
  ["convert", "Write a model of any format as a SavedModel", () => import("./commands/convert.ts")],
  ["optimize", "Freeze a model, and make it smaller", () => import("./commands/optimize.ts")],
  ["server", "Run one task of a cluster", () => import("./commands/server.ts")],
  ["profile", "Measure a model, or a running process", () => import("./commands/profile.ts")],
  ["types", "Generate types for your library's ops, or for a model", () => import("./commands/types.ts")],
];

const USAGE = `Usage: tfi <command> [options]

All of TensorFlow, for Bun, Deno and Node.

Commands:
${table(
  COMMANDS.map(([name, summary]) => [name, summary]),
  { indent: 2 },
)}

Options:
  -h, --help     Show this help, or a command's: tfi op --help
  -v, --version  Show the version of tfi`;

const EXIT = { ok: 0, failed: 1, wrongUsage: 2 };

async function dispatch([name, ...args]: string[]): Promise<void> {
  if (name === undefined) throw new UsageError(`Name a command.\n\n${USAGE}\n`);
  if (name === "help") return dispatch([...args.slice(0, 1).filter((arg) => arg !== "help"), "--help"]);
  if (wantsHelp([name])) return print(USAGE);
  if (name === "--version" || name === "-v") return print(manifest.version);

  const load = COMMANDS.find(([known]) => known === name)?.[2];
  if (!load) {
    const isFlag = name.startsWith("-");
    const known = isFlag ? ["--help", "--version"] : COMMANDS.map(([known]) => known);
    throw new UsageError(`Unknown ${isFlag ? "option" : "command"} "${name}".${didYouMean(name, known)}`);
  }
  const { command } = await load();
  if (wantsHelp(args)) return print(command.usage.trimEnd());
  await command.run(parseArguments(args, command.options));
}

/** Tells the user of `error`, and gives the exit status. */
function report(error: unknown, name: string | undefined): number {
  if (isClosedPipe(error)) return EXIT.ok;
  if (error instanceof UsageError) {
    const topic = COMMANDS.some(([known]) => known === name) ? `tfi ${name}` : "tfi";
    printError(`tfi: ${error.message}\nSee "${topic} --help".`);
    return EXIT.wrongUsage;
  }
  const { message = String(error), stack = message } = error instanceof Error ? error : {};
  printError(`tfi: ${process.env.TFI_DEBUG ? stack : message}`);
  return EXIT.failed;
}

const args = process.argv.slice(2);
try {
  await dispatch(args);
} catch (error) {
  process.exitCode = report(error, args[0]);
}
