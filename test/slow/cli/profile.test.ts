import { describe, expect, test } from "bun:test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import process from "node:process";
import * as tf from "../../../mod.ts";
import { commandFor, MOD_URL, runScript, scratch, tfi } from "../../support/process.ts";
import { hasShared, SHARED } from "../../support/shared.ts";

const fixture = (name) => join(SHARED, "fixtures/models", name);

function figures(args, options) {
  const { stdout, stderr } = tfi(["profile", ...args, "--json"], options);
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

describe("tfi profile MODEL", () => {
  test("gives a frozen graph's parameters, FLOPs, latencies and trace", () => {
    using dir = scratch();
    using graph = new tf.Graph();
    graph.build(() => {
      const x = tf.ops.Placeholder({ dtype: "float32", shape: [null, 3], name: "x" });
      tf.ops.MatMul(x, tf.tensor(Float32Array.of(1, 2, 3, 4, 5, 6), { shape: [3, 2] }), { name: "y" });
    });
    writeFileSync(dir.file("graph.pb"), graph.toBytes());
    const report = figures([dir.file("graph.pb"), "--batch", "7", "--trace", dir.file("trace.json")]);
    expect(report).toMatchObject({ flops: 2 * 7 * 3 * 2, parameters: { total: 6 }, runs: 50 });
    expect(report.inputs).toEqual([{ name: "x", dtype: "float32", shape: [7, 3], madeUp: true }]);
    expect(report.latencyMs.p50).toBeLessThanOrEqual(report.latencyMs.p99);
    expect(readFileSync(dir.file("trace.json"), "utf8")).toContain('"node":"y"');
    const { stdout } = tfi(["profile", dir.file("graph.pb"), "--input", "[[1,2,3]]"]);
    expect(stdout).toMatch(/x: float32 \[1, 3\]\nLatency .*p99.*\nParameters +6 .*\nFLOPs +12 per run/);
  });

  for (const name of ["transformer", "text_vocab", "example_input"]) {
    test.skipIf(!hasShared)(`makes up inputs that ${name} accepts`, () => {
      const { inputs, ops } = figures([fixture(name), "--runs", "1"]);
      expect(inputs.every(({ madeUp }) => madeUp)).toBe(true);
      expect(ops.length).toBeGreaterThan(0);
    });
  }

  test("refuses a wrong command line", () => {
    for (const args of [[], ["model", "--pid", "1"], ["model", "--runs", "0"]])
      expect(tfi(["profile", ...args]).status).toBe(2);
  });
});

describe.skipIf(process.platform === "win32")("tfi profile --pid", () => {
  test("records a process that allows it, through a private socket that ends with it", async () => {
    using dir = scratch();
    const env = { ...process.env, TMPDIR: dir.path };
    writeFileSync(
      dir.file("busy.ts"),
      `import process from "node:process";
       import * as tf from ${JSON.stringify(MOD_URL)};
       const x = tf.tensor([[1]]);
       const timer = setInterval(() => x.matMul(x).dispose(), 2);
       process.stdin.on("end", () => clearInterval(timer)).resume();
       console.log((await tf.allowProfiling()).path);`,
    );
    const [command, ...args] = commandFor(dir.file("busy.ts"));
    const child = spawn(command, args, { env });
    try {
      const path = String(await once(child.stdout, "data")).trim();
      expect(statSync(dirname(path)).mode & 0o777).toBe(0o700);
      expect(figures(["--pid", `${child.pid}`, "--seconds", "0.3"], { env }).ops[0].op).toBe("MatMul");
      expect(tfi(["profile", "--attach", path, "--seconds", "0.3"]).stdout).toContain("MatMul");
      child.stdin.end();
      expect((await once(child, "exit"))[0]).toBe(0);
      expect(existsSync(path)).toBe(false);
      expect(tfi(["profile", "--attach", path]).stderr).toContain("tf.allowProfiling()");
    } finally {
      child.kill();
    }
  });

  test("will not listen in a folder that others can enter", () => {
    using dir = scratch();
    const folder = dir.file(`tfi-${process.getuid()}`);
    mkdirSync(folder);
    chmodSync(folder, 0o777);
    const script = "await tf.allowProfiling().catch((error) => console.log(error.code));";
    expect(runScript(script, { env: { TMPDIR: dir.path } }).stdout.trim()).toBe("PERMISSION_DENIED");
  });
});
