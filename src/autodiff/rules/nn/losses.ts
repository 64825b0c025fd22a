import { raw } from "../../../ops/raw.ts";
import type { Tensor } from "../../../tensor/tensor.ts";
import type { Rule, RuleContext, Rules } from "../../rule.ts";
import { sumTo } from "../steps.ts";
import { throughSoftmax } from "./steps.ts";

const { AddV2, ExpandDims, LogSoftmax, Mul, Neg, PreventGradient, Softmax } = raw;

/**
 * The gradient of a cross-entropy's logits. The op's second output, softmax(logits) - labels, is already
 * the slope of the loss; that output has a gradient of its own only in a higher derivative.
 */
function ofLogits({ inputs: [logits], outputs: [, slope], grads, seeded }: RuleContext): Tensor {
  const viaLoss = Mul(ExpandDims(grads[0], -1), slope);
  return seeded[1] ? AddV2(viaLoss, throughSoftmax(grads[1], Softmax(logits))) : viaLoss;
}

function ofLabels({ inputs: [logits], grads, seeded }: RuleContext): Tensor {
  const viaLoss = Mul(ExpandDims(grads[0], -1), LogSoftmax(logits));
  return Neg(seeded[1] ? AddV2(viaLoss, grads[1]) : viaLoss);
}

const ctcLoss: Rule = ({ outputs: [, slope], grads: [g] }) => [
  Mul(ExpandDims(g, -1), PreventGradient(slope, { message: "the CTC loss has no second derivative" })),
];

/** Losses that are one op. */
export const losses = (): Rules => ({
  L2Loss: ({ inputs: [x], grads: [g] }) => [Mul(x, g)],
  SoftmaxCrossEntropyWithLogits: (call) => [
    () => sumTo(ofLogits(call), call.inputs[0]),
    () => sumTo(ofLabels(call), call.inputs[1]),
  ],
  SparseSoftmaxCrossEntropyWithLogits: (call) => [ofLogits(call)],
  CTCLoss: ctcLoss,
  CTCLossV2: ctcLoss,
  CTCGreedyDecoder: null,
  CTCBeamSearchDecoder: null,
});
