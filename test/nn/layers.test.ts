import { describe, expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";
import { expectError } from "../support/shared.ts";
import { CASES, call, expectClose, inputOf, scramble } from "./cases.ts";

const { nn } = tf;
const training = { training: true };

describe("compiled with unknown sizes, a layer gives the eager outputs and gradients", () => {
  for (const each of CASES) {
    test(each.name, () => {
      using layer = scramble(each.make());
      using x = inputOf(each);
      const step = (x) => {
        using tape = new tf.GradientTape();
        tape.watch(x);
        const y = tape.record(() => call(each, layer, x));
        const sources = [...layer.trainableVariables, ...(each.isIds ? [] : [x])];
        return [
          y,
          ...tape.gradient(
            tape.record(() => y.sin().sum()),
            sources,
          ),
        ];
      };
      const { rank, dtype, shape } = x;
      tf.tidy(() => {
        const want = step(x);
        for (const unknown of [1, rank - 1]) {
          const signature = [{ dtype, shape: shape.map((size, axis) => (axis < unknown ? null : size)) }];
          using compiled = tf.compile(step, { signature });
          const got = compiled(x);
          expect(got.map((t) => t.shape)).toEqual(want.map((t) => t.shape));
          for (const [i, value] of got.entries()) expectClose(value, want[i]);
        }
      });
    });
  }
});

test("making, calling and disposing layers leaves no tensor behind", () => {
  const round = () => {
    for (const each of CASES) {
      using layer = each.make();
      using x = inputOf(each);
      const options = tf.tidy(() => each.options?.(x));
      layer.forward(x, options).dispose();
      tf.dispose(options);
    }
    using model = new nn.Sequential([
      new nn.Embedding(3, 2),
      new nn.Dropout(0.5),
      nn.gelu,
      new nn.LSTM(2, 2),
    ]);
    model.forward([[1, 2]], training).dispose();
    using _result = model.layers[3].run([[[1, 2]]]);
  };
  round();
  const before = settledMemory();
  round();
  expect(tf.memory()).toEqual(before);
});

test("a wrong input names the layer and both shapes", () => {
  const refuses = (layer, shape, pattern, options = {}) => {
    tf.tidy(() => expectError(() => layer.forward(tf.ones(shape), options), "INVALID_ARGUMENT", pattern));
    layer.dispose();
  };
  refuses(new nn.Dense(4, 2), [2, 3], /Dense: its input has shape \[2, 3\], and must be \[\.\.\., 4\]/);
  refuses(new nn.Dense(4, 2), [], /Dense.*\[\].*4\]/);
  refuses(new nn.Conv2D(3, 2), [1, 5, 5], /Conv2D.*\[1, 5, 5\].*\[batch, height, width, 3\]/);
  refuses(new nn.MaxPool2D(), [1, 1, 4, 1], /MaxPool2D.*\[1, 1, 4, 1\].*\[2, 2\]/);
  refuses(new nn.BatchNorm(3), [2, 1], /BatchNorm.*\[2, 1\].*3\]/);
  refuses(new nn.LayerNorm(3), [2, 1], /LayerNorm.*\[2, 1\].*3\]/);
  refuses(new nn.LSTM(3, 2), [2, 1, 3], /LSTM: its mask has shape \[1, 1\].*\[2, 1\]/, { mask: [[true]] });
  refuses(new nn.MultiHeadAttention(2, 1), [2, 1, 2], /context has shape \[1, 1, 2\]/, {
    context: [[[1, 2]]],
  });
  refuses(new nn.Embedding(3, 2), [2], /Embedding: the ids are float32/);
  refuses(new nn.Dense(1, 1), [1, 1], /Did you mean "training"/, { trainig: true });
});

test("a size that is unknown while tracing does not broadcast", () => {
  using norm = new nn.LayerNorm(3);
  using f = tf.compile((x) => norm.forward(x), { signature: [{ dtype: "float32", shape: [null, null] }] });
  expectError(() => f([[1]]), "INVALID_ARGUMENT", /shape/i);
});

test("bad options are refused when a layer is made", () => {
  const refuses = (make, pattern) => expectError(make, "INVALID_ARGUMENT", pattern);
  refuses(() => new nn.Dense(0, 2), /inputs/);
  refuses(() => new nn.Dense(2, 2, { activation: "rule" }), /activation must be one of/);
  refuses(() => new nn.Dense(2, 2, { initializer: () => [1] }), /gave float32 \[1\].*\[2, 2\]/);
  refuses(() => new nn.Conv2D(1, 1, { strides: [1, 2, 3] }), /strides/);
  refuses(() => new nn.Dropout(1), /rate/);
  refuses(() => new nn.MultiHeadAttention(5, 2), /divide/);
  refuses(() => new nn.Sequential([nn.Flatten]), /with new/);
});

