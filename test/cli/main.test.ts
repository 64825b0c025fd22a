import { describe, expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import * as tf from "../../mod.ts";
import manifest from "../../package.json" with { type: "json" };
import { commandFor, ROOT, tfi } from "../support/process.ts";

const NO_LIBRARY = { env: { LIBTENSORFLOW_PATH: join(ROOT, "no-such-library") } };

/** Runs `tfi ARGS | reader`. The status is that of tfi. */
function piped(args, reader) {
  const command = commandFor(join(ROOT, "src/cli/main.ts"), args);
  return spawnSync("bash", ["-o", "pipefail", "-c", `"$@" | ${reader}`, "-", ...command], {
    encoding: "utf8",
  });
}

describe("tfi", () => {
  test("help and version need no library", () => {
    expect(tfi(["--version"], NO_LIBRARY)).toMatchObject({ status: 0, stdout: `${manifest.version}\n` });
    const help = tfi(["--help"], NO_LIBRARY).stdout;
    for (const name of ["install", "doctor", "ops", "op", "inspect", "run", "types"]) {
      expect(help).toContain(`\n  ${name} `);
      expect(tfi([name, "--help"], NO_LIBRARY)).toMatchObject({
        status: 0,
        stdout: expect.stringContaining(`Usage: tfi ${name}`),
      });
    }
  });

  test("wrong usage exits with 2 and says what is wrong", () => {
    for (const [args, message] of [
      [[], "Usage: tfi"],
      [["docter"], 'Did you mean "doctor"?'],
      [["op", "Neg", "1", "--jsn"], 'Did you mean "--json"?'],
      [["op", "Neg", "1", "--out", "--json"], "--out needs a value"],
      [["ops", "a", "b"], 'Unexpected argument "b"'],
    ]) {
      expect(tfi(args)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
    }
  });

  test("control characters never reach the terminal", () => {
    expect(tfi(["\x1b[2J"]).stderr).toContain("\\u001b[2J");
  });

  test("a slow reader gets all of a large output, and a closed pipe ends quietly", () => {
    const args = ["op", "Range", "0", "200000", "1", "--json"];
    expect(piped(args, "(sleep 1; tail -c 10)").stdout).toBe("199999]}}\n");
    expect(piped(args, "head -c 1")).toMatchObject({ status: 0, stdout: "{", stderr: "" });
  });
});

describe("tfi doctor", () => {
  test("shows the runtime, the library and its devices", () => {
    const { status, stdout, stderr } = tfi(["doctor"]);
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    for (const fact of [
      /runtime +(Bun|Deno|Node) \d/,
      /library .*libtensorflow/,
      /build /,
      /CPU:0/,
      /1 \+ 2 = 3/,
    ]) {
      expect(stdout).toMatch(fact);
    }
    expect(JSON.parse(tfi(["doctor", "--json"]).stdout).version).toBe(tf.version());
  });

  test("with no library, shows the runtime and fails with the reason", () => {
    const { status, stdout, stderr } = tfi(["doctor"], NO_LIBRARY);
    expect(status).toBe(1);
    expect(stdout).toContain("runtime");
    expect(stderr).toContain("no-such-library");
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});

describe("tfi ops", () => {
  test("searches by part of a name, or by wildcard", () => {
    expect(tfi(["ops", "mat_mul"]).stdout).toContain("\nBatchMatMulV2(x, y) -> output\n");
    expect(JSON.parse(tfi(["ops", "decode?ng", "--json"]).stdout)).toEqual(["DecodePng"]);
    expect(tfi(["ops", "MatMull"])).toMatchObject({ status: 1, stderr: expect.stringContaining('"MatMul"') });
  });

  test("describes an op's signature, attrs and kernels", () => {
    const { stdout } = tfi(["ops", "MatMul"]);
    expect(stdout).toMatch(/^MatMul\(a, b\) -> product\n/);
    expect(stdout).toMatch(/transpose_a +bool +default false/);
    expect(stdout).toMatch(/Kernels:[\s\S]*CPU +T: .*float32/);
  });
});
