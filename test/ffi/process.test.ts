import { describe, expect, test } from "bun:test";
import { realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { libraryPath } from "../../ffi/library.ts";
import { locateLibrary } from "../../ffi/locate.ts";
import * as tf from "../../mod.ts";
import { isDeno, isNode, MOD_URL, ROOT, runScript, scratch } from "../support/process.ts";
import { reportOf } from "../support/report.ts";
import { hasPython, runPython } from "../support/shared.ts";

const ENDINGS = [
  ["", 0],
  ["process.exit(3);", 3],
  ['throw new Error("mine");', 1],
];
const LIVE = 'const live = [tf.tensor(["x".repeat(99)]), tf.ops.AddV2(1, 2)];';
const QUEUED = `tf.setAsyncExecution(true);
  const x = tf.ops.Fill([500, 500], 0.5);
  for (let i = 0; i < 40; i++) tf.ops.MatMul(x, x);`;

for (const [state, source] of [
  ["live tensors", LIVE],
  ["work queued", QUEUED],
]) {
  for (const [ending, wanted] of ENDINGS) {
    test(`a script with ${state} exits with ${wanted}`, () => {
      const { status, signal } = runScript(`import process from "node:process"; ${source} ${ending}`);
      expect([status, signal]).toEqual([wanted, null]);
    });
  }
}

/** Source that defines `work(n)`, which runs `body` in a worker and gives its value when the worker has ended. */
function withWorker(dir, body) {
  writeFileSync(
    dir.file("worker.ts"),
    `import * as tf from ${JSON.stringify(MOD_URL)};
    import { parentPort, workerData as n } from "node:worker_threads";
    parentPort.postMessage((() => { ${body} })());`,
  );
  return `import { Worker } from "node:worker_threads";
    const work = (workerData) => new Promise((resolve, reject) => {
      const worker = new Worker(${JSON.stringify(dir.file("worker.ts"))}, { workerData }).on("error", reject);
      worker.on("message", (value) => worker.terminate().then(() => resolve(value)));
    });`;
}

test("workers run beside the main thread, before it and after it", () => {
  using dir = scratch();
  const body = "let x = tf.tensor(0); for (let i = 0; i < 500; i++) x = x.add(n); return x.item();";
  const seen = reportOf(`${withWorker(dir, body)}
    const first = await work(1);
    const x = tf.tensor(5);
    const both = await Promise.all([work(2), work(3)]);
    report([first, ...both, x.add(1).item()]);`);
  expect(seen).toEqual([500, 1000, 1500, 6]);
});

test("importing opens nothing, and a missing library says what to do", () => {
  const [imported, message] = reportOf("report([typeof tf.ops, failure(() => tf.tensor(1))]);", {
    env: { LIBTENSORFLOW_PATH: join(ROOT, "no-such-folder") },
  });
  expect(imported).toBe("object");
  expect(message).toMatch(/^NOT_FOUND.*no-such-folder.*tfi install/);
});

test("after a library fails to open, another can be chosen", () => {
  using dir = scratch();
  writeFileSync(dir.file("text.so"), "not a library");
  const [message, sum] = reportOf(`
    tf.configure({ library: ${JSON.stringify(dir.file("text.so"))} });
    const message = failure(() => tf.ops.AddV2(1, 2));
    tf.configure({ library: ${JSON.stringify(libraryPath())} });
    report([message, tf.ops.AddV2(1, 2).item()]);`);
  expect(message).toMatch(/^FAILED_PRECONDITION: Cannot open .*text\.so/);
  expect(sum).toBe(3);
});

test.skipIf(!isDeno)("Deno imports with no permission, and first use names the flags", () => {
  using dir = scratch();
  writeFileSync(
    dir.file("a.ts"),
    `import * as tf from ${JSON.stringify(MOD_URL)};
    for (const use of [() => tf.tensor(1), () => tf.ops.AddV2(1, 2), tf.devices, tf.version])
      try { console.log(String(use())); } catch (error) { console.log(error.code, error.message); }`,
  );
  // Not node:child_process, which grants a child Deno every permission.
  const run = (...flags) => {
    const args = [
      "run",
      "--quiet",
      "--no-prompt",
      ...flags,
      "--config",
      join(ROOT, "deno.json"),
      dir.file("a.ts"),
    ];
    return new TextDecoder().decode(
      new globalThis.Deno.Command(process.execPath, { args }).outputSync().stdout,
    );
  };
  expect(run().match(/^PERMISSION_DENIED .*without --allow-ffi --allow-env --allow-read/gm)).toHaveLength(4);
  expect(run("--allow-ffi", "--allow-env", "--allow-read")).toMatch(
    new RegExp(`^Tensor.*\nTensor.*\n.*\n${tf.version()}\n$`),
  );
});

describe.skipIf(!hasPython)("the library inside Python's package", () => {
  const folder = () =>
    runPython(
      "import importlib.util as u; print(u.find_spec('tensorflow').submodule_search_locations[0])",
    ).trim();

  test("opens quietly", () => {
    const env = { LIBTENSORFLOW_PATH: folder() };
    if (isNode) {
      // Node has loaded the system's C++ library. If that is too old, the error names the one to preload.
      const advice = runScript("tf.version();", { env }).stderr.match(/if (\S+) exists, set LD_PRELOAD/);
      if (advice) env.LD_PRELOAD = advice[1];
    }
    expect(reportOf("report(tf.ops.AddV2(1, 2).item());", { env })).toBe(3);
  });

  test.skipIf(process.platform !== "linux")(
    "is refused in a worker when the process has another open",
    () => {
      using dir = scratch();
      const body =
        "tf.configure({ library: n }); try { return tf.ops.AddV2(1, 2).item(); } catch (error) { return error.message; }";
      const seen = reportOf(
        `${withWorker(dir, body)} tf.tensor(1); report(await work(${JSON.stringify(folder())}));`,
      );
      expect(String(seen)).toMatch(
        realpathSync(libraryPath()) === realpathSync(locateLibrary(folder()))
          ? /^3$/
          : /another libtensorflow/,
      );
    },
  );
});
