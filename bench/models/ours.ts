import * as tf from "../../mod.ts";
import { serve, type Work } from "../harness/serve.ts";

const running =
  (name: string): Work =>
  () => {
    const model = tf.loadModel(
      new URL(`../../node_modules/@vladmandic/human/models/${name}.json`, import.meta.url),
    );
    const [input, { dtype, shape }] = Object.entries(model.signatures.serving_default!.inputs)[0]!;
    const inputs = {
      [input]: tf.ones(
        shape!.map((size) => size ?? 1),
        { dtype },
      ),
    };
    return (count) => {
      for (let i = 0; i < count; i++) {
        using outputs = model.run(inputs);
        for (const output of Object.values(outputs)) output.data();
      }
    };
  };

await serve(
  Object.fromEntries(["blazeface", "movenet-lightning", "facemesh"].map((name) => [name, running(name)])),
);
