import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";
import { scratch } from "../support/process.ts";
import { expectError } from "../support/shared.ts";
import { expectClose } from "./cases.ts";

const { nn } = tf;
const refuses = (action, pattern) => tf.tidy(() => expectError(action, "INVALID_ARGUMENT", pattern));
const tidyTest = (name, body) => test(name, () => void tf.tidy(body));
const CORPUS = ["The cat sat.", "The cat!", "The"];

function adapted(options = {}, data = CORPUS) {
  const layer = new nn.TextVectorization(options);
  layer.adapt(data);
  return layer;
}

tidyTest("TextVectorization numbers words by how common they are", () => {
  using words = adapted();
  expect(words.getVocabulary()).toEqual(["", "[UNK]", "the", "cat", "sat"]);
  expect(words.forward(["the cat ran", "Sat"]).toArray()).toEqual([
    [2n, 3n, 1n],
    [4n, 0n, 0n],
  ]);
  using few = adapted({ maxTokens: 3, outputSequenceLength: 2, ragged: true });
  expect(few.forward(["the cat the", "", "the"]).toArray()).toEqual([[2n, 1n], [], [2n]]);
});

tidyTest("it marks, counts or weighs the words of each text", () => {
  const vectors = (outputMode, sparse = false) => {
    using layer = adapted({ outputMode, sparse });
    return layer.forward(["sat sat dog", ""]).toArray();
  };
  expect(vectors("multi_hot")).toEqual([
    [1, 0, 0, 1],
    [0, 0, 0, 0],
  ]);
  expect(vectors("count", true)).toEqual([
    [1, 0, 0, 2],
    [0, 0, 0, 0],
  ]);
  const idf = [3, 2, 1].map((documents) => Math.log(1 + 3 / (1 + documents)));
  expectClose(vectors("tf_idf")[0], [(idf[0] + idf[1] + idf[2]) / 3, 0, 0, 2 * idf[2]]);
});

tidyTest("adapt learns the same from a dataset, with labels or not, and from any iterable", () => {
  using lines = tf.Dataset.fromTensorSlices(tf.tensor(CORPUS));
  using labelled = tf.Dataset.fromTensorSlices([tf.tensor(CORPUS), tf.tensor([0, 1, 0])]);
  using batches = labelled.batch(2);
  using whole = adapted({ outputMode: "tf_idf" });
  for (const data of [lines, batches, new Set(CORPUS)]) {
    using layer = adapted({ outputMode: "tf_idf" }, data);
    expect(layer.forward(CORPUS).toArray()).toEqual(whole.forward(CORPUS).toArray());
  }
});

tidyTest("it works in a dataset's map, and on an empty batch", () => {
  using lines = tf.Dataset.fromTensorSlices(tf.tensor(CORPUS));
  using words = adapted({ outputSequenceLength: 2 });
  using ids = lines.map((line) => words.forward(line));
  expect(Array.from(ids, (row) => row.toArray())).toEqual([
    [2n, 3n],
    [2n, 3n],
    [2n, 0n],
  ]);
  const none = tf.tensor([], { dtype: "string" });
  using counts = adapted({ outputMode: "count", sparse: true });
  expect([words.forward(none).shape, counts.forward(none).shape]).toEqual([
    [0, 2],
    [0, 4],
  ]);
});

tidyTest("what a layer has learnt survives a checkpoint and an export", () => {
  using dir = scratch();
  const make = () => ({
    words: new nn.Sequential([new nn.TextVectorization({ outputMode: "tf_idf" }), new nn.Dense(2)]),
    bins: new nn.Discretization({ numBins: 2 }),
  });
  const run = ({ words, bins }, text) => ({ y: words.forward(text), bin: bins.forward([1, 9]) });
  const read = ({ y, bin }) => [y.toArray(), bin.toArray()];
  const [first, second] = [make(), make()];
  first.words.layers[0].adapt(CORPUS);
  first.bins.adapt([1, 2, 8, 9]);
  const text = tf.tensor(["the dog sat"]);
  const want = read(run(first, text));
  const saved = new tf.Checkpoint(first, { directory: dir.file("learnt") });
  const restored = new tf.Checkpoint(second);
  restored.restore(saved.save());
  expect(read(run(second, text))).toEqual(want);

  const inputs = { text: { dtype: "string", shape: [null] } };
  tf.saveModel(dir.file("model"), {
    signatures: { serving_default: { fn: ({ text }) => run(second, text), inputs } },
  });
  for (const layer of [first, second].flatMap(Object.values)) layer.dispose();
  using model = tf.loadModel(dir.file("model"));
  const { y, bin } = model.run({ text });
  expectClose(y, want[0], 1e-6); // A session fuses the product and the bias, and so rounds otherwise.
  expect(bin.toArray()).toEqual(want[1]);
});

tidyTest("a model of ids can be built before it has a vocabulary, but not run", () => {
  using model = new nn.Sequential([new nn.TextVectorization(), new nn.Embedding(9, 2)]).build([null]);
  using compiled = tf.compile((text) => model.forward(text));
  const text = tf.tensor(["the cat"]);
  refuses(() => compiled(text), /no vocabulary/);
  model.layers[0].adapt(CORPUS);
  expect(compiled(text).shape).toEqual([1, 2, 2]);
});

