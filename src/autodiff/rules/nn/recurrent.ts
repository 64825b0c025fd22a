import { raw } from "../../../ops/raw.ts";
import type { Rule, Rules } from "../../rule.ts";

const { BlockLSTMGrad } = raw;

/** Only the cell states and the hidden states carry a gradient: the gates are outputs for the backprop op. */
const blockLstm: Rule = ({ inputs, outputs, grads, attrs: { use_peephole } }) => [
  null,
  ...BlockLSTMGrad(...inputs, ...outputs, grads[1], grads[6], { use_peephole }),
];

/** Fused recurrent layers. */
export const recurrent = (): Rules => ({
  BlockLSTM: blockLstm,
  // This is Python's result. It is not the true gradient, since V2 orders the gates differently in its weights.
  BlockLSTMV2: blockLstm,
});
