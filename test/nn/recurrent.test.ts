import { expect, test } from "bun:test";
import * as tf from "../../mod.ts";
import { settledMemory } from "../support/memory.ts";
import { scratch } from "../support/process.ts";
import { expectError } from "../support/shared.ts";
import { expectClose } from "./cases.ts";

const { nn } = tf;
const refuses = (action, pattern) => tf.tidy(() => expectError(action, "INVALID_ARGUMENT", pattern));
const tidyTest = (name, body) => test(name, () => void tf.tidy(body));
const series = (shape = [2, 6, 3]) => tf.randomNormal(shape, { seed: 1 });

/** Its state is the sum of its inputs so far. */
const adder = (options = {}) =>
  new nn.SimpleRNN(1, { activation: (x) => x, useBias: false, returnSequences: true, ...options }).setWeights(
    [[[1]], [[1]]],
  );
const STEPS = [[[1], [2], [4], [8]]];
const mask = [[false, true, false, true]];

tidyTest("a masked step keeps the state, and gives the output before it or zeros", () => {
  const outputs = (options, inputs) => {
    using layer = adder(options);
    return layer.forward(STEPS, inputs).toArray().flat(2);
  };
  const initialState = { hidden: [[100]] };
  expect(outputs({}, {})).toEqual([1, 3, 7, 15]);
  expect(outputs({}, { mask })).toEqual([0, 2, 2, 10]);
  expect(outputs({ zeroOutputForMask: true }, { mask })).toEqual([0, 2, 0, 10]);
  expect(outputs({ goBackwards: true }, { mask })).toEqual([8, 8, 10, 10]);
  expect(outputs({}, { mask, initialState })).toEqual([0, 102, 102, 110]);
  expect(outputs({ repeatInitialState: true }, { mask, initialState })).toEqual([100, 102, 102, 110]);
});

tidyTest("an LSTM repeats its initial state over padding at the start", () => {
  using lstm = new nn.LSTM(1, 1, { returnSequences: true });
  expect(lstm.forward(STEPS, { mask, initialState: { hidden: [[5]], cell: [[0]] } }).toArray()[0][0]).toEqual(
    [5],
  );
  expect([...lstm.namedVariables().keys()]).toEqual(["kernel", "recurrentKernel", "bias"]);
});

tidyTest("a GRU whose gates are half open goes halfway to its candidate", () => {
  for (const [resetAfter, bias, candidate] of [
    [
      true,
      [
        [0, 0, 0],
        [0, 0, 1],
      ],
      1 + 0.5 * (2 * 0.4 + 1),
    ],
    [false, [0, 0, 1], 1 + 1 + 2 * (0.5 * 0.4)],
  ]) {
    using gru = new nn.GRU(1, { resetAfter }).setWeights([[[0, 0, 1]], [[0, 0, 2]], bias]);
    expectClose(gru.forward([[[1]]], { initialState: [[[0.4]]] }), [(0.4 + Math.tanh(candidate)) / 2]);
  }
});

tidyTest("Bidirectional lines its directions up, and gives zeros for padding", () => {
  using both = new nn.Bidirectional(adder(), { backwardLayer: adder({ goBackwards: true }) });
  expect(both.forward(STEPS, { mask }).toArray()).toEqual([
    [
      [0, 0],
      [2, 10],
      [0, 0],
      [10, 8],
    ],
  ]);
  using seeded = new nn.Bidirectional(new nn.GRU(3, 2, { seed: 1 }));
  expect(seeded.backwardLayer.kernel.toArray()).not.toEqual(seeded.forwardLayer.kernel.toArray());
});

tidyTest("padding changes nothing in a Sequential that masks it", () => {
  using model = new nn.Sequential([
    new nn.Embedding(9, 4, { maskZero: true }),
    new nn.Bidirectional(new nn.RNN([new nn.LSTMCell(3), new nn.GRUCell(2)], { returnSequences: true })),
    new nn.TimeDistributed(new nn.Dense(2)),
    new nn.LSTM(2),
  ]);
  expectClose(model.forward([[0, 3, 8, 0, 0]]), model.forward([[3, 8]]));
  using gaps = new nn.Sequential([new nn.Masking({ maskValue: NaN }), adder()]);
  expect(
    gaps
      .forward([[[1], [NaN], [2]]])
      .toArray()
      .flat(2),
  ).toEqual([1, 1, 3]);
});

tidyTest("a cell's steps add up to what RNN gives", () => {
  using rnn = new nn.RNN([new nn.LSTMCell(3), new nn.SimpleRNNCell(2)]);
  const x = series();
  let last = { output: undefined, state: undefined };
  for (const row of x.unstack(1)) last = rnn.cell.step(row, last.state);
  expectClose(last.output, rnn.forward(x));
});

tidyTest("RNN runs a cell of your own, which may make its weights at its first step", () => {
  class Counter extends nn.Module {
    dense = new nn.Dense(1, { initializer: "ones" });
    initialState = (x) => tf.zerosLike(x);
    step = (x, sum) => ({ output: this.dense.forward(sum.add(x)).neg(), state: sum.add(x) });
  }
  using rnn = new nn.RNN(new Counter(), { returnSequences: true });
  using compiled = tf.compile((x) => rnn.forwardWithState(x, { mask }));
  const { output, state } = compiled(tf.tensor(STEPS));
  expect([output.toArray().flat(2), state.toArray()]).toEqual([[0, -2, -2, -10], [[10]]]);
  refuses(() => new nn.Bidirectional(rnn), /Give it a backwardLayer/);
});

