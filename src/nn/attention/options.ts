import { checkFlag, checkInteger } from "../../base/options.ts";
import type { Input } from "../../ops/types.ts";
import { weightOptions } from "../base/options.ts";
import type { ForwardOptions, LayerOptions, WeightOptions, WeightRules } from "../base/types.ts";
import { checkRate } from "../core/dropout.ts";
import type { KeyValueCache } from "./cache.ts";
import { checkEmptyRows, type EmptyRows } from "./scores.ts";

/** The options of a new MultiHeadAttention. */
export interface AttentionOptions extends LayerOptions, WeightOptions, WeightRules<"kernel" | "bias"> {
  /** The size of a head's queries and keys. By default, the input's size divided by the heads. */
  keyDim?: number;
  /** The size of a head's values. By default, `keyDim`. */
  valueDim?: number;
  /** The last size of the output, or its last sizes. By default, that of the input. */
  outputShape?: number | readonly number[];
  /** The axes that it attends over. By default, all between the first and the last. */
  attentionAxes?: number | readonly number[];
  /** With a given `size`, the last size of the context. By default, the layer's size. */
  contextSize?: number;
  /** Whether a position sees only itself and those before it. By default, false. */
  causal?: boolean;
  /** A position sees only those that are less than this far from it. */
  slidingWindow?: number;
  /** Whether a sigmoid of the input scales what the heads find. By default, false. */
  useGate?: boolean;
  /** What a query that may see no key attends to. By default, "zero". */
  emptyRows?: EmptyRows;
  /** The rate at which training drops attention weights. By default, 0. */
  dropout?: number;
  /** By default, true. */
  useBias?: boolean;
}

/** Those that each projection is given too. */
export const PROJECTION_OPTIONS: readonly string[] = [
  "useBias",
  "initializer",
  ...weightOptions("kernel", "bias"),
];
export const ATTENTION_OPTIONS: readonly string[] = [
  ...["keyDim", "valueDim", "outputShape", "attentionAxes", "contextSize", "causal", "slidingWindow"],
  ...["useGate", "emptyRows", "dropout", "seed", ...PROJECTION_OPTIONS],
];

/** A copy of the options, which are all valid. */
export function checkAttentionOptions(attempt: string, options: AttentionOptions): AttentionOptions {
  for (const name of ["keyDim", "valueDim", "contextSize", "slidingWindow", "outputShape"] as const)
    for (const size of [options[name] ?? []].flat()) checkInteger(attempt, name, size, [1]);
  for (const axis of [options.attentionAxes ?? []].flat())
    checkInteger(attempt, "attentionAxes", axis, [-254]);
  for (const name of ["causal", "useGate"] as const) checkFlag(attempt, name, options[name] ?? false);
  checkEmptyRows(attempt, options.emptyRows);
  checkRate(attempt, options.dropout ?? 0);
  return { ...options };
}

/** What every kind of attention takes besides its queries. */
export interface ContextInputs extends ForwardOptions {
  /** [batch, keys, contextSize], the source of keys and values. By default, the input itself. */
  context?: Input;
  /** The source of the keys, where that is not the context. */
  key?: Input;
  /** [batch, keys], false where a key is to be ignored. Multi-head attention takes [batch, queries, keys] too. */
  mask?: Input;
  /** [batch, queries], false where a query is padding. */
  queryMask?: Input;
  /** Overrides the layer's own `causal`. */
  causal?: boolean;
}

export const CONTEXT_INPUTS: readonly string[] = ["context", "key", "queryMask", "causal"];

/** What multi-head attention takes besides its queries. */
export interface AttentionInputs extends ContextInputs {
  /** [queries, keys], [batch, queries, keys] or [batch, heads, queries, keys], where any size may be 1. */
  attentionMask?: Input;
  /** The input follows what the cache holds, and is added to it. `mask` is then for the input alone. */
  cache?: KeyValueCache;
  /** Overrides the layer's own `emptyRows`. */
  emptyRows?: EmptyRows;
}
