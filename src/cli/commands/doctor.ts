/** `tfi doctor`: what a bug report needs, and proof that the library works. */
import process from "node:process";
import { libraryPath } from "../../../ffi/library.ts";
import { native } from "../../../ffi/runtime/native.ts";
import { devices, ops, version } from "../../../mod.ts";
import manifest from "../../../package.json" with { type: "json" };
import { table } from "../../base/table.ts";
import { buildInfo } from "../../context/build_info.ts";
import { expectAtMost } from "../arguments.ts";
import type { Command } from "../command.ts";
import { stringifyJson } from "../json.ts";
import { print } from "../terminal.ts";

const options = { json: { type: "boolean" } } as const;

export const command: Command<typeof options> = {
  usage: `Usage: tfi doctor [--json]

Shows the runtime, the library's path and version, facts about its build, and
its devices, and runs one op. Exits with 1 if the library is missing or broken.

Options:
  --json  Print the same as JSON`,
  options,
  run({ values, positionals }) {
    expectAtMost(0, positionals);
    const facts: Record<string, unknown> = {
      tfi: manifest.version,
      runtime: native.runtime,
      platform: `${process.platform} ${process.arch}`,
    };
    // Whatever was learnt before a failure is still worth showing.
    try {
      facts.library = libraryPath();
      facts.version = version();
      facts.build = buildInfo();
      facts.devices = devices();
      using sum = ops.AddV2(1, 2);
      facts.check = `1 + 2 = ${sum.item()}`;
    } finally {
      print(values.json ? stringifyJson(facts) : table(Object.entries(facts).flatMap(rowsOf)));
    }
  },
};

function rowsOf([name, fact]: [string, unknown]): string[][] {
  const lines =
    name === "devices"
      ? (fact as ReturnType<typeof devices>).map((device) => `${device.type} ${device.name}`)
      : typeof fact === "object" && fact
        ? Object.entries(fact).map(([key, value]) => `${key}: ${value}`)
        : [`${fact}`];
  return lines.map((line, i) => [i === 0 ? name : "", line]);
}
