import { afterAll, expect, test } from "bun:test";
import { mkdtempSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as tf from "../../mod.ts";

const { Dataset } = tf;
const dir = mkdtempSync(join(tmpdir(), "tfi-data-"));
afterAll(() => rmSync(dir, { recursive: true }));

function write(name: string, ids: bigint[], compression: tf.RecordCompression = "none"): string {
  using writer = new tf.RecordWriter(join(dir, name), { compression });
  for (const id of ids) writer.write(tf.encodeExample({ id: [id] }));
  return join(dir, name);
}

test("records are parsed, whatever the compression of each file", () => {
  write("mixed-0", [1n]);
  write("mixed-1", [2n], "gzip");
  write("mixed-2", [3n], "zlib");
  const pattern = join(dir, "mixed-*");
  const features = {
    id: { dtype: "int64" },
    pair: { dtype: "float32", shape: [2], default: 5 },
    tags: { dtype: "string", shape: [null] },
  } as const;
  for (using records of [
    Dataset.fromRecords(pattern),
    Dataset.listFiles(pattern).interleave((path) => Dataset.fromRecords(path)),
  ]) {
    using parsed = records.map((record) => tf.parseExample(record, features));
    expect(parsed.toArray()).toEqual([1n, 2n, 3n].map((id) => ({ id, pair: [5, 5], tags: [] })));
  }
});

for (const compression of ["none", "gzip"] as const) {
  test(`a cut file is named (${compression})`, () => {
    const [good, cut] = ["good", "cut"].map((name) => write(name + compression, [1n, 2n, 3n], compression));
    truncateSync(cut!, statSync(cut!).size - 14);
    using records = Dataset.fromRecords([good!, cut!]);
    expect(() => records.toArray()).toThrow(cut!);
  });
}

test("lines lose their BOM and their endings", () => {
  writeFileSync(join(dir, "lines.txt"), "\uFEFFone\r\n\r\n日本");
  using lines = Dataset.fromTextLines(join(dir, "lines.txt"));
  expect(lines.map((line) => tf.ops.StringLength(line)).toArray()).toEqual([3, 0, 6]);
});

test("CSV rows are elements", () => {
  writeFileSync(join(dir, "rows.csv"), "name,size\na,1.5\nb,2\n");
  using rows = Dataset.fromCsv(join(dir, "rows.csv"));
  expect(rows.batch(2).toArray()).toEqual([{ name: ["a", "b"], size: [1.5, 2] }]);
});
