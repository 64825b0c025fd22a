import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { table } from "../../src/base/table.ts";
import { startRecording } from "../../src/diagnostics/profile/profiler.ts";
import { observers } from "../../src/ops/observers.ts";

const opsOf = ({ nodes }) => nodes.map(({ op }) => op);

test("a profile and a collection of graphs work inside each other", () => {
  using f = tf.compile((x) => x.exp());
  const run = () => tf.tidy(() => f(tf.tensor(0)).item());
  const profile = tf.profile(() => tf.collectGraphs(run));
  const { result, graphs } = tf.collectGraphs(() => tf.profile(run));
  expect([profile.result.result, profile.result.graphs.length, opsOf(profile)]).toEqual([1, 1, ["Exp"]]);
  expect([result.result, graphs.length, opsOf(result)]).toEqual([1, 1, ["Exp"]]);
  expect(observers).toEqual([]);
});

test("a profile that begins inside a collection outlives it", () => {
  const { result: stop } = tf.collectGraphs(startRecording);
  tf.tidy(() => void tf.tensor(1).neg());
  expect(opsOf(stop())).toEqual(["Neg"]);
  expect(observers).toEqual([]);
});

test("a table aligns its figures, escapes its cells and counts the rows that it leaves out", () => {
  const rows = [
    ["7", "a\n"],
    ["100", "b"],
    ["1", "c"],
  ];
  const text = table(rows, { heading: ["N", "Name"], right: [0], most: 2, indent: 1 });
  expect(text.split("\n")).toEqual(["   N  Name", "   7  a\\u000a", " 100  b", " and 1 more"]);
});
