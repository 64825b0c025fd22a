import { expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, scratch } from "../support/process.ts";

test("callbacks that take an element's parts check under strict tsc, and their datasets suit fit", () => {
  using dir = scratch();
  const config = {
    extends: join(ROOT, "tsconfig.json"),
    compilerOptions: { typeRoots: [join(ROOT, "node_modules/@types")] },
    include: [join(ROOT, "test/data/typed_calls.ts")],
  };
  writeFileSync(dir.file("tsconfig.json"), JSON.stringify(config));
  const { status, stdout } = spawnSync(join(ROOT, "node_modules/.bin/tsc"), [], {
    cwd: dir.path,
    encoding: "utf8",
  });
  expect([status, stdout]).toEqual([0, ""]);
});
