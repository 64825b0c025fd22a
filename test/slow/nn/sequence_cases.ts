// Each case is our layer, Keras's, the shapes or values of the inputs `x`, `y` and `z`, and how each side calls it.
import * as tf from "../../../mod.ts";

const { nn } = tf;
const series = [[3, 5, 4]];
const MASK = [
  [true, true, true, false, false],
  [false, false, true, false, true],
  [false, false, false, false, false],
];
const M = "mask=np.array([[1,1,1,0,0],[0,0,1,0,1],[0,0,0,0,0]], bool)";
const masked = { run: (layer, x) => layer.forward(x, { mask: MASK }), call: `layer(x, ${M})` };
const returning = { returnSequences: true };
const hardSigmoid = (x) => x.mul(0.2).add(0.5).clip(0, 1);

/** With a mask and an initial state of `count` tensors. It gives the last state too. */
const fromState = (count, nest = (parts) => parts) => ({
  inputs: [...series, ...Array(count).fill([3, 2])],
  run: (layer, x, ...state) => layer.forwardWithState(x, { mask: MASK, initialState: nest(state) }),
  call: `layer(x, initial_state=inputs[1:], ${M})`,
});

const KINDS = ["SimpleRNN", "GRU", "LSTM"];
const recurrent = KINDS.flatMap((kind) => {
  const make = (options) => () => new nn[kind](2, { repeatInitialState: false, ...options });
  const count = kind === "LSTM" ? 2 : 1;
  return [
    [make({}), `${kind}(2)`],
    [
      make({ useBias: false, activation: "relu", ...returning }),
      `${kind}(2, use_bias=False, activation="relu", return_sequences=True)`,
    ],
    [
      make({ goBackwards: true, ...returning }),
      `${kind}(2, go_backwards=True, return_sequences=True)`,
      masked,
    ],
    [make({ zeroOutputForMask: true }), `${kind}(2, zero_output_for_mask=True)`, masked],
    [
      make({ zeroOutputForMask: true, ...returning }),
      `${kind}(2, zero_output_for_mask=True, return_sequences=True)`,
      masked,
    ],
    [make({}), `${kind}(2, return_state=True)`, fromState(count)],
    [make(returning), `${kind}(2, return_state=True, return_sequences=True)`, fromState(count)],
    [
      make({ dropout: 0.5, recurrentDropout: 0.5 }),
      `${kind}(2, dropout=0.5, recurrent_dropout=0.5)`,
      { inputs: [[3, 1, 4]] },
    ],
    [
      () => new nn.RNN(new nn[`${kind}Cell`](2), returning),
      `RNN(${kind}Cell(2), return_sequences=True, return_state=True)`,
      fromState(count),
    ],
    [
      () => new nn.Bidirectional(make(returning)()),
      `Bidirectional(${kind}(2, return_sequences=True, return_state=True))`,
      fromState(2 * count),
    ],
  ];
});

