export { KeyValueCache } from "./cache.ts";
export { GroupQueryAttention, MultiHeadAttention } from "./multi_head.ts";
export type { AttentionInputs, AttentionOptions, ContextInputs } from "./options.ts";
export type { WithScores } from "./scores.ts";
export {
  AdditiveAttention,
  type AdditiveAttentionOptions,
  Attention,
  type DotAttentionOptions,
} from "./single_head.ts";
