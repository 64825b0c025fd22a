/** The attention layers, whose arguments each have a mask. */
import * as nn from "../../../../nn/nn.ts";
import type { Tensor } from "../../../../tensor/tensor.ts";
import type { Fields } from "../config/values.ts";
import type { Result } from "./adapter.ts";
import { bind } from "./arguments.ts";
import { construct, type Kind, type LayerClass } from "./kind.ts";
import { unsupported } from "./options.ts";

const MASKS = ["query_mask", "value_mask", "key_mask"];
const FLAGS = ["return_attention_scores", "training", "use_causal_mask"];

function attend(
  layer: nn.MultiHeadAttention | nn.Attention,
  query: unknown,
  options: Fields,
  given: Fields,
): Result {
  const inputs = { ...options, causal: given.use_causal_mask || undefined } as never;
  const masks = [options.queryMask as Tensor];
  if (!given.return_attention_scores) return { output: layer.forward(query as Tensor, inputs), masks };
  const { output, scores } = layer.forwardWithScores(query as Tensor, inputs);
  return { output: [output, scores], masks };
}

export const headed =
  (Class: LayerClass, first: string): Kind =>
  (spec, context) => {
    const isKeras3 = context.dialect === "keras3";
    // Keras 2 counts these from the end of another tensor.
    const axes = spec.config.attention_axes;
    if (!isKeras3 && [axes].flat().some((axis) => Number(axis) < 0)) unsupported("attention_axes", axes);
    const adjust = ({ head_dim, ...config }: Fields) => ({ key_dim: head_dim, ...config });
    const layer = construct<nn.MultiHeadAttention>(Class, spec, context, { first, adjust });
    return {
      layer,
      run(call) {
        const given = bind(call, [
          "query",
          "value",
          "key",
          ...(isKeras3 ? MASKS : []),
          "attention_mask",
          ...FLAGS,
        ]);
        const [queryMask, valueMask, keyMask] = ["query", "value", "key"].map(
          (name) => (given[`${name}_mask`] as Tensor | undefined) ?? call.maskOf(given[name]),
        );
        // Keras 3 has a fused path, on which a query that may see no key sees all, as it always does in Keras 2.
        const isFused =
          !spec.config.dropout && !given.return_attention_scores && (given.query as Tensor).rank === 3;
        const options = {
          ...{ context: given.value, key: given.key, attentionMask: given.attention_mask, queryMask },
          mask: valueMask && keyMask ? valueMask.logicalAnd(keyMask) : (valueMask ?? keyMask),
          emptyRows: isKeras3 && !isFused ? "zero" : "uniform",
          training: call.training,
        };
        // Its MultiHeadAttention also takes the masks off its arguments, unless it has cast them.
        const takesMasks = isKeras3 && Class === nn.MultiHeadAttention;
        const own = [given.query, given.value, given.key].filter(
          (x) => (x as Tensor)?.dtype === layer.computeDtype,
        );
        return { ...attend(layer, given.query, options, given), unmasked: takesMasks ? own : [] };
      },
    };
  };

export const singleHeaded =
  (Class: LayerClass): Kind =>
  (spec, context) => {
    // Keras 2's AdditiveAttention saves a score mode that it does not use.
    const adjust = (config: Fields) =>
      Class === nn.Attention ? config : { ...config, score_mode: undefined };
    const layer = construct<nn.Attention>(Class, spec, context, { adjust });
    return {
      layer,
      run(call) {
        const given = bind(call, [
          "inputs",
          "mask",
          "training",
          "return_attention_scores",
          "use_causal_mask",
        ]);
        const inputs = given.inputs as Tensor[];
        const [queryMask, mask] = [0, 1].map(
          (i) => (given.mask as Tensor[] | undefined)?.[i] ?? call.maskOf(inputs[i]),
        );
        const options = { context: inputs[1], key: inputs[2], queryMask, mask, training: call.training };
        return attend(layer, inputs[0], options, given);
      },
    };
  };
