import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { expectError } from "../support/shared.ts";

const t = tf.tensor;
const loose =
  (f) =>
  (...args) =>
    tf.compile(f, { signature: args.map(({ dtype, shape }) => ({ dtype, shape: shape.map(() => null) })) })(
      ...args,
    );
const MODES = { eagerly: (f) => f, traced: tf.compile, "traced with unknown sizes": loose };

const power = (x, n) =>
  tf.whileLoop(
    ({ i }) => i.less(n),
    ({ i, y }) => ({ i: i.add(1), y: y.mul(x) }),
    { i: 0, y: tf.ops.OnesLike(x) },
  ).y;
const bent = (x) =>
  tf.cond(
    x.sum().greater(0),
    () => x.mul(x).mul(x),
    () => x.sin(),
  );

for (const [mode, wrap] of Object.entries(MODES)) {
  describe(mode, () => {
    test("cond runs one branch, with its effects", () => {
      using v = new tf.Variable(0);
      const f = wrap(
        (p) =>
          tf.cond(
            p,
            () => ({ y: v.assignAdd(1) }),
            () => ({ y: -1 }),
          ).y,
      );
      expect([true, false, true].map((p) => f(t(p)).item())).toEqual([1, -1, 2]);
    });

    test("switchCase takes the default for an index out of range", () => {
      const f = wrap((i) => tf.switchCase(i, [() => 10, () => 20], { default: () => 0 }));
      expect([0, 1, 2, -1].map((i) => f(t(i, { dtype: "int32" })).item())).toEqual([10, 20, 0, 0]);
    });

    test("whileLoop spreads an array state, lets it grow, and stops at its bound", () => {
      const f = wrap(
        (x) =>
          tf.whileLoop(
            (i) => i.less(9),
            (i, y) => [i.add(1), y.concat(y)],
            [0, x],
            { maxIterations: 2 },
          )[1],
      );
      expect(f(t([7])).toArray()).toEqual([7, 7, 7, 7]);
    });

    test("scan carries state and stacks outputs, also over no rows", () => {
      const f = wrap((xs) => tf.scan((sum, x) => [sum.add(x), { sum: sum.add(x) }], 0, xs));
      const [total, { sum }] = f(t([1, 2, 3]));
      expect([total.item(), sum.toArray(), f(t([]))[1].sum.shape]).toEqual([6, [1, 3, 6], [0]]);
    });

    /** Differentiated from outside the function, and from inside it. */
    const expectGradient = (f, x, want) => {
      for (const got of [tf.grad(wrap(f))(t(x)), wrap(tf.grad(f))(t(x))]) {
        expect([got.toArray()].flat(2).map((value) => Number(value.toFixed(3)) + 0)).toEqual([want].flat(2));
      }
    };

    test("cond has the gradient of the branch that ran", () => {
      expectGradient(bent, [1, 2], [3, 12]);
      expectGradient(bent, [0, -1], [1, 0.54]);
      expectGradient(
        (x) => tf.switchCase(x.sum().cast("int32"), [() => x, () => x.mul(0), () => x.exp()]),
        [1],
        [0],
      );
    });

    test("whileLoop has a gradient by its state and by what it captures", () => {
      expectGradient((x) => power(x, 3), [2, 3], [12, 27]);
      expectGradient((x) => power(x, 0).add(x), [2], [1]);
      expectGradient(
        (x) =>
          tf.whileLoop(
            (y) => y.sum().less(100),
            (y) => y.square(),
            x,
          ),
        [2],
        [1024],
      );
      expectGradient(
        (x) =>
          tf.whileLoop(
            (y) => tf.ops.Size(y).less(4),
            (y) => y.concat(y.mul(2)),
            x,
          ),
        [1],
        [9],
      );
    });

    test("scan has a gradient by its carry and its rows", () => {
      expectGradient((xs) => tf.scan((p, x) => [p.mul(x), p.mul(x)], 1, xs)[1], [2, 3, 4], [16, 10, 6]);
      expectGradient((xs) => tf.scan((p, x) => [p.mul(x), null], 1, xs)[0], [2, 3, 4], [12, 8, 6]);
    });

    test("loops and branches nest", () => {
      const f = (x) =>
        tf.whileLoop(
          (i) => i.less(2),
          (i, y) => [
            i.add(1),
            tf.cond(
              i.equal(0),
              () => power(y, 2),
              () => y.mul(x),
            ),
          ],
          [0, x],
        )[1];
      expectGradient(f, [2], [12]);
    });

    test("second and third derivatives go through calls, branches and loops", () => {
      expectGradient(tf.grad(bent), [1, 2], [6, 12]);
      expectGradient(
        tf.grad((x) => power(x, 3)),
        [2],
        [12],
      );
      expectGradient(
        tf.grad((xs) => tf.scan((p, x) => [p.mul(x), null], 1, xs)[0]),
        [2, 3, 4],
        [7, 6, 5],
      );
      expect(
        tf
          .grad(tf.grad(tf.grad(wrap((x) => power(x, 4)))))(t(2))
          .item(),
      ).toBe(48);
    });

    test("a custom gradient keeps what it closes over", () => {
      const f = tf.customGradient((x) => {
        const e = x.exp();
        return { value: x.mul(2), gradient: (g) => g.mul(e) };
      });
      expectGradient((x) => f(x.mul(1)), [0, 2], [1, 7.389]);
      expectGradient(
        (x) =>
          tf.whileLoop(
            (i) => i.less(2),
            (i, y) => [i.add(1), f(y)],
            [0, x],
          )[1],
        [0.5],
        [4.482],
      );
    });

    const noisy = {
      "a function": (body) => body,
      "a cond": (body) => (x) =>
        tf.cond(
          x.sum().greater(0),
          () => body(x),
          () => x,
        ),
      "a whileLoop": (body) => (x) =>
        tf.whileLoop(
          (i) => i.less(1),
          (i, y) => [i.add(1), body(y)],
          [0, x],
        )[1],
    };
    for (const [what, around] of Object.entries(noisy)) {
      test(`${what} with dropout and a counter gives the gradient of the drawn mask, and counts once`, () => {
        using count = new tf.Variable(0);
        const f = around((x) => count.assignAdd(1) && tf.dropout(x, 0.5));
        for (const differentiated of [tf.valueAndGrad(wrap(f)), wrap(tf.valueAndGrad(f))]) {
          const { value, grad } = differentiated(tf.ones([64]));
          expect(grad.toArray()).toEqual(value.toArray());
          expect(new Set(value.data()).size).toBe(2);
        }
        expect(count.item()).toBe(2);
      });
    }

    test("captured variables are watched unasked, in loops too", () => {
      using w = new tf.Variable([2]);
      using unused = new tf.Variable([1]);
      using tape = new tf.GradientTape();
      const y = tape.record(() => wrap((x) => [power(w, 3).mul(x), unused.mul(1)])(t([10]))[0]);
      const [g, none] = tape.gradient(y, [w, unused]);
      expect([g.toArray(), none]).toEqual([[120], null]);
    });
  });
}

