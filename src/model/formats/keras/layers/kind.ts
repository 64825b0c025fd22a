/** What the entries of the table of layers are made with. */
import { cannot, TensorFlowError } from "../../../../../ffi/error.ts";
import { refuse } from "../../../../library/define.ts";
import type { BaseLayer } from "../../../../nn/base/base_layer.ts";
import { raw } from "../../../../ops/raw.ts";
import type { Tensor } from "../../../../tensor/tensor.ts";
import type { Dialect, LayerSpec } from "../config/spec.ts";
import type { Fields, Nest } from "../config/values.ts";
import type { Adapter, Context } from "./adapter.ts";
import { bind } from "./arguments.ts";
import { activationOf, ruleOf } from "./functions.ts";
import { camelCase, policyOf, significant, TRAINING_ONLY } from "./options.ts";

/** Makes the layers of one class of Keras. */
export type Kind = (spec: LayerSpec, context: Context) => Adapter;

export type AnyLayer = BaseLayer<unknown, unknown, Fields>;

/** A class of `tf.nn`. It checks its own arguments. */
export type LayerClass = new (...args: never[]) => object;

/** How a class of `tf.nn` is made from a configuration. */
export interface Recipe {
  /** The options that it takes as arguments, before the others. */
  readonly first?: string;
  /** Changes the configuration, which holds only what is significant. */
  adjust?(config: Fields, context: Context, spec: LayerSpec): Fields;
  /** Options that are not from the configuration. */
  readonly also?: Fields;
}

export function construct<L = AnyLayer>(
  Class: LayerClass,
  spec: LayerSpec,
  context: Context,
  recipe: Recipe = {},
): L {
  const saved = significant(spec.config);
  // Keras 2 gives a first layer the dtype of its input.
  const policy = policyOf(saved.dtype) ?? "float32";
  saved.dtype = /^(u?int\d+|string|bool)$/.test(policy) ? "float32" : policy;
  const config = recipe.adjust?.(saved, context, spec) ?? saved;
  const first = recipe.first?.split(" ") ?? [];
  const rest = Object.entries(config).filter(([key, value]) => value !== undefined && !first.includes(key));
  const options = Object.fromEntries(
    rest.map(([key, value]) => [camelCase(key), optionOf(key, value, context)]),
  );
  const args = first.map((key) =>
    config[key] === undefined ? refuse(`it has no ${key}`) : optionOf(key, config[key], context),
  );
  try {
    return Reflect.construct(Class, [...args, { ...options, ...recipe.also }]) as L;
  } catch (cause) {
    if (!(cause instanceof TensorFlowError)) throw cause;
    // The user knows an option as the file spells it.
    const spelled = new Map(Object.keys(config).map((key) => [camelCase(key), key]));
    throw cannot(
      cause.attempt ?? "create a layer",
      cause.reason.replace(/\w+/g, (word) => spelled.get(word) ?? word),
      { cause },
    );
  }
}

function optionOf(key: string, value: unknown, context: Context): unknown {
  if (/^(recurrent_)?activation$/.test(key)) return activationOf(value, context);
  return /_(regularizer|constraint)$/.test(key) ? ruleOf(key, value) : value;
}

/** A layer of one input, which carries its own mask. */
export function single(layer: AnyLayer, convert = (x: unknown) => x): Adapter {
  return {
    layer,
    run(call) {
      const { inputs, mask = call.maskOf(inputs) } = bind(call, ["inputs", "mask"]);
      const result = layer.forwardMasked(convert(inputs), { training: call.training, mask });
      return { output: result.output as Nest<Tensor>, masks: [result.mask] };
    },
  };
}

/** For a layer that hands its mask on in `tf.nn`, and in Keras only in these dialects. */
export const maskedIn =
  (dialects: readonly Dialect[], kind: Kind): Kind =>
  (spec, context) => {
    const adapter = kind(spec, context);
    if (dialects.includes(context.dialect)) return adapter;
    return { ...adapter, run: (call) => ({ output: adapter.run(call).output }) };
  };

/** A layer with an option that only training would use runs, but trains only if it is frozen. */
export function guardTraining(adapter: Adapter, { config }: LayerSpec): Adapter {
  const option = TRAINING_ONLY.find((key) => config[key]);
  if (!option) return adapter;
  return {
    ...adapter,
    run(call) {
      if (!call.training || !(adapter.layer as AnyLayer).trainable) return adapter.run(call);
      return refuse(`its option ${option} is not supported in training. Set the layer's trainable to false`);
    },
  };
}

export const plain =
  (Class: LayerClass, recipe?: Recipe): Kind =>
  (spec, context) =>
    single(construct(Class, spec, context, recipe));

export const asIds = (x: unknown): unknown =>
  /^int(32|64)$/.test((x as Tensor).dtype) ? x : raw.Cast(x as Tensor, { DstT: "int32" });
