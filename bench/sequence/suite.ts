/** A compiled training step of sequence models, on 32 sequences of 50 tokens, against Keras. */
import { Field } from "../harness/compare.ts";
import { bun, deno, python } from "../harness/launch.ts";

using field = new Field({
  Bun: bun("sequence/ours.ts"),
  Deno: deno("sequence/ours.ts"),
  Keras: python("sequence/peer.py"),
});

for (const [title, work, count] of [
  ["A training step of an LSTM of 64 units", "lstm", 4],
  ["A training step of a GRU of 64 units", "gru", 4],
  ["A training step of a transformer of two blocks, 64 wide", "transformer", 2],
] as const) {
  await field.compare(title, { work, count }, [
    ["Bun", "Keras", 1],
    ["Deno", "Keras", 1],
  ]);
}