test("a lookup in a compiled function keeps its gradient sparse", () => {
  using table = new tf.Variable(tf.ones([1000, 2]));
  using f = tf.compile((ids) => table.gather(ids));
  using tape = new tf.GradientTape();
  const g = tape.gradient(
    tape.record(() => f(t([7n]))),
    table,
    { sparse: true },
  );
  expect([g.indices.toArray(), g.values.shape]).toEqual([[7n], [1, 2]]);
});

test("a tape outlives the compiled function that it recorded", () => {
  const f = tf.compile((x) => x.exp().mul(x));
  using result = tf.vjp(f, [0]);
  f.dispose();
  expect(result.pullback([2]).toArray()).toEqual([2]);
});

test("an op with no rule in a compiled function is an error only on the path", () => {
  using f = tf.compile((x) => [x.mul(2), tf.ops.Unique(x)[0]]);
  expect(
    tf
      .grad((x) => f(x)[0])([1])
      .toArray(),
  ).toEqual([2]);
  expectError(() => tf.grad((x) => f(x)[1])([1]), "NOT_FOUND", /Unique/);
});

test("branches and loop bodies that do not agree are refused", () => {
  const traced = (f) => () => tf.compile(f)(t(true));
  expectError(
    traced((p) =>
      tf.cond(
        p,
        () => t(1),
        () => t(1n),
      ),
    ),
    "INVALID_ARGUMENT",
    /float32 in one branch, and int64/,
  );
  expectError(
    traced((p) =>
      tf.cond(
        p,
        () => [t(1)],
        () => t(1),
      ),
    ),
    "INVALID_ARGUMENT",
    /array of 1/,
  );
  expectError(
    () =>
      tf.cond(
        t([true, false]),
        () => 1,
        () => 2,
      ),
    "INVALID_ARGUMENT",
    /one bool/,
  );
  expectError(
    () =>
      tf.whileLoop(
        () => true,
        (x) => x.cast("int32"),
        0,
      ),
    "INVALID_ARGUMENT",
    /starts as float32/,
  );
});
