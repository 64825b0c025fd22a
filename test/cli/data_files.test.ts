import { describe, expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { encode } from "../../meta/protos/mod.ts";
import * as tf from "../../mod.ts";
import { Downsampler, sparkline } from "../../src/cli/plot.ts";
import { commandFor, ROOT, scratch, tfi } from "../support/process.ts";

const ints = (...value) => ({ int64_list: { value } });
const example = (feature) => encode("Example", { features: { feature } });
const linesOf = ({ stdout }) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

function write(path, records, options) {
  using writer = new tf.RecordWriter(path, options);
  for (const record of records) writer.write(record);
  return path;
}

describe("tfi cat", () => {
  test("prints Examples, SequenceExamples and raw records exactly", () => {
    using dir = scratch();
    const path = write(
      dir.file("data"),
      [
        example({
          id: ints(2n ** 63n - 1n, 7),
          x: { float_list: { value: [0.1, NaN] } },
          b: { bytes_list: { value: ["é", Uint8Array.of(255)] } },
        }),
        encode("SequenceExample", {
          feature_lists: { feature_list: { w: { feature: [ints(1), ints(2, 3)] } } },
        }),
        "plain",
      ],
      { compression: "gzip" },
    );
    expect(linesOf(tfi(["cat", path]))).toEqual([
      { id: ["9223372036854775807", 7], x: [0.1, "NaN"], b: ["é", { b64: "/w==" }] },
      { context: {}, featureLists: { w: [[1], [2, 3]] } },
      "plain",
    ]);
    expect(linesOf(tfi(["cat", path, dir.file("d*"), "--limit", "4"])).length).toBe(4);
  });

  test("prints the good records before a fault, as inspect counts them", () => {
    using dir = scratch();
    const path = write(dir.file("data"), ["a", "b", "c"]);
    truncateSync(path, statSync(path).size - 1);
    const cat = tfi(["cat", path]);
    expect([cat.status, linesOf(cat)]).toEqual([1, ["a", "b"]]);
    expect(cat.stderr).toMatch(/data: record 2 .* byte 34/);
    const inspected = tfi(["inspect", path, "--json"]);
    expect([inspected.status, linesOf(inspected)[0].count]).toEqual([1, 2]);
  });

  test("ends quietly on a closed pipe", () => {
    using dir = scratch();
    const path = write(dir.file("data"), Array(2000).fill("x".repeat(1000)));
    const command = commandFor(join(ROOT, "src/cli/main.ts"), ["cat", path]);
    const run = spawnSync("bash", ["-c", 'set -o pipefail; "$@" | head -c 2', "bash", ...command], {
      encoding: "utf8",
    });
    expect([run.status, run.stdout, run.stderr]).toEqual([0, '"x', ""]);
  });
});

describe("tfi inspect", () => {
  test("gives the count, the schema and the first records", () => {
    using dir = scratch();
    const path = write(dir.file("data"), [example({ a: ints(1), b: ints(5) }), example({ a: ints(1, 2) })], {
      compression: "zlib",
    });
    const { stdout } = tfi(["inspect", path]);
    expect(stdout).toContain("2 records (Example)");
    expect(stdout).toMatch(/a +int64 +\[1 to 2\]\n +b +int64 +\[1\] +in 1 of 2/);
    expect(stdout).toContain('{"a":[1,2]}');
    expect(tfi(["inspect", dir.path]).stdout).toBe(stdout);
  });

  test("lists a checkpoint, or shows one tensor", () => {
    using dir = scratch();
    const prefix = tf.writeCheckpoint(dir.file("ckpt"), { w: [[1, 2, 3]] });
    for (const path of [prefix, `${prefix}.index`, dir.path]) {
      expect(tfi(["inspect", path]).stdout).toMatch(/w +float32 +\[1, 3\] +12 B/);
    }
    expect(linesOf(tfi(["inspect", prefix, "--tensor", "w", "--json"]))).toMatchObject([
      { values: [[1, 2, 3]] },
    ]);
  });

  test("plots each tag of a log folder, which cat prints", () => {
    using dir = scratch();
    using log = new tf.SummaryWriter(dir.file("train"));
    for (const [step, value] of [7, 0, NaN].entries()) log.scalar("lo\x1bss", value, step);
    expect(tfi(["inspect", dir.path]).stdout).toMatch(
      /"train":\n +lo\\u001bss +scalar +3 values +steps 0 to 2 +█▁!/,
    );
    expect(linesOf(tfi(["inspect", log.path, "--json"]))[0].tags).toMatchObject([
      { count: 3, min: 0, max: 7, last: "NaN" },
    ]);
    expect(linesOf(tfi(["cat", dir.path]))[2]).toMatchObject({
      run: "train",
      step: 2,
      kind: "scalar",
      value: "NaN",
    });
  });

  test("a long series is plotted as means", () => {
    const series = new Downsampler(4);
    for (let i = 0; i < 16; i++) series.add(i);
    expect(series.means()).toEqual([1.5, 5.5, 9.5, 13.5]);
    expect(sparkline(series.means())).toBe("▁▃▆█");
  });
});
