// Compares the models that cases/ saves with the answers beside them.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as tf from "../../../../mod.ts";
import { difference, tensorFromJson } from "../../../support/shared.ts";

class Block extends tf.nn.Module {
  constructor({ size }) {
    super();
    const { BatchNormalization, Dense, GRU, MultiHeadAttention, Sequential } = tf.nn;
    this.norm = new BatchNormalization();
    this.selfAttention = new MultiHeadAttention(2, { keyDim: size });
    this.ffn = new Sequential([
      new Dense(size, { activation: "relu" }),
      new BatchNormalization(),
      new Dense(size),
    ]);
    this.branches = [new GRU(size, { returnSequences: true }), new Dense(size)];
  }

  forward(x) {
    const y = this.ffn.forward(this.selfAttention.forward(x, { context: this.norm.forward(x) }));
    return this.branches[0].forward(y).add(this.branches[1].forward(y));
  }
}

function faultsOf([path, weights], { inputs, outputs, labels, trainable, tolerance }, isEager) {
  const given = inputs.map(tensorFromJson);
  using net = (isEager ? tf.loadKerasModel : tf.loadModel)(path, { weights, customLayers: { Block } });
  const feeds = () => Object.keys(net.signatures.serving_default.inputs).map((name, i) => [name, given[i]]);
  const result = isEager ? net.forward(given) : net.run(Object.fromEntries(feeds()));
  const got = result instanceof tf.Tensor ? [result] : Object.values(result).flat();
  const count = net.trainableVariables.reduce((sum, { size }) => sum + size, 0);
  const faults = outputs.flatMap((want, i) => {
    const fault = difference(got[i], want, tolerance ?? undefined);
    return fault ? `${labels?.[i] ?? i}: ${fault}` : [];
  });
  return count === (trainable ?? count) ? faults : [...faults, `${count} trainable, want ${trainable}`];
}

/** A model's first file runs as a traced `tf.Model`, and each runs as layers. */
export function faultsIn(root, names = readdirSync(root)) {
  return names.flatMap((name) => {
    const expected = JSON.parse(readFileSync(join(root, name, "expected.json"), "utf8"));
    return [expected.files[0], ...expected.files].flatMap((files, at) => {
      const paths = files.map((file) => join(root, name, file));
      try {
        return tf.tidy(() => faultsOf(paths, expected, at > 0)).map((fault) => `${name}/${files}: ${fault}`);
      } catch (error) {
        return `${name}/${files}: ${error.message}`;
      }
    });
  });
}
