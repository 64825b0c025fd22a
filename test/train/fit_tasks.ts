// Small problems whose training can be followed by hand.
import { expect } from "bun:test";
import * as tf from "../../mod.ts";

export const squares = (labels, predictions) => predictions.sub(labels).square();
export const range = (count) => Array.from({ length: count }, (_, i) => i);

/** The model y = w x, with the options that fit it. */
export function line(learningRate = 0.1) {
  const w = new tf.Variable(0);
  const optimizer = new tf.optimizers.SGD({ learningRate });
  return {
    w,
    optimizer,
    model: (x) => x.mul(w),
    options: { optimizer, loss: (y, p) => squares(y, p).mean(), variables: [w], verbose: false },
    [Symbol.dispose]() {
      w.dispose();
      optimizer.dispose();
    },
  };
}

/** The same structure, for `toEqual`, with each number matched to five places. */
export function near(value, places = 5) {
  if (typeof value === "number") return expect.closeTo(value, places);
  if (Array.isArray(value)) return value.map((item) => near(item, places));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, near(item, places)]));
}
