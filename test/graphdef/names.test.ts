import { expect, test } from "bun:test";
import { shapeFromProto, shapeProto } from "../../src/graphdef/shapes.ts";
import { parseTensorName } from "../../src/graphdef/tensor_names.ts";
import { UniqueNames } from "../../src/graphdef/unique_names.ts";

test("every spelling of an input is parsed", () => {
  const parts = (name) => Object.values(parseTensorName(name));
  expect(parts("a/b")).toEqual(["a/b", false, undefined, 0]);
  expect(parts("split:12")).toEqual(["split", false, undefined, 12]);
  expect(parts("^init")).toEqual(["init", true, undefined, 0]);
  expect(parts("split:output:2")).toEqual(["split", false, "output", 2]);
  expect(parts("top:indices")).toEqual(["top", false, "indices", 0]);
  expect(parts("x:-1")).toEqual(["x", false, "-1", 0]);
  expect(parts("")).toEqual(["", false, undefined, 0]);
});

test("no name is handed out twice", () => {
  const names = new UniqueNames(["x", "x_2"], { isTaken: (name) => name === "x_3" });
  expect(["x", "x", "x_1", "y"].map((stem) => names.claim(stem))).toEqual(["x_1", "x_4", "x_1_1", "y"]);
  const files = new UniqueNames([], { keyOf: (name) => name.toLowerCase() });
  expect([files.claim("a", ".txt"), files.claim("A", ".txt")]).toEqual(["a.txt", "A_1.txt"]);
});

test("a shape survives its proto", () => {
  for (const shape of [null, [], [0], [-1, 3]]) expect(shapeFromProto(shapeProto(shape))).toEqual(shape);
  expect(shapeFromProto(undefined)).toBe(null);
});
