import { join } from "node:path";
import process from "node:process";
import * as tf from "../../mod.ts";
import { serve, type Work } from "../harness/serve.ts";
import * as sample from "./sample.cjs";

const [folder = "", threads] = process.argv.slice(2);
tf.configure({ intraOpThreads: Number(threads), interOpThreads: Number(threads) });
const SAVED = join(folder, "mobilenet");

const classifying =
  (load: () => tf.Model): Work =>
  () => {
    const model = load();
    const [name] = Object.keys(model.signatures.serving_default!.inputs);
    const inputs = { [name!]: tf.tensor(sample.image, { shape: [1, 224, 224, 3] }) };
    const classify = () => {
      using outputs = model.run(inputs);
      return Object.values(outputs)[0]!.data();
    };
    return (count) => {
      for (let i = 1; i < count; i++) classify();
      sample.check(classify());
    };
  };

function frozenAndFolded(): tf.Model {
  using frozen = tf.optimize.freeze(SAVED);
  using constant = tf.optimize.foldConstants(frozen);
  using folded = tf.optimize.foldBatchNorms(constant);
  return tf.loadModel(folded.toBytes(), { optimize: false });
}

await serve({
  saved: classifying(() => tf.loadModel(SAVED)),
  keras: classifying(() => tf.loadModel(join(folder, "mobilenet.keras"))),
  plain: classifying(() => tf.loadModel(SAVED, { optimize: false })),
  folded: classifying(frozenAndFolded),
});
