import { describe, expect, test } from "bun:test";
import { sweep } from "../../ffi/reclaim.ts";
import * as tf from "../../mod.ts";

const { Dataset } = tf;
const numbers = (value) =>
  JSON.parse(JSON.stringify(value, (_, x) => (typeof x === "bigint" ? Number(x) : x)));
const values = (dataset) => numbers(dataset.toArray());

/** The same elements from tf.data, and from a JS iterable, whose stages are driven from JS. */
const SOURCES = {
  "from tf.data": (count) => Dataset.range(count),
  "from an iterable": (count) => Dataset.fromIterable(Array.from({ length: count }, (_, i) => BigInt(i))),
};

for (const [name, range] of Object.entries(SOURCES)) {
  describe(name, () => {
    const sequences = (lengths) =>
      range(lengths.length).map((i) =>
        tf.ops.Fill([tf.ops.GatherV2(Int32Array.from(lengths), i, 0)], i.add(1)),
      );

    test("enumerate", () => {
      expect(values(range(2).enumerate({ start: 5 }))).toEqual([
        [5, 0],
        [6, 1],
      ]);
      expect(range(2).enumerate().cardinality()).toBe(2);
      expect(range(2).repeat().enumerate().cardinality()).toBe(Infinity);
    });

    test("window", () => {
      const cases = [
        [3, {}, [[0, 1, 2], [3, 4, 5], [6]]],
        [3, { shift: 2 }, [[0, 1, 2], [2, 3, 4], [4, 5, 6], [6]]],
        [
          2,
          { shift: 4 },
          [
            [0, 1],
            [4, 5],
          ],
        ],
        [
          3,
          { shift: 1, stride: 2, dropRemainder: true },
          [
            [0, 2, 4],
            [1, 3, 5],
            [2, 4, 6],
          ],
        ],
        [2, { shift: 3, stride: 2 }, [[0, 2], [3, 5], [6]]],
      ];
      for (const [size, options, expected] of cases) {
        const windows = range(7).window(size, options);
        expect([values(windows), windows.cardinality()]).toEqual([expected, expected.length]);
        expect(values(windows.flatMap((window) => window.batch(size)))).toEqual(expected);
      }
      const pairs = range(3)
        .map((x) => [x, x.mul(2)])
        .window(2);
      expect(values(pairs.flatMap((a, b) => Dataset.zip(a, b).batch(2)))).toEqual([
        [
          [0, 1],
          [0, 2],
        ],
        [[2], [4]],
      ]);
      expect(
        values(
          range(4)
            .window(2)
            .map((window) => window.reduce(0n, (sum, x) => sum.add(x))),
        ),
      ).toEqual([1, 5]);
      expect(() => pairs.batch(2)).toThrow("flatMap");
    });

    test("reduce", () => {
      using source = range(5);
      sweep();
      const before = tf.memory().tensors;
      {
        using totals = source.reduce({ sum: 0n, count: 0 }, ({ sum, count }, x) => ({
          count: count.add(1),
          sum: sum.add(x),
        }));
        expect([totals.sum.item(), totals.count.item()]).toEqual([10n, 5]);
        using joined = source.reduce(new BigInt64Array(0), (all, x) => tf.ops.ConcatV2([all, [x]], 0));
        expect(numbers(joined.toArray())).toEqual([0, 1, 2, 3, 4]);
      }
      expect(tf.memory().tensors).toBe(before);
      expect(() => source.reduce(0, (_, x) => x)).toThrow("starts as float32");
      expect(() => source.repeat().reduce(0, (n) => n)).toThrow("endless");
    });

    test("bucketBySequenceLength", () => {
      const bucket = (...rest) =>
        values(sequences([1, 3, 2, 4, 1]).bucketBySequenceLength((x) => x.dim(0), ...rest));
      expect(bucket([3], 2)).toEqual([
        [
          [1, 0],
          [3, 3],
        ],
        [
          [2, 2, 2, 0],
          [4, 4, 4, 4],
        ],
        [[5]],
      ]);
      expect(
        bucket([3, 5], [3, 5, 1], { padToBucketBoundary: true, paddingValues: 9, dropRemainder: true }),
      ).toEqual([
        [
          [1, 9],
          [3, 3],
          [5, 9],
        ],
      ]);
      expect(bucket([2, 3, 4], 2, { noPadding: true })[0]).toEqual([[1], [5]]);
      expect(() => bucket([3], 2, { padToBucketBoundary: true })).toThrow("below the last boundary");
      expect(() => bucket([3], [2])).toThrow("2 buckets");
    });

    test("ragged batches", () => {
      const batches = sequences([1, 0, 2])
        .map((x) => ({ x, n: x.sum() }))
        .raggedBatch(2);
      expect(batches.elementSpec.x).toMatchObject({ kind: "ragged", shape: [-1, -1], raggedRank: 1 });
      expect(values(batches)).toEqual([
        { x: [[1], []], n: [1, 0] },
        { x: [[3, 3]], n: [6] },
      ]);
      expect(values(batches.map(({ x }) => x.toTensor()))).toEqual([[[1], [0]], [[3, 3]]]);
      expect(values(batches.map(({ x }) => x).unbatch())).toEqual([[1], [], [3, 3]]);
      expect(values(batches.batch(1))[0].x).toEqual([[[1], []]]);
    });

    test("sparse elements", () => {
      const rows = range(3).map((i) => new tf.SparseTensor(i.reshape([1, 1]), i.add(1).reshape([1]), [3]));
      const dense = (dataset) => values(dataset.map((x) => x.toTensor()));
      expect(dense(rows.batch(2))).toEqual([
        [
          [1, 0, 0],
          [0, 2, 0],
        ],
        [[0, 0, 3]],
      ]);
      expect(
        dense(
          rows
            .batch(2)
            .unbatch()
            .filter((x) => x.values.sum().greater(1)),
        ),
      ).toEqual([
        [0, 2, 0],
        [0, 0, 3],
      ]);
      expect(() => rows.paddedBatch(2)).toThrow("Use batch");
    });
  });
}

