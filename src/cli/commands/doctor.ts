/** `tfi doctor`: what a bug report needs, and proof that the library works. */
import process from "node:process";
import { cannot } from "../../../ffi/error.ts";
import { faultOfLibrary, logOfTrial } from "../../../ffi/install/trial.ts";
import { libraryPath } from "../../../ffi/library.ts";
import { installAdvice } from "../../../ffi/locate.ts";
import { native } from "../../../ffi/runtime/native.ts";
import { devices, ops, version } from "../../../mod.ts";
import manifest from "../../../package.json" with { type: "json" };
import { stringifyJson } from "../../base/json.ts";
import { table } from "../../base/table.ts";
import { buildInfo } from "../../context/build_info.ts";
import { expectAtMost } from "../arguments.ts";
import type { Command } from "../command.ts";
import { print } from "../terminal.ts";

const options = { json: { type: "boolean" } } as const;

export const command: Command<typeof options> = {
  usage: `Usage: tfi doctor [--json]

Shows the runtime, the library's path and version, facts about its build, and
its devices, and why no GPU is among them. Runs one op and loads a small model.
Exits with 1 if the library is missing or faulty.

Options:
  --json  Print the same as JSON`,
  options,
  async run({ values, positionals }) {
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
      if (!devices().some(({ type }) => type === "GPU")) facts.gpu = await whyNoGpu();
      using sum = ops.AddV2(1, 2);
      facts.check = `1 + 2 = ${sum.item()}`;
      const fault = await faultOfLibrary(libraryPath());
      facts.model = fault ? "does not load" : "loads";
      if (fault) {
        const reason = `this build is faulty, as it refuses a sound model (${fault}).\n${installAdvice()}`;
        throw cannot(`rely on ${libraryPath()}`, reason, { code: "FAILED_PRECONDITION" });
      }
    } finally {
      print(values.json ? stringifyJson(facts) : table(Object.entries(facts).flatMap(rowsOf)));
    }
  },
};

/** TensorFlow gives its reasons only in its log, which is quiet by default. */
async function whyNoGpu(): Promise<string> {
  if (!buildInfo().gpu)
    return "none, as this build has no GPU kernels. On Linux, `tfi install --gpu` gets one";
  const lines = (await logOfTrial(libraryPath())).split("\n");
  const reasons = lines.filter((line) => /cuda|gpu|nvidia/i.test(line) && !line.includes("Successfully"));
  return [
    "none was found. TensorFlow logs:",
    ...new Set(reasons.map((line) => line.replace(/^.*?\] /, ""))),
  ].join("\n");
}

function rowsOf([name, fact]: [string, unknown]): string[][] {
  const lines =
    name === "devices"
      ? (fact as ReturnType<typeof devices>).map((device) => `${device.type} ${device.name}`)
      : typeof fact === "object" && fact
        ? Object.entries(fact).map(([key, value]) => `${key}: ${value}`)
        : `${fact}`.split("\n");
  return lines.map((line, i) => [i === 0 ? name : "", line]);
}
