import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";
import { expectError } from "../support/shared.ts";

const { SGD, Adam, AdamW, RMSProp, Adagrad, schedules } = tf.optimizers;

const KINDS = {
  SGD: (options) => new SGD(options),
  "SGD with momentum": (options) => new SGD({ momentum: 0.9, nesterov: true, ...options }),
  Adam: (options) => new Adam(options),
  AdamW: (options) => new AdamW({ weightDecay: 0.1, ...options }),
  RMSProp: (options) => new RMSProp(options),
  "centered RMSProp": (options) => new RMSProp({ centered: true, momentum: 0.5, ...options }),
  Adagrad: (options) => new Adagrad(options),
};

function expectClose(got, wanted, digits = 5) {
  expect(got.length).toBe(wanted.length);
  for (const [i, value] of [...got].entries()) expect(value).toBeCloseTo(wanted[i], digits);
}

const slices = (values, indices, shape) =>
  new tf.IndexedSlices(
    tf.tensor(values),
    tf.tensor(indices, { dtype: "int32" }),
    tf.tensor(shape, { dtype: "int32" }),
  );

for (const [name, create] of Object.entries(KINDS)) {
  describe(name, () => {
    /** Five steps on rows 0 and 2 of a table, with row 2 read twice. */
    function train({ dtype = "float32", sparse = false, compile, ...options }) {
      using table = new tf.Variable(
        [
          [1, 2],
          [3, 4],
          [-1, 0.5],
        ],
        { dtype },
      );
      using optimizer = create({ learningRate: 0.05, ...options });
      const rows = () => (sparse ? table : table.mul(1)).gather([2, 0, 2]);
      const body = () => optimizer.minimize(() => rows().square().sum());
      using compiled = compile && tf.compile(body, compile);
      for (let i = 0; i < 5; i++) tf.tidy(() => void (compiled ?? body)());
      expect(optimizer.step.item()).toBe(5n);
      return [...table.data()];
    }

    test("a sparse step sums repeated rows, clips as a dense one does, and leaves other rows alone", () => {
      for (const clip of [{}, { clipValue: 2.5 }, { clipNorm: 1 }, { globalClipNorm: 1 }]) {
        const dense = train(clip).toSpliced(2, 2, 3, 4);
        expectClose(train({ sparse: true, ...clip }), dense);
        expectClose(train({ sparse: true, compile: {}, ...clip }), dense);
      }
    });

    test("compiled steps match eager ones", () => expectClose(train({ compile: {} }), train({})));

    test("trains float64, float16 and bfloat16", () => {
      for (const sparse of [false, true]) {
        const single = train({ sparse });
        expectClose(train({ sparse, dtype: "float64" }), single, 4);
        expectClose(train({ sparse, dtype: "float16" }), single, 2);
        expectClose(train({ sparse, dtype: "bfloat16", compile: {} }), single, 1);
      }
    });

    test("eager steps leak nothing, and dispose frees the slots", () => {
      const before = settledMemory().tensors;
      {
        using table = new tf.Variable([[1], [2]]);
        using half = new tf.Variable([1], { dtype: "float16" });
        using optimizer = create({
          globalClipNorm: 1,
          learningRate: schedules.cosine(0.1, { decaySteps: 9 }),
        });
        const step = () =>
          optimizer.minimize(() => table.gather([1]).sum().add(half.cast("float32").sum())).dispose();
        step();
        const warm = tf.memory().tensors;
        for (let i = 0; i < 5; i++) step();
        expect(tf.memory().tensors).toBe(warm);
      }
      expect(tf.memory().tensors).toBe(before);
    });
  });
}

