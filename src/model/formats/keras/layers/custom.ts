/** Layers that are Python code in Keras, and that the user writes again in JS. */
import { show } from "../../../../../meta/show.ts";
import { refuse } from "../../../../library/define.ts";
import { BaseLayer } from "../../../../nn/base/base_layer.ts";
import { Module } from "../../../../nn/module.ts";
import { Tensor } from "../../../../tensor/tensor.ts";
import type { LayerSpec } from "../config/spec.ts";
import { entryOf, type Fields, leaves, type Nest } from "../config/values.ts";
import type { Adapter, Call } from "./adapter.ts";
import { camelCase } from "./options.ts";

/** A layer, or a function of the input: a tensor, or an array of them. */
export type CustomLayer =
  | { forward(x: never, options?: never): unknown }
  | ((x: Tensor<"float32"> & Tensor<"float32">[], options: { training: boolean }) => unknown);

/**
 * What stands for each layer of Python code, by the layer's name or its class's: a function, or a class, that
 * takes the layer's saved configuration and makes it.
 */
export type CustomLayers = Readonly<
  Record<string, ((config: Record<string, unknown>) => CustomLayer) | (new (config: never) => CustomLayer)>
>;

/** What the user's entry for the first of these names makes, if there is one. */
export function makeCustom(
  table: CustomLayers,
  names: readonly unknown[],
  config: Fields,
): CustomLayer | undefined {
  const name = names.find((name) => entryOf(table, name));
  const make = entryOf(table, name) as ((config: Fields) => CustomLayer) | undefined;
  if (!make) return undefined;
  const made = make.prototype?.forward ? Reflect.construct(make, [config]) : make(config);
  if (typeof made === "function" || typeof made?.forward === "function") return made;
  return refuse(
    `customLayers[${show(name)}] gave ${show(made)}. It must give a layer or a function, as (config) => (x) => x.abs() does`,
  );
}

/** A registered class is "package>Class". */
export const namesOf = ({ name, registeredName, className }: LayerSpec): unknown[] => [
  name,
  registeredName,
  className,
  className.split(">").at(-1),
];

export function customAdapter(made: CustomLayer): Adapter {
  const layer = made instanceof Module ? made : new Custom(made);
  const run = ({ args, kwargs, training, maskOf }: Call) => {
    const x = args.length > 1 ? args : args[0];
    const { mask: stated, training: _, ...others } = kwargs;
    const mask = stated ?? maskOf(x);
    const keywords = Object.entries(others).flatMap(([key, value]) =>
      value == null ? [] : [[camelCase(key), value]],
    );
    const options = { ...Object.fromEntries(keywords), training };
    if (layer instanceof BaseLayer) {
      const result = layer.forwardMasked(x, mask ? { ...options, mask } : options);
      return { output: result.output, masks: [result.mask] };
    }
    return { output: (layer as Custom).forward(x, options) as Nest<Tensor> };
  };
  return {
    layer,
    isCustom: true,
    run(call) {
      const result = run(call);
      if (leaves(result.output).every((leaf) => leaf instanceof Tensor)) return result;
      return refuse(`it must give tensors, and gave ${show(result.output)}`);
    },
  };
}

/** Holds a function, or an object that is no Module, so that its Variables are found. */
class Custom extends Module {
  readonly #made: CustomLayer;

  constructor(made: CustomLayer) {
    super();
    this.#made = made;
    if (typeof made !== "function") Object.assign(this, { ...made, forward: this.forward });
  }

  forward(x: unknown, options: { training: boolean }): unknown {
    const made = this.#made;
    return typeof made === "function"
      ? made(x as never, options)
      : made.forward(x as never, options as never);
  }
}
