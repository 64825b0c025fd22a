import { expect, test } from "bun:test";
import * as tf from "../../../mod.ts";
import { CASES, call, expectClose, inputOf, scramble } from "../../nn/cases.ts";
import { hasPython, runPython } from "../../support/shared.ts";

const SCRIPT = `
import json, sys, keras, numpy as np, tensorflow as tf
from keras.layers import *
job, layers = json.loads(sys.argv[1]), []
for case in job["layers"]:
    layer, x = eval(case["layer"]), tf.constant(case["x"])
    run = lambda: eval("layer(x, %s)" % case["arguments"])
    run()
    layer.set_weights([np.reshape(w, v.shape) for w, v in zip(case["weights"], layer.weights, strict=True)])
    with tf.GradientTape() as tape:
        y = run()
        loss = tf.reduce_sum(tf.sin(y))
    grads = tape.gradient(loss, layer.trainable_weights) if layer.weights else []
    values = [y, *map(tf.convert_to_tensor, grads), *layer.weights]
    layers.append({"shape": list(y.shape), "values": [v.numpy().tolist() for v in values]})
losses = [float(eval("keras.losses." + loss)(np.array(t), np.array(y))) for loss, t, y in job["losses"]]
print(json.dumps({"layers": layers, "losses": losses}))
`;

const LOGITS = [
  [0.3, -2, 40],
  [1.5, 0.2, -0.7],
];
const SOFT = [
  [0.2, 0.7, 0.1],
  [1, 0, 0],
];
const LOSSES = [
  ["meanSquaredError", "MeanSquaredError()", SOFT],
  ["meanAbsoluteError", "MeanAbsoluteError()", SOFT],
  ["huber", "Huber()", SOFT],
  ["binaryCrossEntropy", "BinaryCrossentropy(from_logits=True)", SOFT],
  ["softmaxCrossEntropy", "CategoricalCrossentropy(from_logits=True)", SOFT],
  ["sparseSoftmaxCrossEntropy", "SparseCategoricalCrossentropy(from_logits=True)", [1, 0]],
];

function runHere(each) {
  using layer = scramble(each.make());
  using tape = new tf.GradientTape();
  const read = (all) => all.map((value) => value.toArray());
  return tf.tidy(() => {
    const [x, weights] = [inputOf(each), read(layer.variables)];
    const y = tape.record(() => call(each, layer, x));
    const grads = tape.gradient(
      tape.record(() => y.sin().sum()),
      layer.trainableVariables,
    );
    const job = { layer: each.keras[0], arguments: each.keras[1] ?? "", x: x.toArray(), weights };
    return { job, shape: y.shape, values: read([y, ...grads, ...layer.variables]) };
  });
}

test.skipIf(!hasPython)(
  "outputs, gradients, moving statistics and losses match Keras's",
  () => {
    const ours = CASES.map(runHere);
    const job = {
      layers: ours.map(({ job }) => job),
      losses: LOSSES.map(([, loss, labels]) => [loss, labels, LOGITS]),
    };
    const theirs = JSON.parse(runPython(SCRIPT, [JSON.stringify(job)]));
    for (const [i, { name }] of CASES.entries()) {
      try {
        expect(ours[i].shape).toEqual(theirs.layers[i].shape);
        expectClose(ours[i].values, theirs.layers[i].values);
      } catch (cause) {
        throw new Error(`${name} differs: ${cause.message}`, { cause });
      }
    }
    tf.tidy(() =>
      expectClose(
        LOSSES.map(([name, , labels]) => tf.nn.losses[name](labels, LOGITS).item()),
        theirs.losses,
      ),
    );
  },
  120_000,
);
