// Learns to tell kind reviews from harsh ones, and exports a model that takes raw text. It makes its own data.
//
//   bun examples/text_classifier.ts FOLDER
//   deno run -A examples/text_classifier.ts FOLDER
import process from "node:process";
import * as tf from "../mod.ts";

const { nn } = tf;
const folder = process.argv[2] ?? "reviews_model";

const THINGS = ["The film", "This book", "Honestly, the soup", "Our hotel room", "The whole evening"];
const VERBS = ["was", "is really", "seemed", "was not", "is never"];
const WORDS = ["good", "lovely", "great", "a joy", "bad", "dull", "awful", "a waste of time"];
// A "not" or a "never" turns the verdict round, so counting words would not do.
const reviews = THINGS.flatMap((thing) =>
  VERBS.flatMap((verb, v) =>
    WORDS.map((word, w) => ({ text: `${thing} ${verb} ${word}!`, isKind: v < 3 === w < 4 })),
  ),
);
const texts = reviews.map(({ text }) => text);
const labels = reviews.map(({ isKind }) => [Number(isKind)]);

tf.setRandomSeed(1);
const words = new nn.TextVectorization({ maxTokens: 1000 }).adapt(texts);
using model = new nn.Sequential([
  words,
  new nn.Embedding(words.vocabularySize, 16, { maskZero: true }),
  new nn.Bidirectional(new nn.GRU(16)),
  new nn.Dense(1, { activation: "sigmoid" }),
]);
using optimizer = new tf.optimizers.Adam({ learningRate: 0.02 });
await tf.fit(model, [texts, labels], {
  optimizer,
  loss: tf.losses.binaryCrossentropy,
  metrics: { accuracy: new tf.metrics.BinaryAccuracy() },
  batchSize: 16,
  validationSplit: 0.2,
  epochs: 8,
});

tf.saveModel(folder, {
  signatures: {
    serving_default: {
      fn: ({ text }) => ({ kindness: model.forward(text) }),
      inputs: { text: { dtype: "string", shape: [null] } },
    },
  },
});

using exported = tf.loadModel(folder);
for (const text of ["the FILM was lovely", "This soup was not good.", "our book is never dull"]) {
  using outputs = exported.run({ text: [text] });
  console.log(`${Number(outputs.kindness!.item()).toFixed(2)}  ${text}`);
}
