import { describe, expect, test } from "bun:test";
import { Buffer } from "node:buffer";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { deflateSync, gzipSync } from "node:zlib";
import { sweep } from "../../../ffi/reclaim.ts";
import * as tf from "../../../mod.ts";
import { runScript, scratch, tfi } from "../../support/process.ts";
import { expectError } from "../../support/shared.ts";

const { Dataset } = tf;

describe("a cut file is DATA_LOSS", () => {
  const text = Array.from({ length: 3000 }, (_, i) => `line ${i}\n`).join("");

  test("half of a compressed text, however it is read", async () => {
    using dir = scratch();
    const [cut, whole, zlib] = ["cut.gz", "whole.gz", "cut.z"].map((name) => dir.file(name));
    writeFileSync(whole, gzipSync(text));
    writeFileSync(cut, gzipSync(text).subarray(0, 3000));
    writeFileSync(zlib, deflateSync(text).subarray(0, -1));
    for (using lines of [
      Dataset.fromTextLines(cut),
      Dataset.fromTextLines([cut, whole]).take(2900),
      Dataset.fromTextLines(cut).repeat().batch(100).take(100),
      Dataset.fromTextLines(zlib, { compression: "zlib" }),
      Dataset.listFiles(dir.file("*.gz")).interleave((path) => Dataset.fromTextLines(path), {
        numParallelCalls: 2,
      }),
      Dataset.fromTensorSlices([cut]).flatMap((path) => Dataset.fromTextLines(path)),
      Dataset.fromIterable([cut]).flatMap((path) => Dataset.fromTextLines(path)),
    ]) {
      expectError(() => lines.toArray(), "DATA_LOSS", /cut\.g?z.*cut short/);
    }
    expectError(() => Dataset.fromTextLines(cut).reduce(0, (n) => n.add(1)), "DATA_LOSS");
    const read = async () => {
      for await (using _ of Dataset.fromTextLines(cut).batch(500));
    };
    await expect(read()).rejects.toThrow("cut short");
    expect(Dataset.fromTextLines(whole).toArray().length).toBe(3000);
    expect(Dataset.fromTextLines(cut).take(2).toArray()).toEqual(["line 0", "line 1"]);
  });

  for (const compression of ["none", "gzip", "zlib"]) {
    test(`records cut anywhere (${compression})`, () => {
      using dir = scratch();
      const path = dir.file("a");
      new tf.RecordWriter(path, { compression }).write("abc").write("def").close();
      const bytes = readFileSync(path);
      for (let length = 2; length <= bytes.length; length++) {
        writeFileSync(path, bytes.subarray(0, length));
        using records = Dataset.fromRecords(path);
        if (length === bytes.length) expect(records.toArray()).toEqual(["abc", "def"]);
        else if (compression === "none" && length === 19) expect(records.toArray()).toEqual(["abc"]);
        else expectError(() => records.toArray(), "DATA_LOSS");
      }
    });
  }
});

describe("CSV", () => {
  function read(content, options) {
    using dir = scratch();
    writeFileSync(dir.file("a.csv"), content);
    using rows = Dataset.fromCsv(dir.file("a.csv"), options);
    return rows.toArray().map(Object.values);
  }

  test("values that float32 would merge stay distinct", () => {
    for (const values of [
      [1700000000.25, 1700000001.5],
      [123456789, Number.NaN, 123456790],
      [1.00000001, 1.00000002],
      [0, 1e-50],
    ])
      expect(read(`t\n${values.join("\n")}\n`).flat()).toEqual(values);
    expect(() => read("t\n9007199254740993\nNaN\n9007199254740992\n")).toThrow(/no float tells.*"string"/);
    expect(() => read("t\n0.5\n1700000000.25\n1700000001.5\n", { inferRows: 1 })).toThrow(
      /line 4.*"float64"/,
    );
  });

  test("noise in the last digits leaves a column float32", () => {
    expect(read(`t\n0.3\n${0.1 + 0.2}\n`).flat()).toEqual([Math.fround(0.3), Math.fround(0.3)]);
    expect(read("t\n1700000000.25\n1.5\n").flat()).toEqual([1700000000, 1.5]);
  });

  test("empty rows and spaces are kept on request", () => {
    const columns = { a: { default: -1 }, b: "string" };
    expect(read("a,b\n1,x\n,\n\n2,y\n,", { columns, emptyRows: "keep" })).toEqual([
      [1n, "x"],
      [-1n, ""],
      [2n, "y"],
      [-1n, ""],
    ]);
    expect(read('a\nx\n""\n\ny\n', { emptyRows: "keep" }).flat()).toEqual(["x", "", "", "y"]);
    expect(read('a,b\n" x ", 1\n', { trim: false })).toEqual([[" x ", 1n]]);
  });

  test("a stray quote never merges rows", () => {
    for (const delimiter of ["\t", ","]) {
      const content = 'id|text\n1|"so\n2|it\n3|is 5"\n4|x\n'.replaceAll("|", delimiter);
      for (const options of [{}, { ragged: "skip" }])
        expect(() => read(content, options)).toThrow(/line 2: .*quotes: false/);
      expect(read(content, { quotes: false })).toEqual([
        [1n, '"so'],
        [2n, "it"],
        [3n, 'is 5"'],
        [4n, "x"],
      ]);
      expect(read(content, { quotes: true }).length).toBe(2);
    }
    expect(read('id,text\n1,"one\ntwo, three"\n')).toEqual([[1n, "one\ntwo, three"]]);
  });

  test("the shortest UTF-16 is read", () => {
    expect(read(Buffer.from("a\n1", "utf16le"))).toEqual([[1n]]);
    expect(read(Buffer.from("\ufeff名\n山", "utf16le").swap16())).toEqual([["山"]]);
  });

  test("a large file shuffles and batches as its rows do one by one", () => {
    using dir = scratch();
    const rows = Array.from({ length: 9000 }, (_, i) => `${i},${i % 7 ? `é${i}` : ""},${"x".repeat(250)}`);
    writeFileSync(dir.file("a.csv"), `2,1,pad\n${rows.join("\n")}`);
    sweep();
    const before = tf.memory().tensors;
    {
      using source = Dataset.fromCsv(dir.file("a.csv"), { header: true, columns: ["2", "1"] });
      for (const [buffer, size, dropRemainder] of [
        [1, 4096, false],
        [100, 77, true],
        [Infinity, 10_000, false],
      ]) {
        const batches = (input) => {
          using shuffled = input.shuffle(buffer, { seed: 3 });
          using batched = shuffled.batch(size, { dropRemainder });
          return batched.toArray();
        };
        using oneByOne = source.skip(0);
        expect(batches(source)).toEqual(batches(oneByOne));
      }
      using batched = source.batch(2);
      for (using batch of batched) {
        expect([batch[1].toArray(), batch[2].toArray()]).toEqual([
          ["", "é1"],
          [0n, 1n],
        ]);
        break;
      }
    }
    expect(tf.memory().tensors).toBe(before);
  });

  test("tfi inspect gives the columns", () => {
    using dir = scratch();
    writeFileSync(dir.file("x.csv"), "name;size\na;1,5\nb;2\n");
    expect(JSON.parse(tfi(["inspect", dir.file("x.csv"), "--json"]).stdout)).toEqual({
      kind: "csv",
      rows: 2,
      columns: [
        { name: "name", dtype: "string" },
        { name: "size", dtype: "float32" },
      ],
    });
  });
});

