import { expect, test } from "bun:test";
import { Handle } from "../../ffi/handle.ts";
import { native } from "../../ffi/runtime/native.ts";
import { expectError } from "../support/shared.ts";

const own = (name, freed, options) =>
  Handle.own(native.NULL, { name, free: () => freed.push(name) }, options);

test("disposing twice frees once, and later use names the object", () => {
  const freed = [];
  const graph = own("Graph", freed);
  graph.dispose();
  graph[Symbol.dispose]();
  expect(freed).toEqual(["Graph"]);
  expectError(() => graph.pointer, "FAILED_PRECONDITION", /this Graph: it has been disposed/);
  expectError(() => graph.share(), "FAILED_PRECONDITION");
});

test("a shared object lives until its last handle goes", () => {
  const freed = [];
  const first = own("Graph", freed);
  const second = first.share();
  first.dispose();
  expect([freed, second.pointer]).toEqual([[], native.NULL]);
  second.dispose();
  expect(freed).toEqual(["Graph"]);
});

test("a child keeps its parent alive, and is freed first", () => {
  const freed = [];
  const parent = own("Graph", freed);
  const child = own("Session", freed, { parent });
  parent.dispose();
  expect(freed).toEqual([]);
  child.dispose();
  expect(freed).toEqual(["Session", "Graph"]);
});

test("the finalizer frees dropped handles, and neither held nor disposed ones", async () => {
  const freed = [];
  using held = own("held", freed);
  const disposed = [own("disposed", freed)];
  for (let i = 0; i < 100; i++) own("dropped", freed);
  await Promise.resolve();
  disposed.pop().dispose();
  for (let i = 0; i < 100 && freed.length < 90; i++) {
    await new Promise((resolve) => setTimeout(resolve, 5));
    native.collect();
  }
  expect(freed.length).toBeGreaterThanOrEqual(90);
  expect(freed.filter((name) => name !== "dropped")).toEqual(["disposed"]);
  expect(held.disposed).toBe(false);
});
