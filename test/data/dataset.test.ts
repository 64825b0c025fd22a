import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { runScript } from "../support/process.ts";

const { Dataset } = tf;
type Numbers = tf.Dataset<tf.Tensor<"int64">>;

function* naturals(stop = Infinity) {
  for (let i = 0n; i < stop; i++) yield i;
}

const PIPELINES: Record<string, [(d: Numbers) => tf.Dataset<unknown>, unknown]> = {
  map: [(d) => d.map((x) => ({ y: x.mul(x) })).take(3), [{ y: 0n }, { y: 1n }, { y: 4n }]],
  filter: [(d) => d.filter((x) => x.greater(2)), [3n, 4n]],
  batch: [
    (d) => d.batch(3),
    [
      [0n, 1n, 2n],
      [3n, 4n],
    ],
  ],
  dropRemainder: [(d) => d.batch(3, { dropRemainder: true }).unbatch(), [0n, 1n, 2n]],
  paddedBatch: [
    (d) =>
      d
        .take(3)
        .map((x) => tf.ops.Fill(x.reshape([1]), x))
        .paddedBatch(3, { paddingValues: 9 }),
    [
      [
        [9n, 9n],
        [1n, 9n],
        [2n, 2n],
      ],
    ],
  ],
  repeat: [(d) => d.skip(3).repeat().take(5), [3n, 4n, 3n, 4n, 3n]],
  "repeat of nothing": [(d) => d.take(0).repeat(), []],
  shard: [(d) => d.shard(2, 1).cache().repeat(2).prefetch(), [1n, 3n, 1n, 3n]],
  zip: [(d) => Dataset.zip([d, d.skip(2)]).map((a: tf.Tensor, b: tf.Tensor) => a.add(b)), [2n, 4n, 6n]],
  concatenate: [
    (d) =>
      d
        .take(1)
        .map((x) => ({ a: x, b: x.add(1) }))
        .concatenate(d.skip(4).map((x) => ({ b: x.add(1), a: x }))),
    [
      { a: 0n, b: 1n },
      { a: 4n, b: 5n },
    ],
  ],
  flatMap: [(d) => d.take(3).flatMap((x) => Dataset.range(x).map((y) => y.add(x))), [1n, 2n, 3n]],
  interleave: [
    (d) =>
      d.interleave((x) => Dataset.fromTensors(x).repeat(3), {
        cycleLength: 2,
        blockLength: 2,
        numParallelCalls: 2,
      }),
    [0, 0, 1, 1, 0, 1, 2, 2, 3, 3, 2, 3, 4, 4, 4].map(BigInt),
  ],
};

for (const [source, make] of Object.entries({
  range: () => Dataset.range(5),
  iterable: () => Dataset.fromIterable(() => naturals(5)),
})) {
  describe(`from ${source}`, () => {
    for (const [name, [build, wanted]] of Object.entries(PIPELINES)) {
      test(`${name} gives the same on each pass, in either loop, and leaks nothing`, async () => {
        using dataset = build(make());
        expect(dataset.toArray()).toEqual(wanted as never);
        const before = tf.memory().tensors;
        let count = 0;
        for await (using _ of dataset) count++;
        for (using _ of dataset) break;
        for await (using _ of dataset) break;
        expect(count).toBe((wanted as unknown[]).length);
        expect(dataset.toArray()).toEqual(wanted as never);
        expect(tf.memory().tensors).toBeLessThanOrEqual(before);
      });
    }

    test("shuffle reorders each pass, and follows the global seed", () => {
      const passes = () => {
        tf.setRandomSeed(3);
        using dataset = make().repeat(4).shuffle(Infinity);
        tf.setRandomSeed(null);
        return [dataset.toArray(), dataset.toArray()];
      };
      const [first, second] = passes();
      expect(second).not.toEqual(first!);
      expect(second!.toSorted()).toEqual(first!.toSorted());
      expect(passes()).toEqual([first!, second!]);
    });

    test("a dataset outlives tidy and those it is made from, and sees its Variables change", () => {
      using scale = new tf.Variable(2n);
      const base = make().take(2);
      using scaled = tf.tidy(() => {
        const offset = tf.tensor(1n);
        return base.map((x) => x.add(offset).mul(scale));
      });
      base.dispose();
      expect(() => base.take(1)).toThrow("disposed");
      expect(scaled.toArray()).toEqual([2n, 4n]);
      scale.assign(3n);
      expect(scaled.toArray()).toEqual([3n, 6n]);
    });

    test("a failure in a function is thrown, and is not the end", () => {
      using dataset = make().map((x) => tf.ops.FloorDiv(1n, x));
      expect(() => dataset.toArray()).toThrow("division by zero");
    });
  });
}

test("slices keep their structure", () => {
  using dataset = Dataset.fromTensorSlices({
    x: [
      [1, 2],
      [3, 4],
    ],
    y: ["a", "b"],
  });
  expect(dataset.elementSpec).toEqual({
    x: { dtype: "float32", shape: [2] },
    y: { dtype: "string", shape: [] },
  });
  expect(dataset.toArray()).toEqual([
    { x: [1, 2], y: "a" },
    { x: [3, 4], y: "b" },
  ]);
  expect(
    [dataset, dataset.repeat(), dataset.filter(({ y }) => y.equal("a"))].map((d) => d.cardinality()),
  ).toEqual([2, Infinity, null]);
});

test("an endless async iterable is read lazily, and closed on break", async () => {
  let closed = false;
  async function* source() {
    try {
      yield* naturals();
    } finally {
      closed = true;
    }
  }
  using dataset = Dataset.fromIterable(source, { spec: { dtype: "int64", shape: [] } })
    .filter((x) => x.greater(5))
    .batch(2);
  for await (using batch of dataset) {
    expect(batch.toArray()).toEqual([6n, 7n]);
    break;
  }
  expect(closed).toBe(true);
  expect(() => dataset.toArray()).toThrow("for await");
});

test("misuse is explained", () => {
  expect(() => Dataset.fromIterable(naturals(2)).repeat(2).toArray()).toThrow("used up");
  expect(() => Dataset.fromTensorSlices({ a: [1], b: [1, 2] })).toThrow("first axes differ");
  expect(() => Dataset.range(3).batch(0)).toThrow("batch size");
  expect(() => Dataset.range(3).filter((() => true) as never)).toThrow("bool tensor");
  expect(() => Dataset.range(3).repeat().toArray()).toThrow("endless");
});

test("OUT_OF_RANGE in a function is not taken for the end", () => {
  using queue = tf.ops.FIFOQueueV2({ component_types: ["bool"], shapes: [[]] });
  tf.ops.QueueCloseV2(queue);
  const dequeue = () => tf.ops.QueueDequeueV2(queue, { component_types: ["bool"] })[0]!;
  const numbers = Dataset.range(3);
  for (using dataset of [
    numbers.map(dequeue),
    numbers.filter(dequeue),
    Dataset.fromIterable([1]).map(dequeue),
  ])
    expect(() => dataset.toArray()).toThrow("is closed");
});

test("a script ends cleanly with a prefetching pass still open", () => {
  const result = runScript(`
    const dataset = tf.Dataset.range(9).repeat().map((x) => x.add(1)).prefetch(50);
    console.log(String(dataset[Symbol.iterator]().next().value.item()));
    await dataset[Symbol.asyncIterator]().next();
    for await (const _ of dataset.take(2));
  `);
  expect(result).toMatchObject({ status: 0, stdout: "1\n", stderr: "" });
});
