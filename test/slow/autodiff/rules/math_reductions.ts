import { describe } from "bun:test";
import * as tf from "../../../../mod.ts";
import { testByDifferences } from "../../../support/gradients.ts";

/** Distinct numbers, none of them 0. */
function filled(...shape: number[]) {
  const size = shape.reduce((a, b) => a * b, 1);
  return tf.tensor(
    Float64Array.from({ length: size }, (_, i) => Math.sin(i * 1.7 + 0.4) * 1.2),
    { shape },
  );
}

/** A case of first and second derivatives for each of several ops. */
const twice = (names: string, note: string, shapes: number[][], rest: unknown[] = [], attrs = {}) =>
  Object.fromEntries(
    names.split(" ").map((name) => [
      `${name} ${note}`,
      {
        inputs: () => shapes.map((shape) => filled(...shape)),
        f: (...xs) => tf.call(name, [...xs, ...rest], attrs),
        order: 2,
      },
    ]),
  );

describe("products", () => {
  for (const [a, b] of [
    [false, false],
    [false, true],
    [true, false],
    [true, true],
  ]) {
    const [left, right] = [a ? [3, 2] : [2, 3], b ? [4, 3] : [3, 4]];
    const note = `of A${a ? "'" : ""} and B${b ? "'" : ""}`;
    testByDifferences({
      ...twice("MatMul", note, [left, right], [], { transpose_a: a, transpose_b: b }),
      ...twice(
        "BatchMatMul",
        note,
        [
          [2, ...left],
          [2, ...right],
        ],
        [],
        { adj_x: a, adj_y: b },
      ),
      ...twice("BatchMatMulV2", note, [[2, ...left], right], [], { adj_x: a, adj_y: b }),
    });
  }
  testByDifferences({
    ...twice(
      "BatchMatMulV3",
      "broadcast both ways",
      [
        [2, 1, 1, 2],
        [3, 2, 1],
      ],
      [],
      { Tout: "float64" },
    ),
    ...twice("Cross", "of rows", [
      [2, 3],
      [2, 3],
    ]),
  });
});

describe("reductions", () => {
  const ALL = "Sum Mean Prod Max Min EuclideanNorm";
  testByDifferences({
    ...twice(ALL, "of everything", [[2, 3]], [[0, 1]]),
    ...twice(ALL, "over the outer axes", [[2, 3, 2]], [[-1, 0]]),
    ...twice(ALL, "that keeps its int64 axis", [[2, 3]], [1n], { keep_dims: true }),
    ...twice("Sum Mean Prod Max", "of a scalar", [[]], [new Int32Array()]),
    "Prod with zeros": {
      inputs: [
        [
          [2, 0, 3],
          [0, 0, 4],
        ],
      ],
      f: (x) => tf.ops.Prod(x, 1),
    },
  });
});

describe("scans", () => {
  const ALL = "Cumsum Cumprod CumulativeLogsumexp";
  testByDifferences({
    ...twice(ALL, "forwards", [[2, 3]], [-1]),
    ...twice(ALL, "backwards", [[3, 2]], [0], { reverse: true }),
    ...twice("Cumsum Cumprod", "exclusive", [[2, 3]], [1], { exclusive: true }),
  });
});

describe("segments", () => {
  const UNSORTED = "UnsortedSegmentSum UnsortedSegmentProd UnsortedSegmentMax UnsortedSegmentMin";
  const picks = [
    [3, 0, 3, 1],
    [0, 0, 2, 2],
  ];
  const sparse = (suffix: string) =>
    ["Sum", "Mean", "SqrtN"].map((kind) => `SparseSegment${kind}${suffix}`).join(" ");
  testByDifferences({
    ...twice(
      "SegmentSum SegmentMean SegmentProd SegmentMax SegmentMin",
      "with a gap",
      [[4, 2]],
      [[0, 0, 0, 2]],
    ),
    ...twice(UNSORTED, "with a dropped row", [[5, 2]], [[1, -1, 0, 1, 1], 2]),
    ...twice(
      UNSORTED,
      "with a matrix of ids",
      [[2, 2, 2]],
      [
        [
          [1n, 0n],
          [-3n, 1n],
        ],
        2,
      ],
    ),
    ...twice(sparse(""), "with a row taken twice", [[4, 2]], picks),
    ...twice(sparse(""), "with a sparse gradient", [[4, 2]], picks, { sparse_gradient: true }),
    ...twice(sparse("WithNumSegments"), "with a spare segment", [[4, 2]], [...picks, 4]),
    "UnsortedSegmentProd with zeros": {
      inputs: [[2, 0, 3, 0, 0, 4]],
      f: (x) => tf.ops.UnsortedSegmentProd(x, [0, 0, 0, 1, 1, 1], 2),
    },
  });
});

describe("sequences", () => {
  testByDifferences({
    LinSpace: { inputs: [0.5, 2], f: (start, stop) => tf.ops.LinSpace(start, stop, 4) },
  });
});