tidyTest("a lookup keeps ragged rows, reads a file, and can be inverted", () => {
  using dir = scratch();
  writeFileSync(dir.file("colours.txt"), "\uFEFFred\r\ngreen\r\n");
  using ids = new nn.StringLookup({ vocabulary: dir.file("colours.txt"), maskToken: "" });
  using names = new nn.StringLookup({ vocabulary: ids.getVocabulary(), maskToken: "", invert: true });
  const found = ids.forward([["green", "", "mauve"], ["red"]]);
  expect(found.toArray()).toEqual([[3n, 0n, 1n], [2n]]);
  expect(names.forward(found).toArray()).toEqual([["green", "", "[UNK]"], ["red"]]);
  using large = new nn.IntegerLookup({ vocabulary: [2 ** 40, 2 ** 40 + 1], numOovIndices: 2 });
  expect(large.forward([2 ** 40 + 1, 6, -3]).toArray()).toEqual([3n, 0n, 1n]);
});

tidyTest("hashes and crosses are those in Keras's manual", () => {
  const letters = ["A", "B", "C", "D", "E"];
  expect(new nn.Hashing(3).forward(letters).toArray()).toEqual([1n, 0n, 1n, 1n, 2n]);
  expect(new nn.Hashing(3, { salt: [133, 137] }).forward(letters).toArray()).toEqual([1n, 2n, 1n, 0n, 2n]);
  const features = [
    ["A", "B", "A", "B", "A"],
    [101, 101, 101, 102, 102],
  ];
  expect(new nn.HashedCrossing(5).forward(features).toArray()).toEqual([1n, 4n, 1n, 1n, 3n]);
});

tidyTest("CategoryEncoding takes ragged and sparse ids, and leaves out those it has no place for", () => {
  const counts = new nn.CategoryEncoding(3, { outputMode: "count" });
  expect(counts.forward([[2, 2, 3], [], [-1, 0]]).toArray()).toEqual([
    [0, 0, 2],
    [0, 0, 0],
    [1, 0, 0],
  ]);
  expect(counts.forward(new tf.SparseTensor([[1, 0]], [1n], [2, 5])).toArray()).toEqual([
    [0, 0, 0],
    [0, 1, 0],
  ]);
});

tidyTest("Discretization finds quantiles within epsilon, even of sorted batches", () => {
  using bins = new nn.Discretization({ numBins: 4 });
  function* batches() {
    for (let start = 0; start < 20_000; start += 100)
      yield Float32Array.from({ length: 100 }, (_, i) => start + i);
    yield [NaN];
  }
  bins.adapt(batches());
  for (const [i, boundary] of bins.binBoundaries.toArray().entries())
    expect(Math.abs(boundary / 20_000 - (i + 1) / 4)).toBeLessThan(0.01);
  using given = new nn.Discretization({ binBoundaries: [0.7, 1e12] });
  expect(given.forward(tf.tensor([0.6, 0.7])).toArray()).toEqual([0n, 1n]);
  expect(given.forward([1e12 - 1, 1e12]).toArray()).toEqual([1n, 2n]);
});

test("bad options and inputs are refused, and a vocabulary stays as it was", () => {
  using strict = new nn.StringLookup({ vocabulary: ["a"], numOovIndices: 0 });
  refuses(() => strict.forward(["a", "zebra"]), /zebra/);
  refuses(() => strict.forward(tf.ones([1])), /takes strings, not float32/);
  refuses(() => strict.setVocabulary(["b", "c", "b"]), /"b" more than once/);
  refuses(() => strict.adapt([]), /no tokens/);
  expect(strict.getVocabulary()).toEqual(["a"]);
  refuses(() => new nn.StringLookup({ vocabulary: ["a", "b"], maxTokens: 2 }), /3 ids, and maxTokens is 2/);
  refuses(() => new nn.StringLookup({ vocabulary: ["a"], outputMode: "tf_idf" }), /idfWeights/);
  refuses(
    () => new nn.TextVectorization({ outputMode: "count", outputSequenceLength: 3 }),
    /outputMode "int"/,
  );
  refuses(() => new nn.Discretization({ binBoundaries: [2, 1] }), /rising/);
  refuses(() => new nn.HashedCrossing(3).forward([["a"], ["b", "c"]]), /one shape/);
  using words = adapted();
  refuses(() => words.forward([["a", "b"]]), /\[batch\] or \[batch, 1\], not \[1, 2\]/);
});

test("text layers leave no tensor behind", () => {
  const round = () => {
    using words = adapted({ outputMode: "tf_idf", ngrams: 2, sparse: true });
    using bins = new nn.Discretization({ numBins: 2 });
    bins.adapt([1, 2]);
    words.getVocabulary();
    using _a = words.forward(CORPUS);
    using _b = bins.forward([1]);
  };
  round();
  const before = settledMemory();
  round();
  expect(tf.memory()).toEqual(before);
});
