// A thread that ends while its runAsync is inside TensorFlow, which goes on to write the results.
import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import process from "node:process";
import { MOD_URL, runScript, scratch } from "../support/process.ts";

/** The crashes came in only some runs. */
const TRIES = Number(process.env.TFI_TRIES ?? 1);

const BODY = "(x) => { for (let i = 0; i < 6; i++) x = x.matMul(x).tanh(); return [x, x.sum(), x.max()]; }";
const STARTS = {
  "a compiled function": `const f = tf.compile(${BODY}); const run = () => f.runAsync(tf.ones([300, 300]));`,
  "a session": `const graph = new tf.Graph();
    const y = graph.build(() => (${BODY})(tf.placeholder("float32", { name: "x" })));
    const session = new tf.Session(graph);
    const run = () => session.runAsync(y, { x: tf.ones([300, 300]) });`,
};
const KEEP_BUSY = "await run(); for (let i = 0; i < 4; i++) (async () => { for (;;) await run(); })();";

function expectEnding(source, wanted) {
  for (let i = 0; i < TRIES; i++) {
    const { status, signal, stdout, stderr } = runScript(source);
    expect({ status, signal, stdout }).toEqual({ signal: null, ...wanted });
    expect(stderr).toMatch(wanted.status === 0 ? /^$/ : /mine/);
  }
}

for (const [name, start] of Object.entries(STARTS)) {
  test(`an uncaught throw while ${name} runs ends the process with 1`, () => {
    const fail = 'setTimeout(() => { throw new Error("mine"); }, 30);';
    expectEnding(`${start} ${KEEP_BUSY} ${fail}`, { status: 1, stdout: "" });
  });

  test(`the process outlives workers that are terminated while ${name} runs`, () => {
    using dir = scratch();
    writeFileSync(
      dir.file("worker.ts"),
      `import * as tf from ${JSON.stringify(MOD_URL)};
      import { parentPort } from "node:worker_threads";
      ${start} ${KEEP_BUSY} setTimeout(() => parentPort.postMessage(0), 30);`,
    );
    expectEnding(
      `import { once } from "node:events";
      import { Worker } from "node:worker_threads";
      for (let i = 0; i < 3; i++) {
        const worker = new Worker(${JSON.stringify(dir.file("worker.ts"))});
        await once(worker, "message");
        await worker.terminate();
      }
      console.log(tf.ops.AddV2(1, 2).item());`,
      { status: 0, stdout: "3\n" },
    );
  });
}

for (const [ending, status] of [
  ["worker.terminate()", 0],
  ['throw new Error("mine")', 1],
]) {
  test.skipIf(!globalThis.Worker)(`${ending} while a web worker runs ends the process with ${status}`, () => {
    using dir = scratch();
    writeFileSync(
      dir.file("worker.ts"),
      `import * as tf from ${JSON.stringify(MOD_URL)};
      ${STARTS["a compiled function"]} ${KEEP_BUSY} setTimeout(() => postMessage(0), 30);`,
    );
    expectEnding(
      `const worker = new Worker(new URL(${JSON.stringify(`file://${dir.file("worker.ts")}`)}), { type: "module" });
      worker.onmessage = () => { ${ending}; };`,
      { status, stdout: "" },
    );
  });
}
