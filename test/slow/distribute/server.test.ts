import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { hasNamespace, runIsolated } from "../../support/namespace.ts";
import { commandFor, MOD_URL, ROOT } from "../../support/process.ts";

const PRELUDE = `
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
const options = { cluster: { worker: ["127.0.0.1:2222"] }, allowUnauthenticatedNetworkAccess: true };
const failure = async (f) => { try { await f(); } catch (e) { return e.code + ": " + e.message; } };
const listening = () => ["tcp", "tcp6"].some((file) => {
  try { return / 0A /.test(readFileSync("/proc/net/" + file, "utf8")); } catch { return false; }
});
const closed = async () => {
  for (let i = 0; i < 200 && listening(); i++) await new Promise((wake) => setTimeout(wake, 25));
  return !listening();
};
const sumAt = (target) => {
  using graph = new tf.Graph();
  graph.build(() => tf.ops.AddV2(1, 2, { name: "y" }));
  using session = new tf.Session(graph, { target });
  return session.run("y:0").item();
};
const [runtime, ...tfi] = ${JSON.stringify(commandFor(join(ROOT, "src/cli/main.ts"), ["server"]))};
const report = (...values) => console.log(JSON.stringify(values));
`;

function observe(source, options = {}) {
  const { status, stdout, stderr } = runIsolated(PRELUDE + source, options);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return JSON.parse(stdout);
}

const SLOW = 60_000;

describe.skipIf(!hasNamespace)("servers", () => {
  test(
    "nothing opens a port without the opt-in, and the error says why",
    () => {
      const [isOpen, ...errors] = observe(`
      const { cluster } = options;
      const errors = [
        await failure(() => tf.Server.start({ cluster })),
        await failure(() => new tf.Server({ cluster, allowUnauthenticatedNetworkAccess: "no" })),
        await failure(() => tf.connectToCluster({ cluster })),
        spawnSync(runtime, [...tfi, "--cluster", "worker=127.0.0.1:2222"], { encoding: "utf8" }).stderr,
      ];
      report(listening(), ...errors);`);
      expect(isOpen).toBe(false);
      for (const error of errors)
        expect(error).toMatch(/every interface, has no authentication and runs whatever/);
      expect(errors[3]).toContain("--allow-unauthenticated-network-access");
    },
    SLOW,
  );

  test(
    "a server runs sessions until it is disposed, and its port can then be used again",
    () => {
      const [target, sum, taken, isOpen, crash, cancelled] = observe(`
      const server = await tf.Server.start(options);
      const seen = [server.target, sumAt(server.target), await failure(() => tf.Server.start(options))];
      await server[Symbol.asyncDispose]();
      seen.push(listening());
      const again = await tf.Server.start(options);
      process.kill(again.pid, "SIGKILL");
      seen.push(await failure(() => again.join()));
      const early = new tf.Server(options);
      early.dispose();
      report(...seen, await failure(() => early.ready));`);
      expect([target, sum, isOpen]).toEqual(["grpc://127.0.0.1:2222", 3, false]);
      expect(taken).toMatch(/^UNAVAILABLE.*port 2222 is in use/);
      expect(crash).toMatch(/^ABORTED.*SIGKILL/);
      expect(cancelled).toMatch(/^CANCELLED/);
    },
    SLOW,
  );

  test(
    "a server ends with its parent, whether that finishes or is killed",
    () => {
      const parent = `import * as tf from ${JSON.stringify(MOD_URL)};
      const server = await tf.Server.start({ allowUnauthenticatedNetworkAccess: true });
      console.log("ready");
      if (process.argv[2]) await server.join();`;
      const TF_CONFIG = '{"cluster": {"ps": ["127.0.0.1:2222"]}, "task": {"type": "ps", "index": 0}}';
      const seen = observe(
        `
      const file = import.meta.dirname + "/parent.ts";
      writeFileSync(file, ${JSON.stringify(parent)});
      const command = [...tfi.slice(0, -2), file];
      const seen = [spawnSync(runtime, command, { timeout: 20000 }).status, await closed()];
      const child = spawn(runtime, [...command, "stay"]);
      await once(child.stdout, "data");
      seen.push(sumAt("grpc://127.0.0.1:2222"), listening());
      child.kill("SIGKILL");
      report(...seen, await closed());`,
        { env: { TF_CONFIG } },
      );
      expect(seen).toEqual([0, true, 3, true, true]);
    },
    SLOW,
  );

  test(
    "tfi server serves until a signal, and then exits with 0",
    () => {
      const seen = observe(`
      const flags = ["--cluster", "worker=127.0.0.1:2222", "--allow-unauthenticated-network-access"];
      const child = spawn(runtime, [...tfi, ...flags]);
      const [line] = await once(child.stdout, "data");
      const sum = sumAt("grpc://127.0.0.1:2222");
      process.kill(child.pid, "SIGTERM"); // After child.kill, Deno reports the signal and not the status.
      report(String(line), sum, (await once(child, "exit"))[0]);`);
      expect(seen).toEqual([
        expect.stringContaining("/job:worker/replica:0/task:0 at grpc://127.0.0.1:2222"),
        3,
        0,
      ]);
    },
    SLOW,
  );

  test(
    "variables outlive a remote session, until their container is reset",
    () => {
      const [kept, spared, cleared] = observe(`
      using server = await tf.Server.start(options);
      using graph = new tf.Graph();
      graph.build(() => {
        const handle = tf.ops.VarHandleOp({ dtype: "float32", shape: [], container: "mine", shared_name: "v" });
        tf.ops.AssignVariableOp(handle, tf.tensor(7), { name: "init" });
        tf.ops.ReadVariableOp(handle, { dtype: "float32", name: "read" });
      });
      const run = (...args) => {
        using session = new tf.Session(graph, { target: server.target });
        return session.run(...args);
      };
      run([], {}, { targets: ["init"] });
      const kept = run("read:0").item();
      tf.Session.reset(server.target, { containers: ["other"] });
      const spared = run("read:0").item();
      tf.Session.reset(server.target, { containers: ["a_long_other_name", "mine"] });
      report(kept, spared, await failure(() => run("read:0")));`);
      expect([kept, spared]).toEqual([7, 7]);
      expect(cleared).toMatch(/^(FAILED_PRECONDITION|NOT_FOUND)/);
    },
    SLOW,
  );

  test(
    "a target that is missing, or that dies, is an error and not a hang",
    () => {
      const [missing, reset, died] = observe(`
      using graph = new tf.Graph();
      graph.build(() => tf.ops.AddV2(1, 2, { name: "y" }));
      const target = "grpc://127.0.0.1:2222";
      const seen = [
        await failure(() => new tf.Session(graph, { target, connectTimeout: 200 })),
        await failure(() => tf.Session.reset(target, { connectTimeout: 200 })),
      ];
      const server = await tf.Server.start(options);
      using session = new tf.Session(graph, { target, config: { operation_timeout_in_ms: 1000 } });
      await session.runAsync("y:0");
      await server[Symbol.asyncDispose]();
      report(...seen, await failure(() => session.run("y:0")));`);
      for (const error of [missing, reset]) expect(error).toMatch(/^UNAVAILABLE.*:2222.*within 200 ms/);
      expect(died).toMatch(/^(DEADLINE_EXCEEDED|UNAVAILABLE)/);
    },
    SLOW,
  );
});
