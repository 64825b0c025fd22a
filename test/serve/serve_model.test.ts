import { afterAll, describe, expect, test } from "bun:test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import * as tf from "../../mod.ts";
import { commandFor, ROOT, scratch } from "../support/process.ts";
import { writeModel } from "./models.ts";

const dir = scratch();
afterAll(() => dir[Symbol.dispose]());
const MODEL = writeModel(dir.file("sums"));

/** Calls the handler itself: nothing is sent anywhere. */
async function send(handler, path, body) {
  const text = typeof body === "object" ? JSON.stringify(body) : body;
  const response = await handler(
    new Request(`http://127.0.0.1${path}`, { method: body === undefined ? "GET" : "POST", body: text }),
  );
  return { status: response.status, text: (await response.text()).trim() };
}
const json = async (...args) => JSON.parse((await send(...args)).text);
const PREDICT = "/v1/models/sums:predict";

async function until(isTrue) {
  for (let i = 0; i < 2000 && !(await isTrue()); i++) await sleep(10);
  expect(await isTrue()).toBe(true);
}

describe("tf.serveModel", () => {
  test("gives status and metadata", async () => {
    using handler = tf.serveModel(MODEL);
    const status = {
      model_version_status: [
        { version: "1", state: "AVAILABLE", status: { error_code: "OK", error_message: "" } },
      ],
    };
    for (const path of ["sums", "default", "sums/versions/1"])
      expect(await json(handler, `/v1/models/${path}`)).toEqual(status);
    const { model_spec, metadata } = await json(handler, "/v1/models/sums/metadata");
    expect(model_spec).toEqual({ name: "sums", signature_name: "", version: "1" });
    const { divide, classify } = metadata.signature_def.signature_def;
    expect(divide.inputs.a).toMatchObject({
      dtype: "DT_INT64",
      tensor_shape: { dim: [{ size: "-1", name: "" }], unknown_rank: false },
    });
    expect([divide.method_name, classify.method_name]).toEqual([
      "tensorflow/serving/predict",
      "tensorflow/serving/classify",
    ]);
  });

  test("predicts by rows and by columns, with exact numbers and binary strings", async () => {
    using handler = tf.serveModel(MODEL);
    const answers = [
      [
        {
          instances: [
            [1, 2],
            [3, 4],
          ],
        },
        '{"predictions":[{"rows":2,"y":3},{"rows":2,"y":7}]}',
      ],
      [{ instances: [{ x: [0.1] }] }, '{"predictions":[{"rows":1,"y":0.1}]}'],
      [{ inputs: [[1, 2]] }, '{"outputs":{"rows":[1],"y":[3]}}'],
      [
        {
          signature_name: "divide",
          instances: [
            { a: 7, b: 2 },
            { b: 1, a: 1 },
          ],
        },
        '{"predictions":[3,1]}',
      ],
      [
        '{"signature_name":"divide","inputs":{"a":[9007199254740993],"b":[1]}}',
        '{"outputs":[9007199254740993]}',
      ],
      ['{"signature_name":"invert","instances":[0, NaN, -Infinity]}', '{"predictions":[Infinity,NaN,-0.0]}'],
      [
        { signature_name: "echo", instances: [{ b64: "aGk=" }] },
        '{"predictions":[{"s":"hi","s_bytes":{"b64":"aGk="}}]}',
      ],
      [{ signature_name: "total", inputs: { v: [1, 2] } }, '{"outputs":3}'],
    ];
    for (const [body, want] of answers) {
      const { status, text } = await send(handler, PREDICT, body);
      expect([status, [...text].sort().join("")]).toEqual([200, [...want].sort().join("")]);
      if (!/NaN/.test(want)) expect(JSON.parse(text)).toEqual(JSON.parse(want));
    }
  });

  test("classifies and regresses, with a context", async () => {
    using handler = tf.serveModel(MODEL);
    const body = (name) =>
      `{"signature_name":"${name}","context":{"n":10},"examples":[{"x":1.0},{"x":[2.5]}]}`;
    expect(await json(handler, "/v1/models/sums:regress", body("regress"))).toEqual({ results: [11, 12.5] });
    expect((await json(handler, "/v1/models/sums/versions/1:classify", body("classify"))).results[1]).toEqual(
      [
        ["yes", 12.5],
        ["no", -12.5],
      ],
    );
  });

  test("refuses what it cannot take, with the reason", async () => {
    using handler = tf.serveModel(MODEL, { maxBody: 200, name: "sums" });
    for (const [path, body, status, pattern] of [
      [PREDICT, "{", 400, /not JSON/],
      [PREDICT, {}, 400, /"instances" or "inputs"/],
      [PREDICT, { instances: [[1]], inputs: [[1]] }, 400, /not both/],
      [PREDICT, { instances: [] }, 400, /one or more/],
      [PREDICT, { instances: [[1], [1, 2]] }, 400, /row \[1\]/],
      [PREDICT, { instances: [{ x: [1] }, { z: [1] }] }, 400, /Instance 1/],
      [PREDICT, { signature_name: "nope", inputs: 1 }, 400, /no signature "nope"/],
      [PREDICT, { signature_name: "divide", inputs: [1] }, 400, /by name/],
      [PREDICT, { signature_name: "total", instances: [1] }, 400, /one row for each/],
      [PREDICT, " ".repeat(201), 413, /limit is 200/],
      [PREDICT, undefined, 405, /POST/],
      ["/v1/models/sums:regress", { examples: [{}] }, 400, /serialized Examples/],
      ["/v1/models/sums:regress", { signature_name: "regress", examples: [{ x: null }] }, 400, /feature "x"/],
      ["/v1/models/default:predict", {}, 404, /only "sums"/],
      ["/v1/models/sums/versions/2:predict", {}, 404, /version 2/],
      ["/v1/models/%ff", undefined, 400, /stray %/],
    ]) {
      const answer = await send(handler, path, body);
      expect([answer.status, JSON.parse(answer.text).error]).toEqual([
        status,
        expect.stringMatching(pattern),
      ]);
    }
  });

  test("batches, answers every request of an overload, and counts them", async () => {
    using model = tf.loadModel(MODEL);
    using handler = tf.serveModel(model, { maxQueue: 20 });
    const answers = await Promise.all(
      Array.from({ length: 50 }, (_, i) => send(handler, "/v1/models/any:predict", { instances: [[i]] })),
    );
    expect(answers.map(({ status }) => status)).toEqual([...Array(20).fill(200), ...Array(30).fill(503)]);
    const rows = answers.slice(0, 20).map(({ text }) => JSON.parse(text).predictions[0]);
    expect(rows.map(({ y }) => y)).toEqual([...Array(20).keys()]);
    expect(Math.max(...rows.map((row) => row.rows))).toBeGreaterThan(1);
    const { text } = await send(handler, "/monitoring/prometheus/metrics");
    expect(text).toContain('tfi_requests_total{api="predict",code="503"} 30\n');
    expect(text).toContain('tfi_request_duration_seconds_bucket{le="+Inf"} 50\n');
    expect((await send(handler, "/healthz")).status).toBe(200);
    handler.dispose();
    expect([(await send(handler, "/healthz")).status, model.disposed]).toEqual([503, false]);
  });

  test("runs a signature that changes state once for each request, and never to warm up", async () => {
    using handler = tf.serveModel(MODEL);
    const count = () => json(handler, "/run/count", { v: [0] });
    expect(await count()).toEqual({ calls: [1] });
    await Promise.all([count(), count(), count()]);
    expect(await count()).toEqual({ calls: [5] });
  });

  test("moves to a new version, past a broken one and back, and drops no request", async () => {
    const base = dir.file("versions");
    cpSync(MODEL, join(base, "9"), { recursive: true });
    using handler = tf.serveModel(base, { name: "sums", pollInterval: 10, warmUp: false });
    const seen = new Set();
    const y = async () => (await json(handler, PREDICT, { inputs: [[1]] })).outputs?.y[0];
    let isRunning = true;
    const client = (async () => {
      while (isRunning) seen.add(await y());
    })();
    mkdirSync(join(base, "11"));
    writeFileSync(join(base, "11/saved_model.pb"), "cut");
    writeModel(join(base, "10"), 2);
    await until(async () => (await y()) === 2);
    const { model_version_status } = await json(handler, "/v1/models/sums");
    expect(model_version_status.map(({ version, state }) => `${version} ${state}`)).toEqual([
      "10 AVAILABLE",
      "11 END",
    ]);
    rmSync(join(base, "10"), { recursive: true });
    await until(async () => (await y()) === 1);
    isRunning = false;
    await client;
    expect(seen.has(undefined)).toBe(false);
  });
});

test("tfi serve listens on the loopback address, and drains on SIGTERM", async () => {
  const [command, ...args] = commandFor(join(ROOT, "src/cli/main.ts"), ["serve", MODEL, "--port", "0"]);
  const child = spawn(command, args, { stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(child, "close");
  try {
    const [line] = await Promise.race([once(child.stdout, "data"), closed]);
    const url = /http:\/\/127\.0\.0\.1:\d+/.exec(`${line}`)[0];
    expect((await fetch(url + PREDICT, { method: "POST", body: " ".repeat(9e6) })).status).toBe(413);
    const slow = request(url + PREDICT, { method: "POST" });
    slow.write('{"inputs": ');
    await until(async () => (await (await fetch(`${url}/metrics`)).text()).includes("in_progress 1"));
    process.kill(child.pid, "SIGTERM");
    await sleep(100);
    slow.end("[[4]]}");
    const [response] = await once(slow, "response");
    expect(JSON.parse((await response.toArray()).join("")).outputs.y).toEqual([4]);
    expect(await closed).toEqual([0, null]);
  } finally {
    child.kill("SIGKILL");
  }
});
