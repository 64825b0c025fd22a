import { describe, expect, test } from "bun:test";
import { pathToFileURL } from "node:url";
import { ROOT, runScript } from "../../support/process.ts";
import { reportOf } from "../../support/report.ts";

test("memory counts tensors and bytes, and no temporary of a call that works or fails", () => {
  const seen = reportOf(`
    const x = tf.tensor([1, 2, 3]);
    const one = tf.memory();
    tf.tidy(() => void [x.add([1, 2, 3]).sum(), tf.ops.StringJoin(["a", "b"]), tf.copyToDevice(x, "CPU:0")]);
    failure(() => tf.ops.AddV2([1, 2], [1, 2, 3]));
    failure(() => tf.ops.AddV2([1, 2], "a"));
    const after = tf.memory();
    x.dispose();
    report([one, after, tf.memory()]);`);
  expect(seen).toEqual([
    { tensors: 1, bytes: 12 },
    { tensors: 1, bytes: 12 },
    { tensors: 0, bytes: 0 },
  ]);
});

/** The most RSS, in MB, of a loop whose body runs `count` times. */
const peakOf = (setup, count, body) =>
  reportOf(`import process from "node:process";
  ${setup}
  let peak = 0;
  for (let i = 0; i < ${count}; i++) { ${body}; if (i % 4 === 0) peak = Math.max(peak, process.memoryUsage.rss()); }
  report(peak / 1e6);`);

describe("2,000 tensors of 4 MB that are never disposed stay under 1 GB", () => {
  const setup = "const data = new Float32Array(1e6).fill(1), x = tf.tensor(data);";
  const pause = "await new Promise((resolve) => setImmediate(resolve))";
  const loops = {
    "from data": [setup, "tf.tensor(data)"],
    "from data, yielding": [setup, `tf.tensor(data); ${pause}`],
    "from ops": [setup, "x.add(1)"],
    "from ops, yielding": [setup, `x.add(1); ${pause}`],
    "from queued ops": [`${setup} tf.setAsyncExecution(true);`, "x.add(1)"],
    "as strings from ops": ['const x = tf.tensor("x".repeat(2e6));', "tf.ops.Add(x, x)"],
  };
  for (const [name, [before, body]] of Object.entries(loops)) {
    test(name, () => expect(peakOf(before, 2000, body)).toBeLessThan(1000));
  }
});

test("queued ops do not pile up large results that were disposed", () => {
  const setup = "tf.setAsyncExecution(true); for (let i = 0; i < 99; i++) tf.ops.AddV2(1, 2).dispose();";
  expect(peakOf(setup, 40, "tf.ops.Fill([2e7], 0.5).dispose()")).toBeLessThan(1000);
});

test("tensors in use survive the sweeps that free the others", () => {
  const seen = reportOf(`
    const held = [];
    for (let i = 0; i < 200; i++) { const x = tf.ops.Fill([1e6], i); if (i % 20 === 0) held.push(x); }
    report([held.map((x) => x.max().item()), tf.memory().tensors]);`);
  expect(seen[0]).toEqual([0, 20, 40, 60, 80, 100, 120, 140, 160, 180]);
  expect(seen[1]).toBeLessThan(100);
});

test("10,000 strings of 100 kB, and as many failing calls on them, leak nothing", () => {
  const body = "using x = tf.tensor([text, text]); failure(() => tf.ops.Reshape(x, [3]))";
  expect(peakOf('const text = "x".repeat(5e4);', 10_000, body)).toBeLessThan(600);
});

test("one warning names tidy and using if the engine collects nothing", () => {
  const { status, stderr } =
    runScript(`import { native } from "${pathToFileURL(`${ROOT}ffi/runtime/native.ts`)}";
    native.collect = native.releaseWeakTargets = () => {};
    for (let i = 0; i < 160; i++) tf.ops.Fill([1e6], 0.5);`);
  expect(status).toBe(0);
  expect(stderr).toMatch(/^tensorflow-ffi: .*tidy.*using.*\n$/);
});

test("holding much on purpose brings no warning", () => {
  expect(reportOf("report(Array.from({ length: 110 }, () => tf.ops.Fill([1e6], 0.5)).length);")).toBe(110);
});