const variants = [
  [
    () => new nn.GRU(2, { resetAfter: false, recurrentActivation: hardSigmoid }),
    "GRU(2, reset_after=False, recurrent_activation=old_hard_sigmoid)",
    masked,
  ],
  [
    () => new nn.LSTM(2, { recurrentActivation: hardSigmoid }),
    "LSTM(2, recurrent_activation=old_hard_sigmoid)",
  ],
  [
    () =>
      new nn.RNN([new nn.LSTMCell(3), new nn.GRUCell(4), new nn.SimpleRNNCell(2)], {
        goBackwards: true,
        ...returning,
      }),
    "RNN([LSTMCell(3), GRUCell(4), SimpleRNNCell(2)], go_backwards=True, return_sequences=True)",
    masked,
  ],
  ...["sum", "mul", "ave", null].map((mergeMode) => [
    () => new nn.Bidirectional(new nn.GRU(2), { mergeMode }),
    `Bidirectional(GRU(2), merge_mode=${mergeMode ? `"${mergeMode}"` : "None"})`,
    masked,
  ]),
  [
    () => new nn.Bidirectional(new nn.GRU(2), { backwardLayer: new nn.LSTM(3, { goBackwards: true }) }),
    "Bidirectional(GRU(2), backward_layer=LSTM(3, go_backwards=True))",
  ],
  [
    () => new nn.LSTM(2, { stateful: true }),
    "LSTM(2, stateful=True)",
    {
      run: (layer, x) => {
        layer.resetState();
        layer.forward(x);
        return layer.forward(x.mul(2));
      },
      call: "(layer.reset_state(), layer(x), layer(x * 2))[-1]",
    },
  ],
  [
    () => new nn.ConvLSTM1D(2, { kernelSize: 2, dilationRate: 2 }),
    "ConvLSTM1D(2, 2, dilation_rate=2)",
    { ...masked, inputs: [[3, 5, 6, 2]] },
  ],
  [
    () => new nn.ConvLSTM2D(2, { kernelSize: [2, 3], strides: 2, padding: "same", ...returning }),
    'ConvLSTM2D(2, (2, 3), strides=2, padding="same", return_sequences=True)',
    { inputs: [[2, 3, 5, 4, 2]] },
  ],
  [
    () => new nn.ConvLSTM2D(2, { kernelSize: 2, dataFormat: "channels_first" }),
    "ConvLSTM2D(2, 2)",
    {
      inputs: [[2, 3, 5, 4, 3]],
      run: (layer, x) => layer.forward(x.transpose([0, 1, 4, 2, 3])).transpose([0, 2, 3, 1]),
    },
  ],
  [() => new nn.ConvLSTM3D(1, { kernelSize: 2 }), "ConvLSTM3D(1, 2)", { inputs: [[2, 2, 3, 3, 3, 2]] }],
  [() => new nn.TimeDistributed(new nn.GRU(2)), "TimeDistributed(GRU(2))", { inputs: [[2, 3, 4, 2]] }],
  [
    () =>
      new nn.Sequential([
        new nn.Embedding(5, 3, { maskZero: true }),
        new nn.Bidirectional(new nn.LSTM(2, returning)),
        new nn.TimeDistributed(new nn.Dense(3)),
        new nn.GRU(2),
      ]),
    "keras.Sequential([Embedding(5, 3, mask_zero=True), Bidirectional(LSTM(2, return_sequences=True)), TimeDistributed(Dense(3)), GRU(2)])",
    {
      values: [
        [
          [1, 4, 0, 0],
          [0, 2, 0, 3],
        ],
      ],
    },
  ],
  [
    () => new nn.Sequential([new nn.Masking({ maskValue: 0.5 }), new nn.SimpleRNN(2, returning)]),
    "keras.Sequential([Masking(0.5), SimpleRNN(2, return_sequences=True)])",
    {
      values: [
        [
          [
            [0.5, 1.5],
            [0.5, 0.5],
            [0.1, 0.2],
          ],
        ],
      ],
    },
  ],
];

const across = {
  inputs: [
    [3, 2, 4],
    [3, 5, 3],
    [3, 5, 4],
  ],
};
const scored = (options, keras, more = {}) => ({
  ...across,
  run: (layer, x, context, key) => layer.forwardWithScores(x, { context, key, ...options }),
  call: `layer(x, y, z, return_attention_scores=True, ${keras})`,
  ...more,
});
const PAIRS = [
  [true, false, true, true, false],
  [false, false, false, false, false],
];
const P = "np.array([[1,0,1,1,0],[0,0,0,0,0]], bool)";
const self = { call: "layer(x, x)" };
const headed = [
  [() => new nn.MultiHeadAttention(2, { keyDim: 3 }), "MultiHeadAttention(2, 3)", self],
  [
    () => new nn.MultiHeadAttention(2, { keyDim: 3, valueDim: 5, outputShape: [2, 3], useBias: false }),
    "MultiHeadAttention(2, 3, 5, output_shape=(2, 3), use_bias=False)",
    scored({ mask: MASK }, `value_${M}`),
  ],
  [
    () => new nn.MultiHeadAttention(2, { useGate: true }),
    "MultiHeadAttention(2, 2, use_gate=True)",
    scored({ attentionMask: PAIRS }, `attention_mask=${P}`),
  ],
  [
    () => new nn.MultiHeadAttention(2, { slidingWindow: 2, causal: true }),
    "MultiHeadAttention(2, 2, sliding_window=2)",
    { call: "layer(x, x, use_causal_mask=True)" },
  ],
  [
    () => new nn.MultiHeadAttention(2, { slidingWindow: 2 }),
    "MultiHeadAttention(2, 2, sliding_window=2)",
    self,
  ],
  [
    () => new nn.MultiHeadAttention(2, { emptyRows: "uniform" }),
    "MultiHeadAttention(2, 2)",
    { ...masked, call: `layer(x, x, value_${M})` },
  ],
  ...[undefined, [1], [2], [3, 1], [-2]].map((attentionAxes) => [
    () => new nn.MultiHeadAttention(2, { attentionAxes }),
    `MultiHeadAttention(2, 2, attention_axes=${attentionAxes ? `[${attentionAxes}]` : "None"})`,
    {
      inputs: [attentionAxes?.length === 1 ? [2, 3, 2, 4] : [2, 3, 2, 4, 4]],
      run: (layer, x) => layer.forwardWithScores(x),
      call: "layer(x, x, return_attention_scores=True)",
    },
  ]),
  [
    () => new nn.GroupQueryAttention(6, 2, { keyDim: 3 }),
    "GroupQueryAttention(3, 6, 2)",
    scored({ causal: true }, "use_causal_mask=True"),
  ],
  [
    () => new nn.GroupQueryAttention(2, 1, { keyDim: 3, useGate: true, emptyRows: "uniform" }),
    "GroupQueryAttention(3, 2, 1, use_gate=True)",
    { run: (layer, x) => layer.forward(x, { queryMask: MASK }), call: `layer(x, x, query_${M})` },
  ],
];

