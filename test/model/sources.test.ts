// Models from bytes, and over HTTP from servers of the test's own.
import { describe, expect, test } from "bun:test";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import * as tf from "../../mod.ts";
import { runScript, scratch } from "../support/process.ts";
import { expectError, mapValues } from "../support/shared.ts";
import { scaling } from "./models.ts";
import { doubling } from "./tfjs_models.ts";

const FROZEN = new TextEncoder().encode(scaling(4).nodes.join("\n"));

/** The files of a SavedModel with a variable and an asset. */
function savedFiles() {
  using dir = scratch();
  writeFileSync(dir.file("note.txt"), "hello");
  using w = new tf.Variable(3, { name: "w" });
  using note = tf.asset(dir.file("note.txt"));
  const fn = () => ({ w: w.read(), note: tf.ops.ReadFile(note) });
  tf.saveModel(dir.file("model"), { signatures: { serving_default: { fn } } });
  const paths = readdirSync(dir.file("model"), { recursive: true }).map((name) => [
    name,
    dir.file("model", name),
  ]);
  return Object.fromEntries(
    paths.flatMap(([name, path]) => (statSync(path).isFile() ? [[name, readFileSync(path)]] : [])),
  );
}

const answers = (model, inputs) => mapValues(model.run(inputs), (y) => y.toArray());
const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, bytes]) => [`${folder}/${name}`, bytes]));

describe("from bytes", () => {
  test("one file", () => {
    for (const source of [FROZEN, FROZEN.slice().buffer, { "a.pb": FROZEN }]) {
      using model = tf.loadModel(source);
      expect(answers(model, { in: 2 })).toEqual({ out: 8 });
    }
  });

  test("a SavedModel by name", () => {
    const files = savedFiles();
    for (const source of [files, new Map(Object.entries(under("unpacked/1", files)))]) {
      using model = tf.loadModel(source);
      expect(answers(model)).toEqual({ w: 3, note: "hello" });
      model.variables[0].assign(4);
      expect(answers(model)).toEqual({ w: 4, note: "hello" });
    }
    delete files["variables/variables.index"];
    expectError(() => tf.loadModel(files), "NOT_FOUND", /variables\.index is missing/);
  });

  test("leaves no temporary files", () => {
    using dir = scratch();
    mkdirSync(dir.file("tmp"));
    const source = `import { readdirSync } from "node:fs";
      const files = new Map(${JSON.stringify(Object.entries(mapValues(savedFiles(), (bytes) => [...bytes])))}
        .map(([name, bytes]) => [name, Uint8Array.from(bytes)]));
      const count = () => readdirSync("tmp").filter((name) => name.startsWith("tfi-model")).length;
      const [first] = [tf.loadModel(files), (globalThis.kept = tf.loadModel(files))];
      console.log(count(), first.dispose() ?? count());`;
    expect(runScript(source, { cwd: dir.path, env: { TMPDIR: dir.file("tmp") } }).stdout).toBe("2 1\n");
    expect(readdirSync(join(dir.path, "tmp")).filter((name) => name.startsWith("tfi-model"))).toEqual([]);
  });

  test("refuses what is not files", () => {
    expectError(() => tf.loadModel({ "../a": FROZEN }), "INVALID_ARGUMENT", /outside/);
    expectError(
      () => tf.loadModel({ "model.json": '{"a": 1}' }),
      "INVALID_ARGUMENT",
      /must be bytes or a path/,
    );
    expectError(() => tf.loadModel(new TextEncoder().encode("\x1c\0\0\0TFL3")), "INVALID_ARGUMENT", /LiteRT/);
    expectError(() => tf.loadModel(doubling()["model.json"]), "NOT_FOUND", /a\.bin, which is missing/);
  });
});

