import { describe, expect, test } from "bun:test";
import { Buffer } from "node:buffer";
import { writeFileSync } from "node:fs";
import * as tf from "../../mod.ts";
import { scratch } from "../support/process.ts";
import { hasPython, runPython } from "../support/shared.ts";

const { MutableTable, StaticTable, VocabularyTable } = tf.lookup;
const WORDS = { dtype: "string", shape: [null] };

describe("a StaticTable", () => {
  test("looks up dense, ragged and sparse keys, eagerly and compiled", () => {
    using table = new StaticTable(["a", "b"], [1, 2], { default: -1 });
    using compiled = tf.compile((keys) => table.lookup(keys));
    for (const lookup of [(keys) => table.lookup(keys), compiled]) {
      expect(lookup(tf.tensor([["b", "z"]])).toArray()).toEqual([[2, -1]]);
      expect(lookup(tf.strings.split(["a z", ""])).toArray()).toEqual([[1, -1], []]);
      expect(lookup(tf.sparse.fromDense(["", "b"])).toArray()).toEqual([0, 2]);
    }
    expect(table.lookup("a").item()).toBe(1);
    expect(table.size().item()).toBe(2n);
  });

  test("takes integer keys of either width", () => {
    using table = new StaticTable(new Int32Array([4, 5]), ["x", "y"]);
    expect(table.lookup([5, 6]).toArray()).toEqual(["y", ""]);
    expect(table.lookup(new Int32Array([4])).toArray()).toEqual(["x"]);
  });

  test("outlives a tidy, shares nothing with another, and is freed by dispose", () => {
    const before = tf.memory().tensors;
    const tables = [];
    tf.tidy(() => tables.push(...[1n, 2n].map((value) => new StaticTable(["a"], [value]))));
    expect(tf.tidy(() => tables.map((table) => table.lookup("a").item()))).toEqual([1n, 2n]);
    for (const table of tables) table.dispose();
    expect(tf.memory().tensors).toBe(before);
    expect(() => tables[0].lookup("a")).toThrow("has been disposed");
  });

  test("refuses what it cannot hold", () => {
    expect(() => new StaticTable(["a", "b"], [1])).toThrow("new tf.lookup.StaticTable: there are 2 keys");
    expect(() => new StaticTable(["a", "a"], [1, 2])).toThrow("same key");
    expect(() => new StaticTable(tf.tensor([1.5]), [1])).toThrow("strings or integers");
    expect(() => new StaticTable(["a"], [1], { defualt: 0 })).toThrow('Did you mean "default"');
    expect(() => new StaticTable(["a"], [1]).lookup(tf.tensor([1]))).toThrow(
      "its keys are string, not float32",
    );
  });
});

describe("a VocabularyTable", () => {
  function fromFile(bytes, options) {
    using folder = scratch();
    writeFileSync(folder.file("vocab.txt"), bytes);
    return new VocabularyTable(folder.file("vocab.txt"), options);
  }

  test("reads a file however it was saved", () => {
    const text = "the\ncafé\n \nend";
    const files = [
      text,
      `${text}\n\n`,
      `\ufeff${text.replaceAll("\n", "\r\n")}\r\n`,
      text.replaceAll("\n", "\r"),
      Buffer.from(`\ufeff${text}`, "utf16le"),
      Buffer.from(text, "latin1"),
    ];
    for (const bytes of files) {
      using table = fromFile(bytes);
      expect(table.lookup(["the", "café", " ", "end", "?"]).toArray()).toEqual([0n, 1n, 2n, 3n, -1n]);
    }
    expect(fromFile("a\t9\nb\t7\n", { column: 0 }).vocabulary).toEqual(["a", "b"]);
  });

  test("names the line that is ambiguous", () => {
    expect(() => fromFile("a\n\nb")).toThrow(/line 2 of .*vocab\.txt is blank/);
    expect(() => fromFile("a\nb\na")).toThrow(/lines 1 and 3 of .* are both "a"/);
    expect(() => fromFile("a\t1\nb", { column: 1 })).toThrow(/line 2 .* has no column 1/);
    expect(() => fromFile("")).toThrow("has no tokens");
    expect(() => new VocabularyTable("missing.txt")).toThrow("missing.txt: no such file");
  });

  test("hashes unknown tokens into the buckets after its ids", () => {
    using table = new VocabularyTable(["a", "b"], { oovBuckets: 5 });
    const bucket = tf.strings.toHashBucketFast("zebra", 5).item();
    expect(table.lookup(["b", "zebra"]).toArray()).toEqual([1n, 2n + bucket]);
    expect(table.size().item()).toBe(7n);
  });
});