tidyTest("a stateful layer goes on from call to call, and from a checkpoint, until it is reset", () => {
  using dir = scratch();
  using layer = adder({ stateful: true, returnSequences: false });
  using compiled = tf.compile((x) => layer.forward(x));
  const x = tf.tensor(STEPS);
  expect([compiled(x).item(), layer.forward(x).item(), compiled(x).item()]).toEqual([15, 30, 45]);
  const checkpoint = new tf.Checkpoint({ layer }, { directory: dir.path });
  const path = checkpoint.save();
  layer.resetState();
  expect(compiled(x).item()).toBe(15);
  checkpoint.restore(path);
  expect(compiled(x).item()).toBe(60);
  refuses(() => layer.forward(tf.ones([2, 1, 1])), /state is for batches of 1/);
});

tidyTest("dropout acts only in training, and on the same units at every step", () => {
  using inputs = adder({ dropout: 0.5, seed: 1 });
  using units = adder({ recurrentDropout: 0.5, seed: 1 });
  const x = tf.ones([40, 3, 1]);
  const outcomes = (layer, training) => new Set(layer.forward(x, { training }).toArray().map(String));
  expect(outcomes(inputs, false)).toEqual(new Set(["1,2,3"]));
  expect(outcomes(inputs, true)).toEqual(new Set(["0,0,0", "2,4,6"]));
  expect(outcomes(units, true)).toEqual(new Set(["1,1,1", "1,3,7"]));
});

tidyTest("one trace serves sequences of any length, an empty one too", () => {
  using layer = new nn.Bidirectional(new nn.GRU(2, { returnSequences: true }));
  using compiled = tf.compile((x) => layer.forward(x), {
    signature: [{ dtype: "float32", shape: [null, null, 3] }],
  });
  using slope = tf.compile(
    tf.grad((x) => layer.forward(x).sum()),
    { signature: [{ dtype: "float32", shape: [null, null, 3] }] },
  );
  for (const time of [4, 1, 0]) {
    const x = series([2, time, 3]);
    expect([compiled(x).shape, slope(x).shape]).toEqual([[2, time, 4], x.shape]);
  }
});

tidyTest("a recurrent layer computes in the dtype that it is given", () => {
  for (const [dtype, result] of [
    ["float64", "float64"],
    ["mixed_float16", "float16"],
    ["bfloat16", "bfloat16"],
  ]) {
    for (const layer of [new nn.LSTM(2, { dtype, dropout: 0.1 }), new nn.RNN(new nn.GRUCell(2, { dtype }))]) {
      expect(layer.forward(series(), { training: true }).dtype).toBe(result);
      layer.dispose();
    }
  }
});

tidyTest("the rules of each weight reach it", () => {
  const options = {
    biasInitializer: () => [2, 2, 2, 2],
    recurrentInitializer: "ones",
    recurrentRegularizer: (w) => w.sum(),
  };
  using lstm = new nn.LSTM(1, 1, options);
  expect(lstm.bias.toArray()).toEqual([2, 1, 2, 2]);
  expect(nn.weightPenalties(lstm).map((penalty) => penalty.item())).toEqual([4]);
});

test("bad options and inputs are refused", () => {
  using gru = new nn.GRU(3, 2);
  refuses(() => new nn.GRU(2, { returnSequence: true }), /Did you mean "returnSequences"/);
  refuses(() => new nn.LSTMCell(2, { goBackwards: true }), /create LSTMCell: unknown option/);
  refuses(() => new nn.Bidirectional(new nn.Flatten()), /recurrent layer/);
  refuses(() => new nn.Bidirectional(gru, { backwardLayer: gru }), /same direction/);
  refuses(() => new nn.RNN({}), /initialState and step/);
  refuses(() => gru.forward(tf.ones([2, 3])), /\[2, 3\], and must be \[batch, time, 3\]/);
  refuses(
    () => gru.forward(series(), { initialState: { hidden: [[1, 2]] } }),
    /initialState.hidden has shape \[1, 2\]/,
  );
  refuses(() => gru.resetState(), /not stateful/);
});

test("recurrent layers leave no tensor behind", () => {
  const round = () => {
    using x = tf.ones([2, 3, 1]);
    using both = new nn.Bidirectional(new nn.LSTM(2, { stateful: true, dropout: 0.1 }), { mergeMode: null });
    using cell = new nn.StackedRNNCells([new nn.GRUCell(2)]);
    using each = new nn.TimeDistributed(new nn.Dense(1));
    using _a = both.forwardWithState(x, { training: true });
    using _b = cell.step([[1]]);
    using _c = each.forwardMasked(x, {
      mask: [
        [1, 1, 0],
        [1, 0, 0],
      ],
    });
  };
  round();
  const before = settledMemory();
  round();
  expect(tf.memory()).toEqual(before);
});
