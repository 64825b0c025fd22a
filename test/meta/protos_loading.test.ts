import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { commandFor, isBun, isDeno, ROOT, scratch } from "../support/process.ts";

const PROTOS = JSON.stringify(join(ROOT, "meta/protos/mod.ts"));
const PACKAGES = JSON.stringify(join(ROOT, "meta/lazy_packages.ts"));

/** Runs the runtime in a folder that has main.ts, and neither a config file nor node_modules. */
function runtimeIn(dir, source, args) {
  writeFileSync(dir.file("main.ts"), source);
  return execFileSync(process.execPath, args, { cwd: dir.path, encoding: "utf8" }).trim();
}

test("protobufjs is loaded by the first call, and its reflection only for text", () => {
  using dir = scratch();
  const source = `
    import { createRequire } from "node:module";
    import { create, formatText } from ${PROTOS};
    const { cache } = createRequire(import.meta.url);
    const has = (file) => Object.keys(cache).some((path) => path.endsWith("protobufjs/src/" + file));
    const steps = [() => {}, () => create("NodeDef", {}), () => formatText("NodeDef", {})];
    console.log(JSON.stringify(steps.map((step) => (step(), [has("reader.js"), has("type.js")]))));`;
  const printed = runtimeIn(dir, source, isDeno ? ["run", "-A", "main.ts"] : commandFor("main.ts").slice(1));
  expect(printed).toBe("[[false,false],[true,false],[true,true]]");
});

test.skipIf(!isBun)("Bun's bundler takes the lazy packages along", () => {
  using dir = scratch();
  const source = `
    import { parseText } from ${PROTOS};
    import { fflate } from ${PACKAGES};
    const { strFromU8, gunzipSync, gzipSync } = fflate();
    console.log(strFromU8(gunzipSync(gzipSync(parseText("AttrValue", 's: "bundled"').s))));`;
  runtimeIn(dir, source, ["build", "--target=bun", "main.ts", "--outfile=bundle.js"]);
  expect(runtimeIn(dir, "", ["--no-install", "bundle.js"])).toBe("bundled");
});
