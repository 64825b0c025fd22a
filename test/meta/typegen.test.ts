import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { libraryPath } from "../../ffi/library.ts";
import { bundledDeclarations, userDeclarations } from "../../meta/typegen/declarations.ts";
import * as tf from "../../mod.ts";
import { ROOT, runScript } from "../support/process.ts";

const committed = readFileSync(join(ROOT, "meta/ops.d.ts"), "utf8");
const seedOps = join(ROOT, "../shared/corpus/seed_ops.txt");
const generate = (names) => bundledDeclarations(names.map(tf.opDef), tf.version());
const typedIn = (source) => new Set(source.match(/(?<=^ {2})[A-Z]\w*(?=[<(])/gm));

describe("meta/ops.d.ts", () => {
  // The library inside Python's package may have more ops.
  const isOtherBuild = tf.version() !== "2.19.1" || libraryPath().includes("-packages/");
  test.skipIf(isOtherBuild)("is what scripts/generate_types.ts writes", () => {
    // A child process, as other tests load custom ops into this one.
    const script = `
      import { bundledDeclarations } from ${JSON.stringify(join(ROOT, "meta/typegen/declarations.ts"))};
      import { readFileSync } from "node:fs";
      const fresh = bundledDeclarations(tf.opNames().map((name) => tf.opDef(name)), tf.version());
      console.log(fresh === readFileSync(${JSON.stringify(join(ROOT, "meta/ops.d.ts"))}, "utf8") ? "fresh" : "stale");`;
    expect(runScript(script).stdout).toBe("fresh\n");
  });

  test.skipIf(!existsSync(seedOps))("types every seed op that the library has, and each resolves", () => {
    const names = new Set(tf.opNames());
    const seeds = readFileSync(seedOps, "utf8")
      .split(/\s+/)
      .filter((name) => names.has(name));
    const typed = typedIn(committed);
    expect(seeds.length).toBeGreaterThan(850);
    expect(seeds.filter((name) => !typed.has(name) || typeof tf.ops[name] !== "function")).toEqual([]);
  });
});

describe("generated declarations", () => {
  test("cover every op of the library in use", () => {
    expect([...typedIn(generate(tf.opNames()))]).toEqual(tf.opNames());
  });

  test("mark deprecated ops, and give defaults and a link", () => {
    const source = generate(["TopK"]);
    expect(source).toContain("@deprecated Removed in GraphDef version 7. See TopKV2.");
    expect(source).toContain("/** Default: true. */\n    sorted?: boolean;");
    expect(source).toContain("@see https://www.tensorflow.org/api_docs/python/tf/raw_ops/TopK\n");
  });

  test("keep a custom op's text inside comments and strings", () => {
    const text = '*/ "x" @deprecated\u2028\n';
    const attrs = [{ name: "name", type: "string", default: text, allowed: [text] }];
    const def = { name: "Odd", inputs: [], outputs: [], attrs, summary: "Some prose" };
    const source = userDeclarations([def], { version: "1", typesModule: "./t.ts", custom: new Set(["Odd"]) });
    const comment = source.split("\n").find((line) => line.includes("Default:"));
    expect(comment.indexOf("*/")).toBe(comment.length - 2);
    expect(comment).not.toMatch(/[@\u2028]/);
    expect(source).toContain(`name_?: ${JSON.stringify(text)};`);
    expect(source).not.toMatch(/Some prose|@see/);
  });
});
