import { describe, expect, test } from "bun:test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { join } from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { writeTinyModel } from "../../cli/tiny_model.ts";
import { commandFor, ROOT, scratch } from "../../support/process.ts";

/** Starts the example on a free loopback port. */
async function serve(...flags) {
  using dir = scratch();
  const args = [writeTinyModel(dir.path), "--port", "0", ...flags];
  const [command, ...rest] = commandFor(join(ROOT, "examples/serve.ts"), args);
  const child = spawn(command, rest, { stdio: ["ignore", "pipe", "ignore"] });
  const closed = once(child, "close");
  const [line] = await Promise.race([once(child.stdout, "data"), closed]);
  const url = /http:\/\/127\.0\.0\.1:\d+/.exec(`${line}`)[0];
  const send = async (path, body) => {
    const text = typeof body === "object" ? JSON.stringify(body) : body;
    const response = await fetch(url + path, { method: body === undefined ? "GET" : "POST", body: text });
    const batch = Number(response.headers.get("x-batch-size"));
    return { status: response.status, batch, json: await response.json() };
  };
  const stop = async () => {
    child.kill("SIGKILL");
    await closed;
  };
  return { url, child, closed, send, [Symbol.asyncDispose]: stop };
}

const range = (length) => Array.from({ length }, (_, i) => i);

describe("examples/serve.ts", () => {
  test("batches requests, and gives each its own rows or its own error", async () => {
    await using server = await serve();
    const divide = (a, b) => server.send("/run", { a, b });
    const good = await Promise.all(
      range(40).map((i) => divide(range(1 + (i % 3)).fill(2 * i), range(1 + (i % 3)).fill(2))),
    );
    expect(good.map(({ json }) => json.quotient)).toEqual(range(40).map((i) => range(1 + (i % 3)).fill(i)));
    expect(Math.max(...good.map(({ batch }) => batch))).toBeGreaterThan(1);

    const mixed = await Promise.all(range(20).map((i) => divide([i], [i === 7 ? 0 : 1])));
    expect(mixed.map(({ status }) => status)).toEqual(range(20).map((i) => (i === 7 ? 400 : 200)));
    expect(mixed[7].json.error).toMatch(/division by zero/);
    expect(mixed[8].json).toEqual({ quotient: [8] });

    const losses = await Promise.all(range(8).map((i) => server.send("/run/loss", { x: [i, i] })));
    expect(losses.map(({ json, batch }) => [json.loss, batch])).toEqual(range(8).map((i) => [i * i, 1]));
  }, 60_000);

  test("keeps values exact, and refuses bad requests clearly", async () => {
    await using server = await serve("--max-body", "1000");
    const json = async (...args) => (await server.send(...args)).json;
    expect(await json("/run", '{"a": [9007199254740993, "-9223372036854775807"], "b": [1, 1]}')).toEqual({
      quotient: ["9007199254740993", "-9223372036854775807"],
    });
    expect(await json("/run/invert", { x: [0, "NaN", "Infinity"] })).toEqual({
      inverse: ["Infinity", "NaN", 0],
    });
    const s = ["日本", { b64: "/wA=" }, "12", ""];
    expect(await json("/run/echo", { s })).toEqual({ s });
    expect((await json("/")).signatures.invert.inputs.x).toMatchObject({ dtype: "float32", shape: [null] });

    for (const [path, body, status, pattern] of [
      ["/run", "{", 400, /not JSON/],
      ["/run", [1], 400, /object of inputs/],
      ["/run", { a: [1] }, 400, /\bb\b/],
      ["/run", { a: [1], b: [1], c: [1] }, 400, /no input "c"/],
      ["/run", { a: [1.5], b: [1] }, 400, /Input "a".*1\.5/],
      ["/run", { a: [[1]], b: [[1]] }, 400, /shape/],
      ["/run/invert", { x: [null] }, 400, /Input "x"/],
      ["/run/constructor", {}, 404, /\/run\/invert/],
      ["/run", undefined, 405, /POST/],
      ["/run", " ".repeat(200_000), 413, /limit is 1000/],
    ]) {
      expect(await server.send(path, body)).toMatchObject({
        status,
        json: { error: expect.stringMatching(pattern) },
      });
    }
  }, 60_000);

  test("answers a request in progress before it shuts down", async () => {
    await using server = await serve();
    const slow = request(`${server.url}/run/invert`, { method: "POST" });
    slow.write('{"x": ');
    await sleep(300);
    // After `child.kill`, Deno reports the signal however the child ends.
    process.kill(server.child.pid, "SIGTERM");
    await sleep(100);
    slow.end("[4]}");
    const [response] = await once(slow, "response");
    expect(JSON.parse((await response.toArray()).join(""))).toEqual({ inverse: [0.25] });
    expect(await server.closed).toEqual([0, null]);
  }, 60_000);
});
