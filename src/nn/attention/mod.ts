export { type AttentionInputs, type AttentionOptions, MultiHeadAttention } from "../attention.ts";