test("first steps follow the formulas", () => {
  const after = (optimizer, steps = 1) => {
    using w = new tf.Variable(1, { dtype: "float64" });
    for (let i = 0; i < steps; i++) optimizer.apply([2], [w]);
    return w.item();
  };
  const adamStep = (0.001 * Math.sqrt(0.001) * 2) / (Math.sqrt(0.004) + 1e-7);
  expect(after(new SGD())).toBeCloseTo(0.98, 14);
  expect(after(new SGD({ momentum: 0.5 }), 2)).toBeCloseTo(0.95, 14);
  expect(after(new SGD({ momentum: 0.5, nesterov: true }))).toBeCloseTo(0.97, 14);
  expect(after(new Adam())).toBeCloseTo(1 - adamStep, 14);
  expect(after(new AdamW())).toBeCloseTo(1 - 4e-6 - adamStep, 14);
  expect(after(new AdamW({ excludeFromDecay: (v) => v.rank === 0 }))).toBeCloseTo(1 - adamStep, 14);
  expect(after(new RMSProp())).toBeCloseTo(1 - 0.002 / Math.sqrt(0.4 + 1e-7), 14);
  expect(after(new Adagrad())).toBeCloseTo(1 - 0.002 / Math.sqrt(4.1 + 1e-7), 14);
});

test("clipping bounds elements, each norm or the joint norm, and passes zeros", () => {
  const moved = (clip, gradients = [[3, 4], [-12]]) => {
    const variables = [new tf.Variable([0, 0]), new tf.Variable([0])];
    new SGD({ learningRate: 1, ...clip }).apply(gradients, variables);
    return variables.flatMap((v) => v.toArray());
  };
  expectClose(moved({ clipValue: 3.5 }), [-3, -3.5, 3.5]);
  expectClose(moved({ clipNorm: 6 }), [-3, -4, 6]);
  expectClose(moved({ globalClipNorm: 6.5 }), [-1.5, -2, 6]);
  expectClose(moved({ clipNorm: 1 }, [[0, 0], [0]]), [0, 0, 0]);
  expectClose(moved({ clipNorm: 5 }, [[3e30, 4e30], [1]]), [-3, -4, -1]);
});

test("changes too small for 16 bits add up, and an assignment is still respected", () => {
  using w = new tf.Variable(1, { dtype: "bfloat16" });
  using optimizer = new SGD({ learningRate: 2 ** -10 });
  for (let i = 0; i < 16; i++) optimizer.apply([1], [w]);
  expect(w.item()).toBe(1 - 2 ** -6);
  optimizer.apply([1], [w.assign(8)]);
  expect(w.item()).toBe(8);
});

test("a new learning rate reaches a compiled step", () => {
  using w = new tf.Variable(0);
  using optimizer = new SGD({ learningRate: 1 });
  using step = tf.compile(() => optimizer.minimize(() => w.mul(1)));
  step();
  optimizer.learningRate = 0.25;
  step();
  expect([w.item(), optimizer.learningRate]).toEqual([-1.25, 0.25]);
});

test("any function of the step is a schedule", () => {
  using w = new tf.Variable(0);
  using optimizer = new SGD({ learningRate: (step) => step.mul(0.5).add(1) });
  using step = tf.compile(() => optimizer.minimize(() => w.mul(1)));
  for (let i = 0; i < 3; i++) step();
  expect([w.item(), optimizer.learningRate]).toEqual([-4.5, 2.5]);
  expectError(() => (optimizer.learningRate = 1), "INVALID_ARGUMENT", /follows a schedule/);
});

test("the schedules have their stated values", () => {
  const at = (curve, steps) => curve(steps).data();
  expectClose(at(schedules.exponential(8, { decaySteps: 2, decayRate: 0.25 }), [0, 1, 4]), [8, 4, 0.5]);
  expectClose(
    at(schedules.exponential(8, { decaySteps: 2, decayRate: 0.5, staircase: true }), [1, 2]),
    [8, 4],
  );
  const cosine = schedules.cosine(2, { warmupSteps: 4, decaySteps: 10, alpha: 0.5 });
  expectClose(at(cosine, [0, 2, 4, 9, 14, 99]), [0, 1, 2, 1.5, 1, 1]);
  expectClose(at(schedules.piecewise([2, 5], [3, 2, 1]), [0, 2, 3, 5, 6]), [3, 3, 2, 2, 1]);
  expect(schedules.piecewise([], [3])(7).item()).toBe(3);
});