describe("a MutableTable", () => {
  test("changes in program order in a compiled function", () => {
    using counts = new MutableTable("string", "int32", { default: 0 });
    const count = (words) => {
      counts.insert(words, counts.lookup(words).add(1));
      return counts.lookup(words);
    };
    using compiled = tf.compile(count, { signature: [WORDS] });
    expect(compiled(["a"]).toArray()).toEqual([1]);
    expect(compiled(["a", "b"]).toArray()).toEqual([2, 1]);
    counts.remove("a");
    expect(counts.export().map((part) => part.toArray())).toEqual([["b"], [1]]);
  });

  test("holds vectors", () => {
    using table = new MutableTable("int64", "float32", { default: [0, 0] });
    table.insert(3, [1, 2]);
    expect(table.lookup([3, 4]).toArray()).toEqual([
      [1, 2],
      [0, 0],
    ]);
    expect(() => table.insert([3], [1, 2])).toThrow("must have shape [1, 2]");
  });
});

describe("tables in a module", () => {
  class Text extends tf.nn.Module {
    ids = new VocabularyTable(["a", "b"], { oovBuckets: 1 });
    inner = { seen: new MutableTable("string", "int64") };
    noise = new tf.random.Generator(1);
  }
  const signaturesOf = (text) => ({
    serving_default: {
      inputs: { words: WORDS },
      fn: ({ words }) => ({
        ids: text.ids.lookup(words),
        seen: text.inner.seen.lookup(words),
        noise: text.noise.normal([]),
      }),
    },
  });

  test("go into checkpoints, and are freed with it", () => {
    using folder = scratch();
    const [saved, restored] = [new Text(), new Text()];
    const checkpointOf = (objects) => new tf.Checkpoint(objects, { directory: folder.file("saved") });
    saved.inner.seen.insert(["a"], [5]);
    restored.inner.seen.insert(["stale"], [1]);
    checkpointOf({ text: saved }).save();
    expect(checkpointOf({ text: restored }).restore().unused).toEqual([]);
    expect(restored.inner.seen.lookup(["a", "stale"]).toArray()).toEqual([5n, -1n]);
    const other = { text: { inner: { seen: new MutableTable("string", "float32") } } };
    expect(() => checkpointOf(other).restore()).toThrow("table-values");
    restored.dispose();
    expect([restored.ids.disposed, restored.inner.seen.disposed]).toEqual([true, true]);
  });

  test("are saved with a model", () => {
    using folder = scratch();
    using text = new Text();
    text.inner.seen.insert(["b"], [5]);
    tf.saveModel(folder.file("model"), { signatures: signaturesOf(text), variables: text });
    using model = tf.loadSavedModel(folder.file("model"));
    const { ids, seen } = model.run({ words: ["b", "z"] });
    expect([ids.toArray(), seen.toArray()]).toEqual([
      [1n, 2n],
      [5n, -1n],
    ]);
  });

  test.skipIf(!hasPython)(
    "load in Python, from a model and from a checkpoint",
    () => {
      using folder = scratch();
      using text = new Text();
      text.inner.seen.insert(["b"], [5]);
      tf.saveModel(folder.file("model"), { signatures: signaturesOf(text), variables: text });
      const prefix = new tf.Checkpoint({ seen: text.inner.seen }, { directory: folder.file("saved") }).save();
      const printed = runPython(
        `import sys, tensorflow as tf
model = tf.saved_model.load(sys.argv[1])
out = model.signatures["serving_default"](words=tf.constant(["b", "z"]))
seen = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, -1)
tf.train.Checkpoint(seen=seen).restore(sys.argv[2]).assert_consumed()
print(out["ids"].numpy(), out["seen"].numpy(), "%.4f" % out["noise"], seen.lookup("b").numpy())`,
        [folder.file("model"), prefix],
      );
      expect(printed.trim()).toBe("[1 2] [ 5 -1] 0.4384 5");
    },
    120_000,
  );
});
