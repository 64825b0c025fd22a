import { expect, test } from "bun:test";
import { ROOT } from "../../support/process.ts";
import { attempt } from "./projects.ts";

test("JSR would take the package, with no slow types", () => {
  const { status, stderr } = attempt(ROOT, ["deno", "publish", "--dry-run", "--allow-dirty"]);
  expect(status, stderr).toBe(0);
  expect(stderr).toContain("Dry run complete");
});
