import { describe, expect, test } from "bun:test";
import { readdirSync, writeFileSync } from "node:fs";
import * as tf from "../../mod.ts";
import { fileStems } from "../../src/cli/outputs.ts";
import { scratch, tfi } from "../support/process.ts";
import { HOSTILE, writeTinyModel } from "./tiny_model.ts";

/** The values of each output, by name. */
function run(...args) {
  const { status, stdout, stderr } = tfi(["run", ...args, "--json"]);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return Object.fromEntries(Object.entries(JSON.parse(stdout)).map(([name, x]) => [name, x.values]));
}

describe("tfi run", () => {
  test("reads values at the signature's dtype, and prints them exactly", () => {
    using dir = scratch();
    const model = writeTinyModel(dir.path);
    tf.writeNpy(dir.file("ones.npy"), Int32Array.of(1, 1));
    writeFileSync(dir.file("bytes"), Uint8Array.of(255, 0));
    expect(run(model, "-i", 'a=[9007199254740993,"-5"]', "-i", `b=@${dir.file("ones.npy")}`)).toEqual({
      quotient: ["9007199254740993", -5],
    });
    expect(run(model, "-s", "invert", "-i", '[0,"NaN"]')).toEqual({ inverse: ["Infinity", "NaN"] });
    expect(run(model, "-s", "echo", "-i", "s=1=1")).toEqual({ s: ["1=1"] });
    expect(run(model, "-s", "echo", "-i", `@${dir.file("bytes")}`)).toEqual({ s: [{ b64: "/wA=" }] });
  }, 30_000);

  test("runs a frozen graph as far as the outputs that are asked for", () => {
    using dir = scratch();
    writeTinyModel(dir.path);
    expect(run(dir.file("frozen.pb"), "-i", "x:0=[4]", "--output", "inverse")).toEqual({ inverse: [0.25] });
  });

  test("writes each output to a file of its own, inside the folder", () => {
    using dir = scratch();
    const args = ["-s", HOSTILE, "-i", `${HOSTILE}=[2]`, "--out", dir.file("new/out")];
    expect(tfi(["run", writeTinyModel(dir.path), ...args]).status).toBe(0);
    expect(readdirSync(dir.file("new/out"))).toHaveLength(3);
    using y = tf.readNpy(dir.file("new/out/a_b_2.npy"));
    expect(y.toArray()).toEqual([0.5]);
    const stems = fileStems(["a/b", "a_b", "A_B", "a_b_2", "..", "", "得点"]);
    expect(stems).toEqual(["a_b_3", "a_b", "A_B_4", "a_b_2", "_.", "_", "得点"]);
  });

  test("says what is wrong with the inputs", () => {
    using dir = scratch();
    for (const [args, status, pattern] of [
      [["-i", "a=[1]"], 1, /"b" is missing/],
      [["-i", "c=[1]"], 1, /no input "c".*"a", "b"/],
      [["-i", "a=[1.5]", "-i", "b=[1]"], 1, /input a as int64.*1\.5/],
      [["-i", "[1]"], 2, /name=value/],
      [["-i", "a=[1]", "-i", "a=[1]"], 2, /twice/],
      [["-s", "invrt"], 1, /Did you mean "invert"/],
    ]) {
      const result = tfi(["run", writeTinyModel(dir.path), ...args]);
      expect(result).toMatchObject({ status, stdout: "", stderr: expect.stringMatching(pattern) });
    }
  }, 60_000);
});
