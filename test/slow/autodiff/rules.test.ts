// The cases are in rules/, and are declared together so that the last test can count what they cover.
import { expect, test } from "bun:test";
import * as tf from "../../../mod.ts";
import { ruleFor } from "../../../src/autodiff/registry.ts";
import { rulesThatRan } from "../../support/gradients.ts";
import { hasShared, readLines } from "../../support/shared.ts";
import "./rules/array.ts";
import "./rules/csr.ts";
import "./rules/legacy.ts";
import "./rules/math_elementwise.ts";
import "./rules/math_reductions.ts";
import "./rules/matrix.ts";
import "./rules/nn_batch_norm.ts";
import "./rules/nn_convolutions.ts";
import "./rules/nn_images.ts";
import "./rules/nn_layers.ts";
import "./rules/sparse.ts";
import "./rules/structured.ts";

/** These run only in a graph, and rules/legacy.ts checks them there. */
const GRAPH_ONLY = /^(DebugGradient)?Ref|^TensorArray\w+V2$/;
/** The first two have no CPU kernel, the next refuses, and the slope of the last is zero. */
const NO_SLOPE = ["AccumulateNV2", "CTCLossV2", "PreventGradient", "Sign"];

/** Finite differences cannot move a variable, or draw the same sample twice. */
function checkStatefulOps() {
  using w = new tf.Variable([1, 2]);
  using tape = new tf.GradientTape({ persistent: true });
  const slope = (f) => tape.gradient(tape.record(f), w).toArray();
  const dtype = "float32";
  expect(slope(() => w.square())).toEqual([2, 4]);
  expect(slope(() => tf.ops.ResourceGather(w.handle, [1, 1], { dtype }))).toEqual([0, 2]);
  expect(slope(() => tf.ops.ResourceGatherNd(w.handle, [[0]], { dtype }))).toEqual([1, 0]);
  // The mean of a gamma distribution is its shape parameter.
  const mean = () => tf.ops.RandomGamma([4000], w, { seed: 1, seed2: 2 }).mean(0);
  for (const each of slope(mean)) expect(Math.abs(each - 1)).toBeLessThan(0.1);
}

test.skipIf(!hasShared)(
  "every rule for one of Python's ops is checked on a gradient that is not zero",
  () => {
    const ran = rulesThatRan(checkStatefulOps);
    const ops = readLines("corpus", "python_gradients.txt").filter(
      (op) => ruleFor(op) && !GRAPH_ONLY.test(op) && !NO_SLOPE.includes(op),
    );
    expect(ops.filter((op) => !ran.has(op))).toEqual([]);
    expect(ops.length).toBeGreaterThanOrEqual(300);
  },
  60_000,
);