test("composites are sliced, given by iterables, and leave no tensor", async () => {
  using ragged = tf.RaggedTensor.fromRowLengths([1, 2, 3], [2, 0, 1]);
  using sparse = new tf.SparseTensor(
    [
      [0, 1],
      [2, 0],
    ],
    [5, 6],
    [3, 2],
  );
  sweep();
  const before = tf.memory().tensors;
  {
    using rows = Dataset.fromTensorSlices({ ragged, sparse });
    using batches = rows.batch(3);
    using whole = Dataset.fromTensors({ ragged, sparse });
    using fed = Dataset.fromIterable([{ ragged, sparse }]);
    using described = Dataset.fromIterable([{ ragged, sparse }], { spec: batches.elementSpec });
    for (const dataset of [batches, whole, fed, described]) {
      for await (using element of dataset) {
        expect(element.ragged.toArray()).toEqual([[1, 2], [], [3]]);
        expect([element.sparse.values.toArray(), element.sparse.shape]).toEqual([
          [5, 6],
          [3, 2],
        ]);
      }
    }
    expect(rows.toArray().map((row) => row.ragged)).toEqual([[1, 2], [], [3]]);
  }
  expect(tf.memory().tensors).toBe(before);
});

test("parseExample gives sparse and ragged features", () => {
  const records = [[1n, 2n], [], [3n]].map((ids) => tf.encodeExample({ ids, tags: ids.map(String), n: 1 }));
  const features = {
    ids: { dtype: "int64", kind: "ragged" },
    n: { dtype: "float32" },
    tags: { dtype: "string", kind: "sparse" },
  };
  const parsed = Dataset.fromIterable(records, { spec: { dtype: "string", shape: [] } });
  const dense = ({ ids, n, tags }) => [ids, n, tags.toTensor()];
  const expected = [
    [
      [[1, 2], [], [3]],
      [1, 1, 1],
      [
        ["1", "2"],
        ["", ""],
        ["3", ""],
      ],
    ],
  ];
  expect(
    values(
      parsed
        .batch(3)
        .map((batch) => tf.parseExample(batch, features))
        .map(dense),
    ),
  ).toEqual(expected);
  expect(
    values(
      parsed
        .map((one) => tf.parseExample(one, features))
        .raggedBatch(3)
        .map(dense),
    ),
  ).toEqual(expected);
  using one = tf.parseExample(records[0], features);
  expect([one.ids.toArray(), one.tags.shape]).toEqual([[1n, 2n], [2]]);
  expect(() => tf.parseExample(records, { ids: { ...features.ids, shape: [2] } })).toThrow("shape");
});
