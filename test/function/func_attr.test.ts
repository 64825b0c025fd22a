import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";

const { ops, compile, tensor: t } = tf;
const items = (tensors) => [...tensors].map((tensor) => tensor.item());
const numbers = () => ops.TensorSliceDataset([t([1, 2, 3, 4])], { output_shapes: [[]] });
const total = (dataset) => ops.ReduceDataset(dataset, [t(0)], [], { f: compile((sum, x) => sum.add(x)) })[0];

for (const [where, run] of [
  ["eagerly", (f) => f()],
  ["in a trace", (f) => compile(f)()],
]) {
  test(`branches get their own captures, ${where}`, () => {
    using v = new tf.Variable(10);
    const c = t(3);
    const [plus, times] = [compile((x) => x.add(v)), compile((x) => x.mul(c))];
    const choose = (p) => run(() => ops.If(p, [t(2)], { then_branch: plus, else_branch: times }));
    expect(items([...choose(true), ...choose(false)])).toEqual([12, 6]);
    v.assign(20);
    expect(items(run(() => ops.Case(1, [t(2)], { branches: [times, plus] })))).toEqual([22]);
    expect(items(run(() => ops.StatefulPartitionedCall([t(1)], { f: plus })))).toEqual([21]);
  });

  test(`loops hide their captures, and their state may grow, ${where}`, () => {
    using v = new tf.Variable(2);
    const limit = t(20);
    const attrs = { cond: compile((x) => x.less(limit)), body: compile((x) => x.mul(v)) };
    expect(items(run(() => ops.While([t(1)], attrs)))).toEqual([32]);
    const body = compile((_, x) => x.mul(v));
    expect(items(run(() => ops.For(0, 3, 1, [t(1)], { body })))).toEqual([8]);
    const growing = {
      cond: compile((x) => ops.Size(x).less(5)),
      body: compile((x) => ops.ConcatV2([x, x], 0)),
    };
    expect(run(() => ops.While([t([1])], growing)[0].sum()).item()).toBe(8);
  });

  test(`dataset ops trace on their elements, ${where}`, () => {
    using v = new tf.Variable(10);
    const result = run(() => {
      const scaled = ops.MapDataset(numbers(), [], { f: compile((x) => x.mul(v)) });
      const large = ops.FilterDataset(scaled, [], { predicate: compile((x) => x.greater(15)) });
      const sums = ops.ScanDataset(large, [t(0)], [], { f: compile((sum, x) => [sum.add(x), sum.add(x)]) });
      const twice = compile((x) => ops.TensorSliceDataset([ops.Pack([x, x])], { output_shapes: [[]] }));
      return total(ops.InterleaveDataset(sums, [], 2, 1, { f: twice }));
    });
    expect(result.item()).toBe(2 * (20 + 50 + 90));
  });
}

test("a graph takes a compiled function, which may be disposed before the run", () => {
  using graph = new tf.Graph();
  const c = t(3);
  const f = compile((x) => x.mul(c));
  const [y] = graph.build(() => ops.PartitionedCall([2], { f }));
  f.dispose();
  using session = new tf.Session(graph);
  expect(items(session.run([y]))).toEqual([6]);
});

test("an op with no list input embeds constants, refuses Variables and asks for a signature", () => {
  using v = new tf.Variable(1);
  const c = t(3);
  const signature = [{ dtype: "float32", shape: [] }];
  const gradient = (f) => ops.SymbolicGradient([t(2), t(1)], { f, Tout: ["float32"] });
  expect(() => gradient(compile((x) => x))).toThrow("Give tf.compile a signature");
  expect(() => gradient(compile((x) => x.mul(v), { signature }))).toThrow("uses a Variable");
  using graph = new tf.Graph();
  const dataset_factory = compile(() => ops.TensorDataset([c], { output_shapes: [[]] }));
  const element = { output_types: ["float32"], output_shapes: [[]] };
  const [next] = graph.build(() =>
    ops.IteratorGetNext(ops.OneShotIterator({ dataset_factory, ...element }), element),
  );
  using session = new tf.Session(graph);
  expect(items(session.run([next]))).toEqual([3]);
});

test("a function that does not fit the op is refused", () => {
  const f = compile((x) => x, { signature: [{ dtype: "int32" }] });
  expect(() => ops.MapDataset(numbers(), [], { f })).toThrow("has the signature");
  expect(() => ops.PartitionedCall([t(1)], { f: compile((x) => x), Tout: ["int32"] })).toThrow("makes Tout");
});
