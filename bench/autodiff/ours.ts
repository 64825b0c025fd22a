import * as tf from "../../mod.ts";
import { serve, type Work } from "../harness/serve.ts";

const x = tf.ones([32, 16]);
const weight = (...shape: number[]) => new tf.Variable(tf.ops.Fill(shape, 0.01));
const weights = [weight(16, 32), weight(32), weight(32, 1), weight(1)] as const;
const small = tf.tensor([1, 2]);
const double = tf.compile((a: tf.Tensor) => a.add(a));

function gradients() {
  const [w1, b1, w2, b2] = weights;
  using tape = new tf.GradientTape();
  const loss = tape.record(() => tf.ops.Relu(x.matMul(w1).add(b1)).matMul(w2).add(b2).square().mean());
  return tape.gradient(loss, weights);
}

function step(): void {
  for (const [i, gradient] of gradients().entries()) weights[i]!.assignSub(gradient!.mul(0.001));
}

function cycle(): void {
  using compiled = tf.compile(step);
  compiled();
}

function repeated(action: () => unknown): Work {
  return () => (count) => {
    for (let i = 0; i < count; i++) tf.tidy(() => void action());
  };
}

await serve({
  call: repeated(() => double(small)),
  mlp: repeated(gradients),
  step: repeated(step),
  compiledStep: repeated(tf.compile(step)),
  cycle: repeated(cycle),
});
