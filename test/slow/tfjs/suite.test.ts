import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { ROOT, runFile, scratch } from "../../support/process.ts";
import { KNOWN_FAILURES, ROUNDING, TURNED_OFF } from "./known_failures.ts";

const here = (name) => join(ROOT, "test/slow/tfjs", name);
const PATIENCE = 180_000;

for (const oneDnn of ["0", "1"]) {
  test(
    `TensorFlow.js's own specs pass, but for those listed, with TF_ENABLE_ONEDNN_OPTS=${oneDnn}`,
    () => {
      using dir = scratch();
      const [bundle, report] = [dir.file("specs.cjs"), dir.file("report.json")];
      buildSync({
        entryPoints: [here("specs.js")],
        outfile: bundle,
        bundle: true,
        platform: "node",
        mainFields: ["module", "main"],
        // The packages say that their specs have no side effects.
        ignoreAnnotations: true,
        logLevel: "error",
      });
      const { status, stdout, stderr } = runFile(here("run_specs.ts"), [bundle, report], {
        env: { TF_ENABLE_ONEDNN_OPTS: oneDnn },
        timeout: PATIENCE,
        maxBuffer: 2 ** 26,
      });
      expect(status, `${stdout.slice(-300)}\n${stderr.slice(-1000)}`).toBe(0);

      const { passed, failed, skipped, fetched } = JSON.parse(readFileSync(report, "utf8"));
      const known = Object.values(KNOWN_FAILURES).flat();
      const allowed = [...known, ...Object.values(ROUNDING).flat()];
      expect(Object.entries(failed).filter(([name]) => !allowed.includes(name))).toEqual([]);
      expect(known.filter((name) => !(name in failed))).toEqual([]);
      expect(skipped.toSorted()).toEqual(TURNED_OFF);
      expect(passed).toBeGreaterThanOrEqual(4200);
      expect(fetched).toEqual([]);
    },
    PATIENCE,
  );
}
