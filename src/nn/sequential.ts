import { invalid } from "../../ffi/error.ts";
import { show } from "../../meta/show.ts";

import type { Input } from "../ops/types.ts";
import { asTensor } from "../tensor/convert.ts";
import { tidy } from "../tensor/scope.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { Embedding } from "./embedding.ts";
import { checkForward, type Floats, type ForwardOptions, type Layer } from "./layer.ts";
import { Module } from "./module.ts";

type Step = Layer | ((x: Floats) => Tensor);

/**
 * Gives each layer the output of the one before. A plain function may stand for a layer.
 *
 * @example
 * ```ts
 * using model = new tf.nn.Sequential([new tf.nn.Dense(4, 8), tf.nn.relu, new tf.nn.Dense(8, 3)]);
 * model.forward(tf.ones([2, 4])).shape; // [2, 3]
 * ```
 */
export class Sequential extends Module {
  readonly layers: readonly Step[];

  constructor(layers: readonly Step[]) {
    super();
    const attempt = "create Sequential";
    if (!Array.isArray(layers))
      throw invalid(`Cannot ${attempt}: it takes an array of layers, not ${show(layers)}`);
    for (const [at, layer] of layers.entries()) {
      if (typeof layer?.prototype?.forward === "function")
        throw invalid(
          `Cannot ${attempt}: layer ${at} is the class ${layer.name}. Make a layer of it with new`,
        );
      if (typeof layer !== "function" && typeof layer?.forward !== "function")
        throw invalid(
          `Cannot ${attempt}: layer ${at} is ${show(layer)}, not a function or an object with forward`,
        );
    }
    this.layers = [...layers];
  }

  forward(x: Input, options: ForwardOptions = {}): Floats {
    const training = checkForward("Sequential", options);
    return tidy(() => {
      // JS numbers would become floats, and an Embedding, perhaps a nested one, reads them as ids.
      const mayBeIds = this.layers[0] instanceof Embedding || this.layers[0] instanceof Sequential;
      let y = (mayBeIds ? x : asTensor(x, "run Sequential")) as Tensor;
      for (const layer of this.layers)
        y = typeof layer === "function" ? layer(y as Floats) : layer.forward(y, { training });
      return y;
    }) as Floats;
  }
}
