import { expect, test } from "bun:test";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { faultsIn } from "../../support/library.ts";
import { ROOT } from "../../support/process.ts";
import { hasPython, isReferenceVersion, runPython } from "../../support/shared.ts";

test.skipIf(!hasPython || !isReferenceVersion)(
  "random, sparse, ragged and string functions agree with Python at every rank, empty ones included",
  () => {
    const folder = mkdtempSync(join(tmpdir(), "tfi-text-"));
    try {
      const file = join(folder, "cases.json");
      runPython(readFileSync(join(ROOT, "test/slow/library/text_cases.py"), "utf8"), [file]);
      const cases = JSON.parse(readFileSync(file, "utf8"));
      expect(cases.length).toBeGreaterThan(900);
      expect(faultsIn(cases)).toEqual([]);
    } finally {
      rmSync(folder, { recursive: true });
    }
  },
  120_000,
);
