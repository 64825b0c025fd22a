/** The options that name a function: activations, regularisers and constraints. */
import { show } from "../../../../../meta/show.ts";
import { refuse } from "../../../../library/define.ts";
import * as activations from "../../../../nn/activations.ts";
import * as nn from "../../../../nn/nn.ts";
import type { Tensor } from "../../../../tensor/tensor.ts";
import { layerSpec } from "../config/spec.ts";
import { entryOf, isFields } from "../config/values.ts";
import { sparsemax } from "../ops/keras_network_ops.ts";
import type { Adapter, Context } from "./adapter.ts";
import { camelCase, camelKeys, significant } from "./options.ts";

type Fn = (x: Tensor) => Tensor;

const ALIASES: Record<string, string> = { swish: "silu", hard_swish: "hard_silu", softmax_v2: "softmax" };

export const asFunction =
  (adapter: Adapter): Fn =>
  (x) =>
    adapter.run({ args: [x], kwargs: {}, training: false, maskOf: () => undefined }).output as Tensor;

/** A function is saved as its name, alone or in a `{ class_name: "function" }`. */
export const functionName = (saved: unknown): unknown =>
  isFields(saved) && saved.class_name === "function" ? saved.config : saved;

export function customFunction(name: unknown, context: Context): Fn {
  const custom = typeof name === "string" ? context.customFunction(name) : undefined;
  if (custom) return custom;
  const key = typeof name === "string" ? show(name) : "name";
  refuse(
    `${show(name)} is a function in Python. Write it in JS, and give it as { customLayers: { ${key}: () => (x) => y } }`,
  );
}

/** One of `tf.nn`'s is given by its name, so that a layer may use a fused kernel. */
export function activationOf(saved: unknown, context: Context): string | Fn {
  const name = functionName(saved);
  if (isFields(name)) return asFunction(context.make(layerSpec(name)));
  if (name === "hard_sigmoid" && context.dialect !== "keras3") return (x) => x.mul(0.2).add(0.5).clip(0, 1);
  if (name === "sparsemax") return sparsemax;
  if (name === "gelu_new") return (x) => nn.gelu(x, { approximate: true });
  const own = camelCase(entryOf(ALIASES, name) ?? String(name));
  const isOfKeras =
    !isFields(saved) || /^keras\b/.test(String(saved.module)) || saved.registered_name === name;
  return isOfKeras && Object.hasOwn(activations, own) ? own : customFunction(name, context);
}

/** Only training calls it, so one that is Python code does not stand in the way of inference. */
export function ruleOf(option: string, saved: unknown): Fn {
  const { class_name: name, config } = isFields(saved) ? saved : { class_name: saved, config: {} };
  const key = String(name).replace(/^L\dL?|^./, (start) => start.toLowerCase());
  const make = entryOf<unknown>(
    option.endsWith("_regularizer") ? nn.regularizers : nn.constraints,
    key.replace(/Regularizer$/, ""),
  );
  if (typeof make !== "function" || !isFields(config))
    return () => refuse(`its ${option} is ${show(name)}, which is Python code. It can run, but not train`);
  const options = camelKeys(significant(config));
  return /^l\d$/.test(key) ? nn.regularizers.l1l2({ l1: 0, l2: 0, ...options }) : make(options);
}
