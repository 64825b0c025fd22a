import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";
import { MOD_URL, runScript } from "../support/process.ts";

/** y = x * x, and a queue: "take" waits until "put" has run. */
function open(tf, options = {}) {
  const { ops } = tf;
  const graph = new tf.Graph();
  graph.build(() => {
    const x = ops.Placeholder({ dtype: "float32", name: "x" });
    const types = { component_types: ["float32"] };
    const queue = ops.FIFOQueueV2(types);
    ops.Square(x, { name: "y" });
    ops.QueueEnqueueV2(queue, [x], { name: "put" });
    ops.AddV2(ops.QueueDequeueV2(queue, { ...types, name: "take" })[0], x, { name: "sum" });
  });
  const session = new tf.Session(graph, options);
  graph.dispose();
  return session;
}

const PUT = { targets: ["put"] };
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const failure = (promise) => promise.then(() => "no error").catch((error) => error);
const range = (length) => Array.from({ length }, (_, i) => i);

test("many runs at once each get their own result or error", async () => {
  using session = open(tf);
  const step = session.prepare(["y"], ["x"]);
  const bad = failure(session.runAsync(["y"]));
  const results = await Promise.all(
    range(300).map((x) => (x % 2 ? step.runAsync([x]) : session.runAsync(["y"], { x }))),
  );
  expect(results.map(([y]) => y.item())).toEqual(range(300).map((x) => x * x));
  expect((await bad).code).toBe("INVALID_ARGUMENT");
  expect((await failure(session.runAsync(["nope"]))).code).toBe("NOT_FOUND");
});

test("runs that wait leave the JS thread free, and do not starve the runs they wait for", async () => {
  using session = open(tf);
  const takes = range(8).map(() => session.runAsync("take"));
  await Promise.all(range(8).map((x) => session.runAsync([], { x }, PUT)));
  expect((await Promise.all(takes)).map((item) => item.item()).sort()).toEqual(range(8));
});

test("the session and an input may be disposed during a run", async () => {
  const before = settledMemory();
  const session = open(tf);
  const x = tf.tensor(3);
  const runs = [...range(40).map(() => session.runAsync("y", { x })), session.runAsync("sum", { x })];
  const put = session.runAsync([], { x }, PUT);
  x.dispose();
  session.dispose();
  await put;
  const results = await Promise.all(runs);
  expect(results.map((y) => y.item())).toEqual([...range(40).map(() => 9), 6]);
  tf.dispose(results);
  expect(tf.memory()).toEqual(before);
  expect((await failure(session.runAsync("y", { x: 1 }))).code).toBe("FAILED_PRECONDITION");
});

test("past maxPending a run is refused, until one ends", async () => {
  using session = open(tf, { maxPending: 2 });
  const runs = range(3).map((x) => session.runAsync("y", { x }));
  expect((await failure(runs.pop())).code).toBe("RESOURCE_EXHAUSTED");
  await Promise.all(runs);
  expect((await session.runAsync("y", { x: 3 })).item()).toBe(9);
});

test("a run that timed out has no later effect", async () => {
  using session = open(tf);
  await session.runAsync("y", { x: 0 });
  expect((await failure(session.runAsync("take", {}, { timeout: 20 }))).code).toBe("DEADLINE_EXCEEDED");
  await sleep(100);
  session.run([], { x: 7 }, PUT);
  expect((await session.runAsync("take", {}, { timeout: 30_000 })).item()).toBe(7);
});

test("an abort rejects with its reason: before, in the queue, or during the run", async () => {
  const before = settledMemory();
  using session = open(tf);
  const controller = new AbortController();
  const { signal } = controller;
  const runs = range(40).map(() => failure(session.runAsync("take", {}, { signal })));
  await sleep(30);
  controller.abort("enough");
  runs.push(failure(session.runAsync("y", { x: 1 }, { signal })));
  expect(await Promise.all(runs)).toEqual(range(41).map(() => "enough"));
  for (const x of range(40)) session.run([], { x }, PUT);
  await sleep(30);
  expect(tf.memory()).toEqual(before);
});

const script = (body) => runScript(`const session = (${open})(tf);\n${body}`, { timeout: 30_000 });

for (const [name, body, status, stdout] of [
  [
    "waits for a run, then ends",
    `session.runAsync("y", { x: 3 }).then((y) => console.log(y.item()));`,
    0,
    "9\n",
  ],
  ["exits with runs in flight", `session.runAsync("take"); setTimeout(() => process.exit(3), 150);`, 3, ""],
  ["throws with runs in flight", `session.runAsync("take"); setTimeout(() => { throw 1; }, 150);`, 1, ""],
  [
    "ends after it aborts a run that waits, and disposes the session",
    `await session.runAsync("take", {}, { signal: AbortSignal.timeout(150) }).catch((e) => console.log(e.name));
     session.dispose();`,
    0,
    "TimeoutError\n",
  ],
  [
    "uses runAsync in workers",
    `import { Worker } from "node:worker_threads";
     import { writeFileSync } from "node:fs";
     const file = new URL("./worker.ts", import.meta.url);
     writeFileSync(file, ${JSON.stringify(
       `import * as tf from "${MOD_URL}"; import { parentPort } from "node:worker_threads";
        parentPort.postMessage((await (${open})(tf).runAsync("y", { x: 3 })).item());`,
     )});
     for (let i = 0; i < 2; i++) new Worker(file).on("message", console.log);`,
    0,
    "9\n9\n",
  ],
]) {
  test(`a script ${name}`, () => {
    expect(script(body)).toMatchObject({ status, stdout });
  });
}
