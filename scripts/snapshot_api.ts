// Writes test/package/public_api.txt: one line for each name that users may rely on.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { fileURLToPath } from "node:url";
import * as tf from "../mod.ts";
import type { Command } from "../src/cli/command.ts";

const ROOT = new URL("..", import.meta.url);
export const OUTPUT: URL = new URL("test/package/public_api.txt", ROOT);

/** The part of `deno doc --json` in use. */
interface Documented {
  name: string;
  declarations: { kind: string; declarationKind: string; def?: Definition }[];
}

interface Definition {
  properties?: Member[];
  methods?: Member[];
  elements?: Documented[];
  /** A class has one name here. */
  extends?: string | { repr: string }[];
}

interface Member {
  name: string;
  isStatic?: boolean;
  accessibility?: string;
}

/** An interface has the members of those that it extends too. */
function membersOf(def: Definition = {}, symbols: Documented[]): Member[] {
  const bases = Array.isArray(def.extends) ? def.extends : [];
  const inherited = bases
    .flatMap(({ repr }) => symbols.find(({ name }) => name === repr)?.declarations ?? [])
    .flatMap((base) => membersOf(base.def, symbols));
  return [...(def.properties ?? []), ...(def.methods ?? []), ...inherited];
}

/** What only the types show: type names, their members, and the fields of instances. */
function* declaredNames(symbols: Documented[], prefix = ""): Generator<string> {
  for (const { name, declarations } of symbols) {
    for (const { kind, declarationKind, def } of declarations) {
      if (declarationKind === "private") continue;
      const isType = kind === "interface" || kind === "typeAlias";
      const line = `${isType ? "type" : "value"} ${prefix}${name}`;
      yield line;
      yield* declaredNames(def?.elements ?? [], `${prefix}${name}.`);
      for (const member of membersOf(def, symbols)) {
        if (member.accessibility || /^(#|\[(?!Symbol\.))/.test(member.name)) continue;
        yield `${line}${isType || member.isStatic ? "." : "#"}${member.name}`;
      }
    }
  }
}

/** A prototype does not show what is protected. Of layers, metrics and tables, only BaseLayer's is promised. */
function isProtected(): (line: string) => boolean {
  const folder = new URL("src/", ROOT);
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) =>
    /^(nn|library\/lookup)\/.*\.ts$/.test(file),
  );
  const source = files.map((file) => readFileSync(new URL(file, folder), "utf8")).join("\n");
  const names = new Set(
    Array.from(source.matchAll(/^ {2}protected (?:\w+ )*(\w+)[(<]/gm), (match) => match[1]),
  );
  return (line) =>
    names.has(/^value (?:(?:nn|metrics|lookup)\.(?!BaseLayer#)\w+|KerasModel)#(\w+)$/.exec(line)?.[1]);
}

/** What is really there, with methods that are inherited or come from a table. */
function* runningNames(namespace: object, prefix = ""): Generator<string> {
  for (const [name, value] of Object.entries(namespace)) {
    yield `value ${prefix}${name}`;
    // The ops are the library's, and meta/ops.d.ts lists them.
    if (typeof value === "object" && value !== tf.ops) yield* runningNames(value, `${prefix}${name}.`);
    if (typeof value !== "function") continue;
    const builtIn = [undefined, null, Object.prototype, Error.prototype];
    for (let at = value.prototype; !builtIn.includes(at); at = Object.getPrototypeOf(at)) {
      for (const key of Object.getOwnPropertyNames(at)) {
        if (key !== "constructor") yield `value ${prefix}${name}#${key}`;
      }
    }
  }
}

async function commandNames(): Promise<string[]> {
  const folder = new URL("src/cli/commands/", ROOT);
  const help = outputOf(process.execPath, "src/cli/main.ts", "--help");
  const listed = readdirSync(folder)
    .map((file) => file.replace(/\.ts$/, ""))
    .filter((name) => help.includes(`\n  ${name} `));
  const lines = listed.map(async (name) => {
    const { command }: { command: Command } = await import(new URL(`${name}.ts`, folder).href);
    const flags = Object.entries(command.options).flatMap(([flag, { short }]) =>
      short ? [`--${flag}`, `-${short}`] : [`--${flag}`],
    );
    return [`tfi ${name}`, ...flags.map((flag) => `tfi ${name} ${flag}`)];
  });
  return (await Promise.all(lines)).flat();
}

function outputOf(program: string, ...args: string[]): string {
  return execFileSync(program, args, { cwd: ROOT, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

export async function publicApi(): Promise<string[]> {
  const deno = fileURLToPath(new URL("node_modules/.bin/deno", ROOT));
  const { nodes } = JSON.parse(outputOf(deno, "doc", "--json", "mod.ts"));
  const { symbols } = Object.values<{ symbols: Documented[] }>(nodes)[0]!;
  const isPlumbing = isProtected();
  const running = [...runningNames(tf)].filter((line) => !isPlumbing(line));
  return [...new Set([...declaredNames(symbols), ...running, ...(await commandNames())])].sort();
}

if (import.meta.main) writeFileSync(OUTPUT, `${(await publicApi()).join("\n")}\n`);
