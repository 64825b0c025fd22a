import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { OUTPUT, publicApi } from "../../scripts/snapshot_api.ts";

const promised = new Set(readFileSync(OUTPUT, "utf8").trimEnd().split("\n"));
const present = new Set(await publicApi());

test("nothing has been removed from the public API", () => {
  expect([...promised.difference(present)], "Users' programs may use these. Put them back").toEqual([]);
});

test("every addition to the public API is in the snapshot", () => {
  const advice = "If these are to be kept for ever, run `bun scripts/snapshot_api.ts`";
  expect([...present.difference(promised)], advice).toEqual([]);
});
