import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

const { ops } = tf;
const types = { key_dtype: "int64", value_dtype: "int64" };
const longs = (...values) => tf.tensor(values, { dtype: "int64" });
const queue = (attrs = {}) => ops.FIFOQueueV2({ component_types: ["float32"], ...attrs });

const TABLES = {
  HashTableV2: (attrs) => ops.HashTableV2({ ...types, ...attrs }),
  MutableHashTableV2: (attrs) => ops.MutableHashTableV2({ ...types, ...attrs }),
};

describe("a call with no shared_name makes a resource of its own", () => {
  for (const [name, make] of Object.entries(TABLES)) {
    test(name, () => {
      tf.tidy(() => {
        const [first, second] = [make(), make()];
        ops.LookupTableImportV2(first, longs(1), longs(10));
        ops.LookupTableImportV2(second, longs(1), longs(20));
        expect([first, second].map((table) => ops.LookupTableFindV2(table, 1n, 0n).item())).toEqual([
          10n,
          20n,
        ]);

        const attrs = { shared_name: `shared_${name}` };
        ops.LookupTableImportV2(make(attrs), longs(1), longs(10));
        expect(ops.LookupTableSizeV2(make(attrs)).item()).toBe(1n);
      });
    });
  }

  test("tables of tensors, and dense tables", () => {
    const makers = [
      [() => ops.MutableHashTableOfTensorsV2({ ...types, value_shape: [1] }), [[5n]]],
      [() => ops.MutableDenseHashTableV2(-1n, -2n, { value_dtype: "int64", initial_num_buckets: 8 }), [5n]],
    ];
    for (const [make, values] of makers) {
      using first = make();
      using second = make();
      ops.LookupTableInsertV2(first, [1n], values);
      expect([first, second].map((table) => ops.LookupTableSizeV2(table).item())).toEqual([1n, 0n]);
    }
  });

  test("queues", () => {
    for (const name of ["FIFOQueueV2", "PaddingFIFOQueueV2", "RandomShuffleQueueV2"]) {
      const attrs = { component_types: ["float32"], shapes: [[]] };
      using first = ops[name](attrs);
      using second = ops[name](attrs);
      ops.QueueEnqueueV2(first, [1]);
      expect([first, second].map((one) => ops.QueueSizeV2(one).item())).toEqual([1, 0]);
    }
  });

  test("iterators", () => {
    const element = { output_types: ["int64"], output_shapes: [[]] };
    tf.tidy(() => {
      const iterators = [0, 5].map((start) => {
        const iterator = ops.IteratorV2({ shared_name: "", container: "", ...element });
        ops.MakeIterator(ops.RangeDataset(start, 9, 1, element), iterator);
        return iterator;
      });
      expect(iterators.map((one) => ops.IteratorGetNext(one, element)[0].item())).toEqual([0n, 5n]);
    });
  });

  test("accumulators", () => {
    using first = ops.ResourceConditionalAccumulator({ dtype: "float32", shape: [] });
    using second = ops.ResourceConditionalAccumulator({ dtype: "float32", shape: [] });
    ops.ResourceAccumulatorApplyGradient(first, 0, 1);
    expect([first, second].map((one) => ops.ResourceAccumulatorNumAccumulated(one).item())).toEqual([1, 0]);
  });
});

test("a queue lives as long as any handle that came from its own", () => {
  const original = queue();
  using copy = ops.Identity(original);
  ops.QueueEnqueueV2(original, [7]);
  original.dispose();
  expect(ops.QueueDequeueV2(copy, { component_types: ["float32"] })[0].item()).toBe(7);
});

test("a queue is destroyed with its last handle", () => {
  const original = queue();
  // Inside a variant, the handle is only a name.
  using wrapped = ops.OptionalFromValue([original]);
  using name = ops.OptionalGetValue(wrapped, { output_types: ["resource"], output_shapes: [[]] });
  expect(ops.QueueSizeV2(name[0]).item()).toBe(0);
  original.dispose();
  expectError(() => ops.QueueSizeV2(name[0]), "NOT_FOUND", /does not exist/);
});

test("a seeded stream goes on while other seeds come and go", () => {
  const draw = (seed) => tf.tidy(() => ops.RandomUniform([2], { dtype: "float64", seed }).toArray().join());
  tf.clearCaches();
  const expected = [draw(1), draw(1), draw(5000), draw(5000)];
  tf.clearCaches();
  expect(draw(1)).toBe(expected[0]);
  for (let seed = 2; seed < 1100; seed++) draw(seed);
  expect([draw(5000), draw(5000)]).toEqual(expected.slice(2));
  for (let seed = 1100; seed < 1400; seed++) draw(seed);
  expect(draw(1)).toBe(expected[1]);
  expect(expected).not.toContain(draw(5000));
  tf.clearCaches();
});