test("Dense computes activation(x · kernel + bias), on a lone vector too", () => {
  using dense = new nn.Dense(2, 2, {
    activation: "relu",
    initializer: () => [
      [1, -1],
      [2, -2],
    ],
  });
  dense.bias.assign([10, 1]);
  using y = dense.forward([1, 2]);
  expect(y.toArray()).toEqual([15, 0]);
});

test("BatchNorm moves its statistics only in training", () => {
  using norm = new nn.BatchNorm(1, { momentum: 0.5, epsilon: 0 });
  using model = new nn.Sequential([norm]);
  using train = tf.compile((x) => model.forward(x, training));
  tf.tidy(() => {
    const x = tf.tensor([[2], [6]]);
    expectClose(model.forward(x), [2, 6]);
    expect([norm.movingMean.item(), norm.movingVariance.item()]).toEqual([0, 1]);
    expectClose(train(x), [-1, 1]);
    expect([norm.movingMean.item(), norm.movingVariance.item()]).toEqual([2, 2.5]);
  });
});

test("Dropout draws a new mask at each call, and its state alone fixes the series", () => {
  using first = new nn.Dropout(0.5);
  using resumed = new nn.Dropout(0.5);
  using compiled = tf.compile((x) => resumed.forward(x, training));
  tf.tidy(() => {
    const x = tf.ones([200]);
    const draw = () => first.forward(x, training).toArray();
    expect(new Set(draw())).toEqual(new Set([0, 2]));
    resumed.state.assign(first.state);
    expect(first.forward(x).toArray()).toEqual(x.toArray());
    const masks = [draw(), draw()];
    expect(masks[0]).not.toEqual(masks[1]);
    expect([compiled(x).toArray(), compiled(x).toArray()]).toEqual(masks);
  });
  expect(first.trainableVariables).toEqual([]);
});

test("an Embedding's gradient is sparse, and an id past the end is an error", () => {
  using embedding = new nn.Embedding(300, 2);
  using tape = new tf.GradientTape();
  tf.tidy(() => {
    const loss = tape.record(() => embedding.forward(Uint8Array.of(7, 255)).sum());
    const gradient = tape.gradient(loss, embedding.embeddings, { sparse: true });
    expect(gradient.indices.toArray().map(Number)).toEqual([7, 255]);
    expectError(() => embedding.forward([300]), "INVALID_ARGUMENT", /300/);
  });
});

test("an LSTM goes on from its state, and an empty sequence leaves that as it is", () => {
  using lstm = new nn.LSTM(3, 2);
  expect(lstm.bias.toArray()).toEqual([0, 0, 1, 1, 0, 0, 0, 0]);
  tf.tidy(() => {
    const x = tf.randomNormal([2, 6, 3], { seed: 1 });
    const { state: initialState } = lstm.run(x.slice(":, :4"));
    expectClose(lstm.forward(x.slice(":, 4:"), { initialState }), lstm.forward(x));
    expectClose(lstm.forward(x.slice(":, :0"), { initialState }), initialState.hidden);
  });
});

test("attention ignores masked keys, and a query that sees none gets only the output's bias", () => {
  using attention = scramble(new nn.MultiHeadAttention(4, 2));
  tf.tidy(() => {
    const x = tf.randomNormal([1, 3, 4], { seed: 1 });
    expectClose(
      attention.forward(x, { mask: [[1, 1, 0]] }),
      attention.forward(x, { context: x.slice(":, :2") }),
    );
    expectClose(
      attention.forward(x, { mask: [[0, 1, 1]], causal: true }).slice("0, 0"),
      attention.output.bias,
    );
    const lower = [
      [
        [1, 0, 0],
        [1, 1, 0],
        [1, 1, 1],
      ],
    ];
    expectClose(attention.forward(x, { mask: lower }), attention.forward(x, { causal: true }));
  });
});

test("a layer may be made inside a first trace, and a compiled layer is differentiable", () => {
  let model: tf.nn.Sequential;
  using f = tf.compile((x) => {
    model ??= new nn.Sequential([new nn.Dropout(0.1), new nn.LSTM(2, 2), new nn.Dense(2, 1)]);
    return model.forward(x).sum();
  });
  tf.tidy(() => {
    const x = tf.ones([1, 3, 2]);
    expectClose(tf.grad(f)(x), tf.grad((x) => model.forward(x).sum())(x));
  });
  model.dispose();
});

test("Dropout trains under XLA", () => {
  using dropout = new nn.Dropout(0.5);
  using draw = tf.compile((x) => dropout.forward(x, training), { xla: true });
  const [first, second] = tf.tidy(() => [0, 1].map(() => draw(tf.ones([200])).toArray()));
  expect(new Set(first)).toEqual(new Set([0, 2]));
  expect(second).not.toEqual(first);
});
