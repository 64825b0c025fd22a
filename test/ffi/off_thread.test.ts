import { expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { MOST_LANES, offThread } from "../../ffi/off_thread.ts";
import { native } from "../../ffi/runtime/native.ts";
import { core } from "../../ffi/symbols/core.ts";
import { isBun, ROOT, scratch } from "../support/process.ts";

const dtypeSize = offThread("TF_DataTypeSize", [["i32"], "size"]);
const FLOAT64 = 2;

test("pointers and sizes come back as they do from a direct call", async () => {
  const version = await offThread("TF_Version", [[], "pointer"])(() => []).result;
  expect(native.readCString(version)).toBe(native.readCString(core.TF_Version()));
  expect(await dtypeSize(() => [FLOAT64]).result).toBe(8);
});

test("calls start in order, and one abandoned in the queue never does", async () => {
  const started = [];
  const calls = Array.from({ length: 2 * MOST_LANES }, (_, i) =>
    dtypeSize(() => started.push(i) && [FLOAT64]),
  );
  const [dropped] = calls.splice(MOST_LANES + 1, 1);
  dropped.abandon();
  expect(await dropped.result.catch((error) => error.code)).toBe("CANCELLED");
  await Promise.all(calls.map((call) => call.result));
  expect(started).toEqual(calls.map((_, i) => (i > MOST_LANES ? i + 1 : i)));
});

test("a missing symbol or failing arguments cost only that call", async () => {
  expect(() => offThread("TF_Nothing", [[], "void"])(() => [])).toThrow(/does not export it/);
  const broken = () => dtypeSize(() => JSON.parse("{")).result.catch((error) => error.name);
  expect(new Set(await Promise.all(Array.from({ length: 2 * MOST_LANES }, broken)))).toEqual(
    new Set(["SyntaxError"]),
  );
  expect(await dtypeSize(() => [FLOAT64]).result).toBe(8);
});

test.skipIf(!isBun)("it works in an executable from bun build --compile", () => {
  using dir = scratch();
  writeFileSync(
    dir.file("main.ts"),
    `import { offThread } from ${JSON.stringify(join(ROOT, "ffi/off_thread.ts"))};
     offThread("TF_DataTypeSize", [["i32"], "size"])(() => [${FLOAT64}]).result.then((size) => console.log(String(size)));`,
  );
  const options = { cwd: dir.path, encoding: "utf8", timeout: 60_000 };
  spawnSync(process.execPath, ["build", "--compile", "main.ts", "--outfile", "main"], options);
  expect(spawnSync(dir.file("main"), [], options)).toMatchObject({ status: 0, stdout: "8\n" });
});
