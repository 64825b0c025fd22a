import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";

const t = tf.tensor;
const { ops } = tf;
const cube = (x) => x.mul(x).mul(x);

/** The first `order` derivatives at `at`, all by one tape. */
function byOneTape(f, at, order = 2) {
  using tape = new tf.GradientTape({ persistent: true });
  const x = t(at);
  tape.watch(x);
  let y = tape.record(() => f(x));
  return Array.from({ length: order }, () => {
    y = tape.record(() => tape.gradient(y, x));
    return y.item();
  });
}
const near = (values) => values.map((value) => expect.closeTo(value, 3));

describe("a persistent tape differentiates its own gradient of a compiled function", () => {
  const repeat = (step, y) =>
    tf.whileLoop(
      (i) => i.less(3),
      (i, y) => [i.add(1), step(y)],
      [0, y],
    )[1];
  const softplus = tf.customGradient((x) => {
    const e = x.exp();
    return { value: e.log1p(), gradient: (g) => g.mul(e.div(e.add(1))) };
  });
  const FUNCTIONS = {
    "of plain ops": (x) => x.square().sin().mul(x.exp()),
    "with a branch": (x) =>
      tf.cond(
        x.greater(0),
        () => x.exp().sin(),
        () => cube(x),
      ),
    "with its other branch": (x) =>
      tf.cond(
        x.less(0),
        () => x.exp().sin(),
        () => cube(x).tanh(),
      ),
    "with a loop": (x) => repeat((y) => y.mul(x).sin(), x),
    "with a loop in a loop": (x) => repeat((y) => repeat((z) => z.mul(x).sin().add(x), y), x),
    "with a branch in a loop": (x) =>
      repeat(
        (y) =>
          tf.cond(
            y.greater(0.5),
            () => y.mul(x).sin(),
            () => y.exp(),
          ),
        x,
      ),
    "with a scan": (x) =>
      tf.scan((sum, row) => [sum.mul(row).sin(), sum.square()], x, x.mul([1, 2, 3]))[1].sum(),
    "with a custom gradient": (x) => softplus(x.square()),
  };
  for (const [name, f] of Object.entries(FUNCTIONS)) {
    test(name, () => {
      using compiled = tf.compile(f);
      expect(byOneTape(compiled, 0.7)).toEqual(near(byOneTape(f, 0.7)));
    });
  }

  test("to any order", () => {
    using f = tf.compile((x) => x.mul(2).exp().mul(x));
    expect(byOneTape(f, 0, 4)).toEqual(near([1, 4, 12, 32]));
  });

  test("by a Variable, and with one forward pass", () => {
    using w = new tf.Variable(2);
    using runs = new tf.Variable(0, { trainable: false });
    using f = tf.compile(() => runs.assignAdd(1) && cube(w.read()));
    using tape = new tf.GradientTape({ persistent: true });
    const first = tape.record(() => tape.gradient(f(), w));
    expect([first.item(), tape.gradient(first, w).item(), runs.item()]).toEqual([12, 12, 1]);
  });
});

/** A function of float32 scalars, cut from a graph. */
function cut(name, count, body) {
  using graph = new tf.Graph();
  const inputs = graph.build(() =>
    Array.from({ length: count }, () => tf.placeholder("float32", { shape: [] })),
  );
  const outputs = graph.build(() => [body(...inputs)].flat().map((y) => ops.Identity(y)));
  return graph.toFunction(name, { inputs, outputs });
}

const BODIES = {
  cube: [1, cube],
  triple: [1, (x) => x.mul(3)],
  below: [3, (i) => i.less(3)],
  multiply: [3, (i, y, x) => [i.add(1), y.mul(x), x]],
};
const SOURCES = {
  compiled: (name) => tf.compile(BODIES[name][1]),
  "from a graph": (name) => cut(`lowered_${name}`, ...BODIES[name]),
};

for (const [source, make] of Object.entries(SOURCES)) {
  describe(`raw ops on functions that are ${source}`, () => {
    const made = {};
    const fn = (name) => (made[name] ??= make(name));
    const Tout = ["float32"];
    const branches = () => ({ then_branch: fn("cube"), else_branch: fn("triple"), Tout });
    const CASES = {
      If: [(op, x) => op(x.greater(0), [x], branches())[0], 12, 12],
      Case: [(op, x) => op(1, [x.square()], { branches: [fn("cube"), fn("triple")], Tout })[0], 12, 6],
      While: [(op, x) => op([t(0), x, x], { cond: fn("below"), body: fn("multiply") })[1], 32, 48],
      PartitionedCall: [(op, x) => op([x], { f: fn("cube"), Tout })[0], 12, 12],
    };
    for (const [name, [run, first, second]] of Object.entries(CASES)) {
      for (const op of [name, `${name === "PartitionedCall" ? "Stateful" : "Stateless"}${name}`]) {
        test(`${op} has gradients, eagerly and compiled`, () => {
          const f = (x) => run(ops[op], x);
          using compiled = tf.compile(f);
          using traced = tf.compile(tf.grad(f));
          const found = [tf.grad(f)(2), tf.grad(compiled)(2), traced(t(2)), tf.grad(tf.grad(compiled))(2)];
          expect(found.map((x) => x.item())).toEqual([first, first, first, second]);
        });
      }
    }

    test("If takes any tensor as its condition", () => {
      expect(
        tf
          .grad((x) => ops.If(t(0), [x], branches())[0])(2)
          .item(),
      ).toBe(3);
    });
  });
}

test("two tapes take the second derivative of a compiled function with a constant factor", () => {
  using f = tf.compile((x) => x.mul(2).exp());
  expect(tf.grad(tf.grad(f))(0).item()).toBe(4);
});

test("a call of a GraphFunction has a gradient", () => {
  using f = cut("called_cube", 1, cube);
  expect(
    tf
      .grad((x) => f.call([x])[0])(2)
      .item(),
  ).toBe(12);
});

test("a raw While reaches a captured Variable, keeps custom gradients, and runs each step once", () => {
  using w = new tf.Variable(2);
  using steps = new tf.Variable(0, { trainable: false });
  const halved = tf.customGradient((x) => ({ value: x, gradient: (g) => g.div(2) }));
  using cond = tf.compile((y) => y.less(4));
  using body = tf.compile((y) => steps.assignAdd(1) && halved(y.mul(w)));
  const f = () => ops.While([t(1)], { cond, body })[0];
  using compiled = tf.compile(f);
  for (const run of [f, compiled]) {
    steps.assign(0);
    expect([
      tf
        .grad(() => run())(w)
        .item(),
      steps.item(),
    ]).toEqual([1.5, 2]);
  }
});

test("a raw While whose state grows has its gradient", () => {
  using cond = tf.compile((y) => ops.Size(y).less(4));
  using body = tf.compile((y) => y.concat(y.square()));
  const f = (x) => ops.While([x], { cond, body })[0].sum();
  using compiled = tf.compile(f);
  expect([f, compiled].map((run) => tf.grad(run)([2]).toArray())).toEqual([[41], [41]]);
});