const QUERIES = [
  [true, false],
  [true, true],
  [false, true],
];
const single = [
  [() => new nn.Attention(), "Attention()"],
  [() => new nn.Attention({ useScale: true }), "Attention(use_scale=True)"],
  [
    () => new nn.Attention({ useScale: true, scoreMode: "concat" }),
    'Attention(use_scale=True, score_mode="concat")',
  ],
  [() => new nn.AdditiveAttention(), "AdditiveAttention()"],
  [() => new nn.AdditiveAttention({ useScale: false }), "AdditiveAttention(use_scale=False)"],
].flatMap(([make, keras]) => [
  [
    make,
    keras,
    scored({ causal: true }, "", {
      call: "layer([x, y, z], use_causal_mask=True, return_attention_scores=True)",
    }),
  ],
  [
    make,
    keras,
    scored({ mask: MASK.with(2, MASK[0]), queryMask: QUERIES }, "", {
      call: "layer([x, y, z], mask=[np.array([[1,0],[1,1],[0,1]], bool), np.array([[1,1,1,0,0],[0,0,1,0,1],[1,1,1,0,0]], bool)], return_attention_scores=True)",
    }),
  ],
]);

/** Options as Python's keyword arguments. */
const keywords = (options) =>
  Object.entries(options)
    .map(([key, value]) => {
      const text =
        { true: "True", false: "False", null: "None" }[JSON.stringify(value)] ?? JSON.stringify(value);
      return `${key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)}=${key === "ngrams" && value.length ? `tuple(${text})` : text}`;
    })
    .join(", ");

/** It learns from `adapt` where it has no vocabulary. */
const preprocessing = (kind, sizes, options, values, adapt) => [
  () => new nn[kind](...sizes, options),
  `${kind}(${[...sizes, keywords(options)].join(", ")})`,
  { values: [values], adapt: options.vocabulary ? undefined : adapt },
];

