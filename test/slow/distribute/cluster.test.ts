import { describe, expect, test } from "bun:test";
import { decode } from "../../../meta/protos/mod.ts";
import { readCluster, serverDefOf } from "../../../src/distribute/cluster/spec.ts";
import { hasNamespace, runIsolated } from "../../support/namespace.ts";

describe("a cluster's description", () => {
  const cluster = { ps: ["127.0.0.1:1"], worker: ["127.0.0.1:2", "[::1]:3"] };

  test("may leave out the only job and the only task", () => {
    expect(readCluster({ cluster: { ps: cluster.ps } })).toMatchObject({ job: "ps", task: 0 });
  });

  test("becomes a ServerDef", () => {
    const def = decode("ServerDef", serverDefOf(readCluster({ cluster, job: "worker", task: 1 })));
    expect(def).toMatchObject({ job_name: "worker", task_index: 1, protocol: "grpc" });
    expect({ ...def.cluster.job[1].tasks }).toEqual({ 0: "127.0.0.1:2", 1: "[::1]:3" });
  });

  test("is refused with its fault", () => {
    const faults = [
      [{ cluster: {} }, /a cluster looks like/],
      [{ cluster: { "a b": cluster.ps } }, /a job's name/],
      [{ cluster: { ps: [] } }, /one or more addresses/],
      [{ cluster: { ps: ["127.0.0.1"] } }, /host:port/],
      [{ cluster: { ps: ["127.0.0.1:65536"] } }, /1 to 65535/],
      [{ cluster: { ps: cluster.ps, worker: cluster.ps } }, /two tasks have the address/],
      [{ cluster }, /no job is named/],
      [{ cluster, job: "workr" }, /Did you mean "worker"/],
      [{ cluster, job: "worker" }, /task must be an integer from 0 to 1/],
      [{ cluster, job: "worker", task: 2 }, /from 0 to 1, not 2/],
    ];
    for (const [options, fault] of faults) expect(() => readCluster(options)).toThrow(fault);
  });
});

function observe(source) {
  const { status, stdout, stderr } = runIsolated(`
    const options = { cluster: { worker: ["127.0.0.1:2222", "127.0.0.1:2223"] }, allowUnauthenticatedNetworkAccess: true };
    const failure = async (f) => { try { await f(); } catch (e) { return e.code + ": " + e.message; } };
    const there = (f) => tf.withDevice("/job:worker/task:1", f);
    const seen = {};
    const x = tf.tensor([1, 2]);
    ${source}
    console.log(JSON.stringify(seen));`);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return JSON.parse(stdout);
}

const REMOTE = "/job:worker/replica:0/task:1/device:CPU:0";

describe.skipIf(!hasNamespace)("connectToCluster", () => {
  test("runs ops, Variables, gradients and compiled functions on another task", () => {
    const seen = observe(`
      await Promise.all([0, 1].map((task) => tf.Server.start({ ...options, task })));
      const early = new tf.Variable([5, 6]);
      const scale = tf.compile((x) => x.mul(early));
      x.add(scale(x));
      await tf.connectToCluster(options);
      const placed = (t) => [t.device, t.toArray()];
      seen.devices = tf.devices().length;
      seen.early = scale(x).toArray();
      seen.op = placed(there(() => x.add(x)));
      seen.local = x.add(x).device;
      const v = there(() => new tf.Variable([1, 2]));
      v.assignAdd([1, 1]);
      seen.variable = placed(v.read());
      const times = tf.compile((x) => x.mul(v));
      seen.compiled = placed(there(() => times(x)));
      seen.async = (await times.runAsync(x)).toArray();
      seen.gradient = there(() => tf.grad((x) => times(x).sum())(x)).toArray();
      seen.text = there(() => tf.ops.StringUpper("abc")).item();
      tf.setAsyncExecution(true);
      seen.queued = there(() => x.add(x)).toArray();
      tf.setAsyncExecution(false);
      seen.twice = await failure(() => tf.connectToCluster(options));`);
    expect(seen).toEqual({
      devices: 3,
      early: [5, 12],
      op: [REMOTE, [2, 4]],
      local: "/job:localhost/replica:0/task:0/device:CPU:0",
      variable: [REMOTE, [2, 3]],
      compiled: [REMOTE, [2, 6]],
      async: [2, 6],
      gradient: [2, 3],
      text: "ABC",
      queued: [2, 4],
      twice: expect.stringContaining("already joined"),
    });
  }, 60_000);

  test("reports each failure at the call that caused it, and goes on", () => {
    const seen = observe(`
      const early = new tf.Variable([5, 6]);
      const own = { ...options, task: 0 };
      seen.missing = await failure(() => tf.connectToCluster({ ...own, connectTimeout: 200 }));
      const server = await tf.Server.start({ ...options, task: 1 });
      await tf.connectToCluster(own);
      seen.stale = await failure(() => early.read());
      seen.kernel = await failure(() => there(() => tf.ops.FloorDiv(1n, 0n)));
      seen.noOutput = await failure(() => there(() => tf.ops.Assert(false, [x])));
      seen.after = there(() => x.add(x)).toArray();
      await server[Symbol.asyncDispose]();
      seen.dead = await failure(() => there(() => x.add(x)));
      seen.local = x.add(x).toArray();`);
    expect(seen).toEqual({
      missing: expect.stringMatching(/^UNAVAILABLE.*task:1.*within 200 ms/),
      stale: expect.stringContaining("made before connectToCluster"),
      kernel: expect.stringContaining("Cannot run FloorDiv: Integer division by zero"),
      noOutput: expect.stringContaining("Cannot run Assert"),
      after: [2, 4],
      dead: expect.stringMatching(/^(UNAVAILABLE|ABORTED)/),
      local: [2, 4],
    });
  }, 60_000);
});