test("slots can first be needed in a later trace, in a loop, or under XLA", () => {
  const [a, b, c, d] = [1, 1, 1, 1].map((value) => new tf.Variable(value));
  using optimizer = new SGD({ learningRate: 0.25, momentum: 0.5 });
  const descend = (v) => optimizer.minimize(() => v.mul(1));
  using step = tf.compile(descend);
  for (const v of [a, b, a, b]) step(v);
  using loop = tf.compile(() =>
    tf.whileLoop(
      (i) => i.less(2),
      (i) => descend(c) && i.add(1),
      tf.tensor(0),
    ),
  );
  loop();
  using fused = tf.compile(() => descend(d), { xla: true });
  fused();
  fused();
  expect([a, b, c, d].map((v) => v.item())).toEqual([0.375, 0.375, 0.375, 0.375]);
  expect(optimizer.slotsOf(b).get("momentum").item()).toBe(-0.375);
});

test("frozen variables and null gradients are passed over", () => {
  const [a, b, frozen] = [true, true, false].map((trainable) => new tf.Variable(1, { trainable }));
  using optimizer = new Adam();
  optimizer.apply([1, null, 1], [a, b, frozen]);
  expect([a, b, frozen].map((v) => v.item() < 1)).toEqual([true, false, false]);
  expect(optimizer.slotsOf(b)).toBeUndefined();
});

test("a bad gradient is refused before any variable changes", () => {
  const variables = [new tf.Variable([1]), new tf.Variable([[1], [2]], { name: "table" })];
  using optimizer = new Adam();
  const refuses = (gradients, pattern, to = variables) =>
    expectError(() => optimizer.apply(gradients, to), "INVALID_ARGUMENT", pattern);
  refuses([null, null], /no trainable variable has a gradient/);
  refuses([[1]], /one for each of 2 variables/);
  refuses([[1], [1, 2]], /"table": expected float32 \[2, 1\], and it is float32 \[2\]/);
  refuses([[1], tf.tensor([[1], [2]], { dtype: "float64" })], /it is float64/);
  refuses([[1], slices([[1], [1]], [0, 2], [2, 1])], /"table".*not in \[0, 2\)/);
  refuses([[1], slices([[1]], [0, 1], [2, 1])], /expected float32 \[2, 1\]/);
  refuses([[1], [1]], /listed twice/, [variables[0], variables[0]]);
  refuses([[1]], /not a Variable/, [tf.tensor([1])]);
  expectError(() => optimizer.minimize(() => tf.tensor(1)), "INVALID_ARGUMENT", /no gradient/);
  expect([variables[0].item(), optimizer.step.item()]).toEqual([1, 0n]);
});

test("bad options are refused by name", () => {
  const refuses = (create, pattern) => expectError(create, "INVALID_ARGUMENT", pattern);
  refuses(() => new Adam({ learning_rate: 1 }), /Did you mean "learningRate"/);
  refuses(() => new Adam(0.1), /options must be an object/);
  refuses(() => new Adam({ beta2: 1 }), /beta2/);
  refuses(() => new SGD({ learningRate: Number.NaN }), /learningRate/);
  refuses(() => new SGD({ clipNorm: 1, clipValue: 1 }), /Choose one/);
  refuses(() => schedules.cosine(1, {}), /decaySteps/);
  refuses(() => schedules.piecewise([5, 5], [1, 2, 3]), /boundaries\[1\]/);
  refuses(() => new SGD({ learningRate: () => [1, 2] }).learningRate, /must give a scalar/);
});

test("a lookup of no rows changes nothing, and one of unknown size compiles", () => {
  for (const create of Object.values(KINDS)) {
    using table = new tf.Variable([[1], [2]]);
    using optimizer = create({ clipNorm: 1 });
    const body = (ids) => optimizer.minimize(() => table.gather(ids).sum());
    using step = tf.compile(body, { signature: [{ dtype: "int64", shape: [null, null] }] });
    for (const run of [body, step]) run(tf.tensor([], { dtype: "int64", shape: [0, 2] }));
    expect(table.toArray()).toEqual([[1], [2]]);
    step([[1, 1]]);
    expect([table.data()[0], table.data()[1] < 2]).toEqual([1, true]);
  }
});