const CORPUS = ["The cat, the HAT.", "A café's cat sat\ton the mat!", "", "a a a dog", "zebra [UNK] Éclair"];
const TEXTS = ["the dog & the unknown cat", "", "A café's Éclair"];
const WORDS = [
  ["a", "b", "", "zz"],
  ["c", "c", "yy", "x"],
];
const NUMBERS = [
  [7, 12, 0, -5],
  [12, 12, 40000000001, 3],
];
const VECTORS = ["multi_hot", "count", "tf_idf"];
const text = [
  ...[
    {},
    { maxTokens: 6, outputSequenceLength: 4 },
    { outputSequenceLength: 9, standardize: "lower" },
    { ngrams: 2, standardize: "strip_punctuation" },
    { split: "character", standardize: null },
    { split: null },
    { ragged: true },
    { vocabulary: ["", "[UNK]", "cat", "the"] },
    { vocabulary: ["cat", "the"], idfWeights: [0.5, 2], outputMode: "tf_idf" },
    ...VECTORS.map((outputMode) => ({ outputMode, ngrams: [1, 3] })),
    ...VECTORS.map((outputMode) => ({ outputMode, maxTokens: 30, padToMaxTokens: true })),
    { outputMode: "count", sparse: true },
  ].map((options) => preprocessing("TextVectorization", [], options, TEXTS, CORPUS)),
  preprocessing(
    "TextVectorization",
    [],
    {},
    TEXTS.map((line) => [line]),
    CORPUS,
  ),
  ...[
    {},
    { maskToken: "", numOovIndices: 3 },
    { numOovIndices: 2, salt: [3, 4], maxTokens: 4 },
    { outputMode: "one_hot", maskToken: "" },
    ...VECTORS.map((outputMode) => ({ outputMode, numOovIndices: 2, maskToken: "" })),
  ].map((options) =>
    preprocessing("StringLookup", [], options, WORDS, [
      ["a", "c", "c"],
      ["b", "c", ""],
    ]),
  ),
  preprocessing(
    "StringLookup",
    [],
    { vocabulary: ["a", "b"], invert: true, maskToken: "-" },
    [0, 1, 2, 3, 9],
  ),
  preprocessing("StringLookup", [], { outputMode: "one_hot" }, [["b"], ["q"]], ["a", "b", "b"]),
  preprocessing("StringLookup", [], { outputMode: "tf_idf" }, ["b", "q", "b"], ["a", "b", "b"]),
  ...[
    {},
    { maskToken: 0, numOovIndices: 3 },
    { numOovIndices: 3, oovMethod: "farmhash" },
    { outputMode: "count" },
  ].map((options) => preprocessing("IntegerLookup", [], options, NUMBERS, [12, 7, 9, 12, 100, 0])),
  preprocessing("IntegerLookup", [], { vocabulary: [5, 9], invert: true }, [0, 1, 2, 3]),
  ...["multi_hot", "one_hot", "count"].flatMap((outputMode) =>
    [
      [0, 3, 3],
      [[0], [2]],
      [
        [0, 3, 3],
        [1, 1, 2],
      ],
      [
        [
          [0, 1],
          [1, 1],
          [3, 0],
        ],
      ],
    ].map((ids) => preprocessing("CategoryEncoding", [4], { outputMode }, ids)),
  ),
  [
    () => new nn.CategoryEncoding(3, { outputMode: "count" }),
    'CategoryEncoding(3, output_mode="count")',
    {
      values: [[[0, 2, 2]]],
      run: (layer, x) => layer.forward(x, { countWeights: [[0.5, 1, 2]] }),
      call: "layer(x, count_weights=[[0.5, 1, 2]])",
    },
  ],
  ...[{}, { salt: 7 }, { maskValue: "", salt: [1, 2] }, { outputMode: "count" }].map((options) =>
    preprocessing("Hashing", [5], options, WORDS),
  ),
  preprocessing("Hashing", [1000], { maskValue: 12 }, NUMBERS),
  preprocessing("Hashing", [4], { outputMode: "one_hot" }, [[1.5], [7.25]]),
  ...["int", "one_hot"].map((outputMode) => [
    () => new nn.HashedCrossing(11, { outputMode }),
    `HashedCrossing(11, output_mode="${outputMode}")`,
    {
      values: [WORDS[0], NUMBERS[1]],
      run: (layer, ...features) => layer.forward(features),
      call: "layer(inputs)",
    },
  ]),
  ...["int", "one_hot", "multi_hot", "count"].map((outputMode) =>
    preprocessing("Discretization", [], { binBoundaries: [0, 0.7, 2], outputMode }, [
      [-1.5, 0, 0.7],
      [0.5, 2, 2.5],
    ]),
  ),
  preprocessing(
    "Discretization",
    [],
    { numBins: 4 },
    [0.5, 2.4, 2.6, 4.9, 5.1, 7.4, 7.6],
    [1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
  ),
];

export const CASES = [...recurrent, ...variants, ...headed, ...single, ...text].map(([make, keras, how]) => ({
  make,
  keras,
  inputs: series,
  run: (layer, x) => layer.forward(x),
  call: "layer(x)",
  ...how,
}));