/** Serves bytes, or what a function writes, by path. */
async function serve(routes) {
  const requests = [];
  const server = createServer(({ url, headers }, response) => {
    requests.push([url, headers["x-key"]]);
    const route = routes[url.slice(1).split("?")[0]];
    if (typeof route === "function") return route(response);
    response.writeHead(route ? 200 : 404).end(route);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => [server.closeAllConnections(), server.close()];
  return { url: `http://127.0.0.1:${server.address().port}`, requests, [Symbol.dispose]: close };
}

async function expectRejection(promise, code, pattern) {
  const error = await promise.catch((error) => error);
  expect([error.code, error.message]).toEqual([code, expect.stringMatching(pattern)]);
}

describe("fetchModel", () => {
  test("takes each format, by its file or its folder", async () => {
    using server = await serve({
      ...under("web", doubling()),
      ...under("saved", savedFiles()),
      "graph.pb": FROZEN,
    });
    for (const [path, inputs, outputs] of [
      ["web/model.json", { x: [1, 1] }, { y: [2, 3] }],
      ["web/", { x: [1, 1] }, { y: [2, 3] }],
      ["saved/saved_model.pb", {}, { w: 3, note: "hello" }],
      ["saved/", {}, { w: 3, note: "hello" }],
      ["graph.pb", { in: 1 }, { out: 4 }],
    ]) {
      using model = await tf.fetchModel(`${server.url}/${path}`);
      expect(answers(model, inputs)).toEqual(outputs);
    }
  });

  test("sends the query and the headers to its own origin only", async () => {
    const files = doubling();
    using store = await serve(files);
    const moved = (response) => response.writeHead(302, { location: `${store.url}/b.bin` }).end();
    using hub = await serve({ ...files, "b.bin": moved });
    using _ = await tf.fetchModel(`${hub.url}/model.json?v=1`, { headers: { "x-key": "k" } });
    expect(hub.requests.sort()).toEqual(
      ["a.bin", "b.bin", "model.json"].map((name) => [`/${name}?v=1`, "k"]),
    );
    expect(store.requests).toEqual([["/b.bin", undefined]]);
  });

  test("lets no manifest lead to another origin or folder", async () => {
    using other = await serve(doubling());
    for (const path of [
      `${other.url}/a.bin`,
      `${other.url.slice(5)}/a.bin`,
      "../a.bin",
      "/a.bin",
      "%2e%2e/a.bin",
    ]) {
      using server = await serve(under("web", doubling({ paths: [path] })));
      await expect(tf.fetchModel(`${server.url}/web/`)).rejects.toThrow(/outside the model's folder|404/);
      expect(server.requests.filter(([url]) => !url.startsWith("/web/"))).toEqual([]);
    }
    expect(other.requests).toEqual([]);
  });

  test("says what went wrong", async () => {
    using server = await serve({
      "model.json": doubling()["model.json"],
      "a.bin": "abc",
      page: "<!DOCTYPE html><html>",
      locked: (response) => response.writeHead(403).end(),
      circle: (response) => response.writeHead(302, { location: "/circle" }).end(),
      endless: (response) => response.write("x".repeat(5000)),
    });
    const get = (path, options) => tf.fetchModel(`${server.url}/${path}`, options);
    await expectRejection(get("model.json?token=t"), "NOT_FOUND", /b\.bin: the server answered 404/);
    await expectRejection(get("page"), "INVALID_ARGUMENT", /a web page/);
    await expectRejection(get("locked"), "PERMISSION_DENIED", /403/);
    await expectRejection(get("circle"), "UNAVAILABLE", /redirects more than/);
    await expectRejection(get("none/"), "NOT_FOUND", /no model\.json or saved_model\.pb/);
    await expectRejection(get("endless", { maxBytes: 1000 }), "RESOURCE_EXHAUSTED", /maxBytes/);
    await expectRejection(get("page", { maxByte: 1 }), "INVALID_ARGUMENT", /Did you mean "maxBytes"/);
    await expectRejection(tf.fetchModel("models/a"), "INVALID_ARGUMENT", /tf\.loadModel/);
    const stopped = await get("endless", { signal: AbortSignal.timeout(50) }).catch((error) => error);
    expect(stopped.name).toBe("TimeoutError");
  });
});
