import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as tf from "../../mod.ts";
import { ROOT, runFile, scratch } from "../support/process.ts";

const edges = (dir, ...args) => runFile(join(ROOT, "examples/edges.ts"), args, { cwd: dir.path });
const decode = (path) => tf.ops.DecodePng(tf.tensor([readFileSync(path)], { dtype: "string", shape: [] }));

/** One row of what the example makes of a 4 x 3 image whose halves are `left` and `right`. */
function edgesBetween(left, right) {
  using dir = scratch();
  const image = tf.tensor(Array(3).fill([left, left, right, right]), { dtype: "uint8" });
  writeFileSync(dir.file("in.png"), tf.ops.EncodePng(image).byteStrings()[0]);
  expect(edges(dir, "in.png", "new/folder/out.png")).toMatchObject({ status: 0, stderr: "" });
  return decode(dir.file("new/folder/out.png")).toArray()[0].flat();
}

describe("examples/edges.ts", () => {
  test("with no arguments, writes the sample's edges under out/", () => {
    using dir = scratch();
    expect(edges(dir)).toMatchObject({ status: 0, stderr: "" });
    expect(decode(dir.file("out/edges.png")).shape).toEqual([320, 480, 1]);
  });

  test("finds an edge in grey, in colour and in transparency", () => {
    expect(edgesBetween([10], [200])).toEqual([0, 255, 255, 0]);
    expect(edgesBetween([255, 0, 0], [0, 255, 0])).toEqual([0, 255, 255, 0]);
    expect(edgesBetween([0, 0], [0, 255])).toEqual([0, 255, 255, 0]);
  });

  test("finds none where nothing can be seen", () => {
    expect(edgesBetween([255, 0, 0, 0], [0, 255, 0, 0])).toEqual([0, 0, 0, 0]);
  });

  test("a bad file gets one line and no output", () => {
    using dir = scratch();
    writeFileSync(dir.file("cut.png"), readFileSync(join(ROOT, "examples/sample.png")).subarray(0, 500));
    for (const name of ["cut.png", "missing.png"]) {
      const { status, stderr } = edges(dir, name);
      expect(status).toBe(1);
      expect(stderr).toMatch(new RegExp(`^Cannot find the edges in ${name}: .*\n$`));
    }
    expect(existsSync(dir.file("out"))).toBe(false);
  });
});