test("sizes that tf.data would abort on are errors", () => {
  using rows = Dataset.fromTensorSlices([[1], [2]]);
  const huge = 2 ** 40;
  for (const make of [
    () => rows.paddedBatch(huge),
    () => rows.paddedBatch(2, { paddedShapes: [2 ** 52] }),
    () => rows.batch(huge, { dropRemainder: true }),
    () => rows.window(huge),
    () => rows.bucketBySequenceLength((x) => x.dim(0), [2], huge),
    () => rows.interleave(() => Dataset.range(2), { blockLength: 2 ** 52, numParallelCalls: 2 }),
  ])
    expectError(make, "INVALID_ARGUMENT");
  expect(rows.batch(huge).prefetch(huge).toArray()).toEqual([[[1], [2]]]);
  expect(rows.repeat(huge).repeat(huge).take(1).shard(huge, 0).toArray()).toEqual([[1]]);
});

test("a function that fails with OUT_OF_RANGE is not the end", () => {
  using queue = tf.ops.FIFOQueueV2({ component_types: ["bool"], shapes: [[]] });
  tf.ops.QueueCloseV2(queue);
  const take = () => tf.ops.QueueDequeueV2(queue, { component_types: ["bool"] })[0];
  using range = Dataset.range(3);
  for (using failing of [
    range.map(take),
    range.filter(take, { numParallelCalls: 1 }),
    range.flatMap(() => Dataset.fromTensors(take())),
    range.interleave(() => Dataset.fromTensors(take()), { numParallelCalls: 2 }),
  ])
    expect(() => failing.toArray()).toThrow("closed");
});

test("dropped datasets and iterators are reclaimed in a synchronous loop", () => {
  const { stdout, stderr } = runScript(`
    import { existsSync, readdirSync } from "node:fs";
    import process from "node:process";
    const count = (what) => (existsSync("/proc/self") ? readdirSync("/proc/self/" + what).length : 0);
    tf.tensor(1);
    const idle = process.memoryUsage.rss();
    for (let i = 0; i < 30; i++) {
      using x = tf.ops.Fill([10_000, 1000], i);
      using data = tf.Dataset.fromTensorSlices(x).batch(10);
    }
    const megabytes = (process.memoryUsage.rss() - idle) / 1e6;
    const data = tf.Dataset.range(100).map((x) => x.add(1)).prefetch();
    for (let i = 0; i < 200; i++) data[Symbol.iterator]().next().value.dispose();
    new tf.RecordWriter(process.argv[1] + ".rec").write("a").write("b").close();
    for (let i = 0; i < 1000; i++) tf.readRecords(process.argv[1] + ".rec").next();
    console.log(JSON.stringify([megabytes < 500, count("task") < 250, count("fd") < 300]));`);
  expect(stdout + stderr).toBe("[true,true,true]\n");
});

test("a cache whose writer was killed is made again", () => {
  using dir = scratch();
  const path = dir.file("cache");
  runScript(
    `for (const x of tf.Dataset.range(5).cache(${JSON.stringify(path)})) process.kill(process.pid, "SIGKILL");`,
  );
  expect(existsSync(`${path}_0.lockfile`)).toBe(true);
  using cached = Dataset.range(5).cache(path);
  expect(cached.toArray()).toEqual([0n, 1n, 2n, 3n, 4n]);
  expect(readdirSync(dir.path).sort()).toEqual(["cache.data-00000-of-00001", "cache.index"]);
});
