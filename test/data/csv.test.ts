import { afterAll, expect, test } from "bun:test";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as tf from "../../mod.ts";

const folder = mkdtempSync(join(tmpdir(), "tfi-csv-"));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name: string, content: string) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const LONG = "x".repeat(2 ** 20);

test("a label gives [features, label], and columns may move between files", () => {
  file("part1.csv", "Size,Kind,ok\n1,a,true\n");
  file("part2.csv", "OK;kind;size\nFALSE;b;2,5\n");
  using rows = tf.Dataset.fromCsv(join(folder, "part*.csv"), { label: "kind" });
  expect(rows.toArray()).toEqual([
    [{ Size: 1, ok: true }, "a"],
    [{ Size: 2.5, ok: false }, "b"],
  ]);
  expect(rows.elementSpec[0].Size).toEqual({ dtype: "float32", shape: [] });
});

test("small and large files map, batch and repeat alike, and leave no tensor", () => {
  for (const note of ["x", LONG]) {
    const before = tf.memory().tensors;
    {
      using rows = tf.Dataset.fromCsv(file("a.csv", `n,note\n1,${note}\n2,${note}\n3,${note}\n`));
      using doubled = rows.map(({ n }) => n!.mul(2));
      using repeated = doubled.repeat(2);
      using batches = repeated.batch(4);
      expect(batches.toArray()).toEqual([
        [2n, 4n, 6n, 2n],
        [4n, 6n],
      ]);
    }
    expect(tf.memory().tensors).toBe(before);
  }
});

test("a large file gives its good rows, and then the fault", () => {
  const path = file("b.csv", `n,note\n${`1,${LONG}\n`.repeat(6)}1.5,x\n`);
  using rows = tf.Dataset.fromCsv(path, { columns: ["n"], inferRows: 2 });
  const seen: unknown[] = [];
  expect(() => {
    for (using row of rows) seen.push(row.n.item());
  }).toThrow(`${path}, line 8`);
  expect(seen).toEqual(Array(6).fill(1n));
});

test("a header alone gives no elements", () => {
  using rows = tf.Dataset.fromCsv(file("c.csv", "a,b\n"));
  expect(rows.toArray()).toEqual([]);
});

test("any name may be a column's", () => {
  for (const note of ["x", LONG.repeat(3)]) {
    using rows = tf.Dataset.fromCsv(file("d.csv", `dtype,shape,__proto__,length\n${note},2,3,4\n`));
    expect(Object.values(rows.toArray()[0]!).slice(1)).toEqual([2n, 3n, 4n]);
  }
});

test("wrong paths and options are refused", () => {
  const path = file("e.csv", "a,b\n1,2\n");
  expect(() => tf.Dataset.fromCsv(folder)).toThrow("it is a folder");
  expect(() => tf.Dataset.fromCsv([])).toThrow("empty");
  expect(() => tf.Dataset.fromCsv(path, { lable: "a" } as object)).toThrow('Did you mean "label"?');
  expect(() => tf.Dataset.fromCsv(path, { columns: { a: { dtype: "int32", default: 0.5 } } })).toThrow(
    "default 0.5",
  );
});
