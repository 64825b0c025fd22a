/** Jobs whose cost should be in step with their size. Each checks its result, and frees what it made. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as tf from "../../mod.ts";

export interface Job {
  title: string;
  /** The usual size. */
  size: number;
  /** A target for its time that is tighter than the suite's. */
  most?: number;
  run(size: number): void;
}

function check(found: unknown, wanted: number): void {
  if (found !== wanted) throw new Error(`The result is ${found}, not ${wanted}`);
}

function typedElements(size: number): void {
  // Both sizes are past the caches, and past the size from which malloc maps fresh pages.
  using x = tf.tensor(new Float64Array(size).fill(1));
  using y = x.add(x);
  check(y.data()[size - 1], 2);
}

function nestedElements(size: number): void {
  using x = tf.tensor(Array.from({ length: size / 100 }, () => new Array<number>(100).fill(1)));
  using y = x.add(x);
  check((y.toArray() as number[][]).length, size / 100);
}

function strings(size: number): void {
  using x = tf.tensor(Array.from({ length: size }, (_, i) => `${i} is too long to be stored inline`));
  using y = tf.ops.StringUpper(x);
  check((y.toArray() as string[]).length, size);
}

/** Not a chain of Neg, which cancels in pairs: TensorFlow's own optimizer takes quadratic time over that. */
function chain(x: tf.Tensor, length: number): tf.Tensor {
  let y = x;
  for (let i = 0; i < length; i++) y = tf.ops.Sin(y);
  return y;
}

function chainGraph(size: number): tf.Graph {
  const graph = new tf.Graph();
  graph.build(() => tf.ops.Identity(chain(tf.placeholder("float32", { name: "x" }), size), { name: "y" }));
  return graph;
}

function buildGraph(size: number): void {
  using graph = chainGraph(size);
  using copy = tf.Graph.from(graph.toBytes());
  check(copy.operation("y").inputs.length, 1);
}

function runGraph(size: number): void {
  using graph = chainGraph(size);
  using session = new tf.Session(graph);
  using y = session.run("y", { x: 0 });
  check(y.item(), 0);
}

function tape(size: number): void {
  tf.tidy(() => {
    using x = new tf.Variable(0);
    using tape = new tf.GradientTape();
    const y = tape.record(() => chain(x.mul(2), size));
    check(tape.gradient(y, [x])[0]!.item(), 2);
  });
}

/** Tracing, the backward pass, and TensorFlow's preparing of both. */
function firstGradient(size: number): void {
  using f = tf.compile((x: tf.Tensor) => {
    let y = x;
    for (let i = 0; i < size; i += 4) y = y.mul(0.5).add(y).tanh().div(1.5);
    return y;
  });
  tf.tidy(() => check(Math.round(Number(tf.grad(f)(0)!.item())), 1));
}

function records(size: number): void {
  const folder = mkdtempSync(join(tmpdir(), "tfi-bench-"));
  try {
    const path = join(folder, "records.tfrecord");
    const record = new Uint8Array(100);
    const writer = new tf.RecordWriter(path);
    for (let i = 0; i < size; i++) writer.write(record);
    writer.close();
    let bytes = 0;
    for (const { length } of tf.readRecords(path)) bytes += length;
    check(bytes, size * record.length);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export const JOBS: Record<string, Job> = {
  typed: { title: "elements of a typed array, in, added and out", size: 4_200_000, run: typedElements },
  nested: { title: "elements of nested arrays, in, added and out", size: 500_000, run: nestedElements },
  strings: { title: "strings, in, through an op and out", size: 30_000, run: strings },
  build: { title: "graph nodes, built, exported and imported", size: 2000, run: buildGraph },
  run: { title: "graph nodes, built and run once", size: 1000, run: runGraph },
  tape: { title: "ops on a tape, and their gradient", size: 10_000, run: tape },
  gradient: {
    title: "ops in a compiled function, and its first gradient",
    size: 600,
    most: 1.15,
    run: firstGradient,
  },
  records: { title: "records, written and read", size: 100_000, run: records },
};
