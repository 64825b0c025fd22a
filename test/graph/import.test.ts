import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import * as tf from "../../mod.ts";
import { scratch } from "../support/process.ts";
import { expectError } from "../support/shared.ts";

const input = (name, shape = [2], dtype = "float32") => tf.ops.Placeholder({ dtype, shape, name });

function run(graph, fetch, feeds = {}) {
  using session = new tf.Session(graph);
  return session.run(fetch, feeds).toArray();
}

const utf8 = (text) => new TextEncoder().encode(text);

function doubler() {
  using graph = new tf.Graph();
  graph.build(() => tf.ops.Mul(input("x"), 2, { name: "y" }));
  return { bytes: graph.toBytes(), text: graph.toText(), versions: graph.versions };
}

test("binary and text are told apart by content", () => {
  using folder = scratch();
  const { bytes, text, versions } = doubler();
  writeFileSync(folder.file("ä b.pbtxt"), bytes);
  writeFileSync(folder.file("b.pb"), `\n# A comment.\n${text}`);
  for (const source of [bytes, utf8(text), pathToFileURL(folder.file("ä b.pbtxt")), folder.file("b.pb")]) {
    using graph = tf.Graph.from(source);
    expect(run(graph, "y", { x: [1, 2] })).toEqual([2, 4]);
    expect(graph.versions).toEqual(versions);
  }
});

test("an empty graph survives the round trip", () => {
  using graph = new tf.Graph();
  using copy = tf.Graph.from(graph.toBytes());
  expect(copy.operations()).toEqual([]);
});

test("a bad file is named", () => {
  using folder = scratch();
  const path = folder.file("bad.pb");
  expectError(() => tf.Graph.from(path), "NOT_FOUND", /bad\.pb/);
  for (const content of ["", doubler().bytes.subarray(0, 30), "node { name: ", "<html>"]) {
    writeFileSync(path, content);
    expectError(() => tf.Graph.from(path), "DATA_LOSS", /bad\.pb/);
  }
  writeFileSync(path, 'node { name: "a" op: "Unheard" }');
  expectError(() => tf.Graph.from(path), "NOT_FOUND", /bad\.pb.*Unheard.*tf\.loadOpLibrary/);
});

test("an import is joined to the graph", () => {
  using graph = new tf.Graph();
  const c = graph.build(() => tf.constant([3, 4], { name: "c" }));
  const { outputs, operations, unusedMappings } = graph.import(doubler().bytes, {
    prefix: "in",
    inputMap: { x: c, "typo:0": c },
    controlDependencies: [c],
    outputs: ["y"],
    operations: ["x"],
    defaultDevice: "CPU:0",
  });
  expect(outputs[0].name).toBe("in/y:0");
  expect(run(graph, outputs[0])).toEqual([6, 8]);
  expect(operations[0].controlInputs[0].name).toBe("c");
  expect(operations[0].device).toBe("/device:CPU:0");
  expect(unusedMappings).toEqual(["typo:0"]);
});

test("names that are taken are an error, unless they may be numbered", () => {
  const { bytes } = doubler();
  using graph = tf.Graph.from(bytes);
  expectError(() => graph.import(bytes), "INVALID_ARGUMENT", /already exists/);
  expect(graph.import(bytes, { uniqueNames: true, outputs: ["y"] }).outputs[0].name).toBe("y_1:0");
});

test("a failed import leaves neither nodes nor functions", () => {
  const { bytes, text } = doubler();
  using graph = tf.Graph.from(bytes);
  using before = tf.Graph.from(bytes);
  const library = 'library { function { signature { name: "f" } } }';
  const broken = utf8(
    `${text.replace("library {\n}", "").replace("library {}", "")} node { name: "z" op: "Unheard" input: "y" } ${library}`,
  );
  expectError(() => graph.import(broken, { prefix: "p" }), "NOT_FOUND", /Unheard/);
  expectError(() => graph.import(bytes, { prefix: "p", outputs: ["yy"] }), "NOT_FOUND", /yy/);
  expectError(() => graph.import(bytes, { prefix: "p", outputs: ["y:4"] }), "INVALID_ARGUMENT");
  expect(graph.difference(before)).toBeUndefined();
  expect(
    run(graph, graph.import(bytes, { prefix: "p", outputs: ["y"] }).outputs[0], { "p/x": [1, 2] }),
  ).toEqual([2, 4]);
});
