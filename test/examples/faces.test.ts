import { describe, expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import * as tf from "../../mod.ts";
import { ROOT, runFile, scratch } from "../support/process.ts";

const EXAMPLE = join(ROOT, "examples/faces.ts");
const PHOTO = join(ROOT, "node_modules/@vladmandic/face-api/demo/sample1.jpg");
/** Of the three people in the photo, from left to right. */
const NOSES = [
  [455, 510],
  [920, 570],
  [1555, 335],
];

function expectFaces({ status, stdout, stderr }) {
  expect([status, stderr]).toEqual([0, ""]);
  const boxes = stdout
    .trim()
    .split("\n")
    .map((line) => line.match(/\d+/g).map(Number));
  const holds = ([left, top, right, bottom]) =>
    NOSES.findIndex(([x, y]) => left < x && x < right && top < y && y < bottom && right - left < 300);
  expect(boxes.map(holds).sort()).toEqual([0, 1, 2]);
}

/** Builds a single-file tool, and runs it from an empty folder. */
function runTool(cwd, build, args) {
  using away = scratch();
  const built = spawnSync(
    process.execPath,
    ["build", "--compile", ...build, "--outfile", away.file("tool")],
    { cwd },
  );
  expect(built.status).toBe(0);
  return spawnSync(away.file("tool"), args, { cwd: away.path, encoding: "utf8" });
}

test("examples/faces.ts finds the faces in a photo", () => expectFaces(runFile(EXAMPLE, [PHOTO])));

describe.skipIf(!("Bun" in globalThis))("a single-file tool", () => {
  test("is built from examples/faces.ts", () => expectFaces(runTool(ROOT, [EXAMPLE], [PHOTO])), 60_000);

  test("loads the SavedModel that it embeds", () => {
    using dir = scratch();
    using w = new tf.Variable(3);
    tf.saveModel(dir.file("models/three"), {
      signatures: { serving_default: { fn: () => ({ w: w.read() }) } },
    });
    const source = `import * as tf from ${JSON.stringify(join(ROOT, "mod.ts"))};
      using model = tf.loadModel(new URL("models/three", import.meta.url));
      console.log(model.run().w.item(), model.variables.length);`;
    writeFileSync(dir.file("main.ts"), source);
    expect(runTool(dir.path, ["main.ts", "--asset", "models"], [])).toMatchObject({
      stdout: "3 1\n",
      stderr: "",
    });
  }, 60_000);
});
