import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, runFile, scratch } from "../../support/process.ts";
import { photoPixels } from "./pixels.ts";

const TOLERANCES = { pixels: 1, scores: 0.001 };

function answersOn(name, pixels) {
  const { status, stdout, stderr } = runFile(join(ROOT, "test/slow/tfjs/answers.ts"), [name, pixels]);
  expect(status, stderr.slice(-1000)).toBe(0);
  const { backend, answers } = JSON.parse(stdout.trim().split("\n").at(-1));
  expect(backend).toBe(name);
  return answers;
}

test("face-api, nsfwjs and Human answer as they do on the wasm backend", () => {
  using dir = scratch();
  writeFileSync(dir.file("photo"), photoPixels());
  const [ours, theirs] = ["tensorflow", "wasm"].map((name) => answersOn(name, dir.file("photo")));
  for (const [library, found] of Object.entries(theirs)) {
    expect(found.length, library).toBeGreaterThan(2);
    expect(
      ours[library].map(({ label }) => label),
      library,
    ).toEqual(found.map(({ label }) => label));
    for (const [kind, tolerance] of Object.entries(TOLERANCES)) {
      const [actual, expected] = [ours[library], found].map((list) =>
        list.flatMap((each) => each[kind] ?? []),
      );
      const errors = expected.map((value, i) => Math.abs(actual[i] - value));
      expect(Math.max(0, ...errors), `${library}'s ${kind}`).toBeLessThanOrEqual(tolerance);
    }
  }
}, 240_000);
