// A tiny GPT learns a rhyme letter by letter, and then goes on from a prompt, one cached step for each letter.
//
//   bun examples/gpt.ts
//   deno run -A examples/gpt.ts
import * as tf from "../mod.ts";

const { nn } = tf;
const [CONTEXT, SIZE] = [48, 32];
const TEXT =
  "Hickory dickory dock, the mouse ran up the clock. The clock struck one, the mouse ran down, hickory dickory dock.";

class Block extends nn.Module {
  norm = new nn.LayerNormalization();
  attention = new nn.MultiHeadAttention(4, { causal: true });
  mlp = new nn.Sequential([
    new nn.LayerNormalization(),
    new nn.Dense(4 * SIZE, { activation: "gelu" }),
    new nn.Dense(SIZE),
  ]);

  forward(x: tf.Tensor, cache?: tf.nn.KeyValueCache) {
    const mixed = x.add(this.attention.forward(this.norm.forward(x), { cache }));
    return mixed.add(this.mlp.forward(mixed));
  }
}

const letters = new nn.TextVectorization({ standardize: null, split: "character" }).adapt([TEXT]);
const vocabulary = letters.getVocabulary();

class GPT extends nn.Module {
  tokens = new nn.Embedding(vocabulary.length, SIZE);
  positions = new nn.Embedding(CONTEXT, SIZE);
  blocks = [new Block(), new Block()];
  head = new nn.Sequential([new nn.LayerNormalization(), new nn.Dense(vocabulary.length)]);

  /** The logits of the letter after each of `ids`. With caches, `ids` follow the letters that those hold. */
  forward(ids: tf.Tensor, { caches = [] }: { training?: boolean; caches?: tf.nn.KeyValueCache[] } = {}) {
    const at = tf.ops.Range(0, ids.dim(1), 1).add(caches[0]?.length ?? 0);
    const x: tf.Tensor = this.tokens.forward(ids).add(this.positions.forward(at));
    return this.head.forward(this.blocks.reduce((y, block, i) => block.forward(y, caches[i]), x));
  }
}

tf.setRandomSeed(1);
using model = new GPT();
using optimizer = new tf.optimizers.Adam({ learningRate: 0.01 });
using windows = tf.signal.frame(letters.forward(TEXT), CONTEXT + 1, 1);
await tf.fit(model, [windows.slice(":, :-1"), windows.slice(":, 1:")], {
  optimizer,
  loss: tf.losses.sparseCategoricalCrossentropy.with({ fromLogits: true }),
  batchSize: 13,
  epochs: 30,
  verbose: false,
});

// It is traced twice: for the prompt, and for all the single letters after it.
const caches = model.blocks.map(() => new nn.KeyValueCache(CONTEXT));
using next = tf.compile((ids: tf.Tensor) => model.forward(ids, { caches }).slice(":, -1:").argMax(-1));

let text = "Hickory";
tf.tidy(() => {
  for (let ids = letters.forward([text]); text.length <= CONTEXT; text += vocabulary[Number(ids.item())])
    ids = next(ids);
});
console.log(text);
