import { cannot } from "../../../ffi/error.ts";
import type { DType } from "../../../meta/dtypes.ts";
import { show } from "../../../meta/show.ts";
import type { Input } from "../../ops/types.ts";
import { type Composite, isComposite } from "../../tensor/composite.ts";
import { asTensor, compatibleShapes } from "../../tensor/convert.ts";
import { adopt } from "../../tensor/scope.ts";
import { partialShapeOf, retain, Tensor } from "../../tensor/tensor.ts";
import { BaseLayer } from "../base/base_layer.ts";
import { located } from "../base/located.ts";
import { INPUT_DTYPE, observe } from "../base/observe.ts";
import type { Floats, Layer, LayerInputs, LayerOptions, Masked } from "../base/types.ts";

type Step = Layer | ((x: Floats) => Tensor);

/**
 * Gives each layer the output of the one before, and its mask. A plain function may stand for a layer: a mask
 * passes it if it keeps the shape.
 *
 * @example
 * ```ts
 * using model = new tf.nn.Sequential([new tf.nn.Dense(8), tf.nn.relu, new tf.nn.Dense(3)]);
 * model.forward(tf.ones([2, 4])).shape; // [2, 3]
 * ```
 */
export class Sequential extends BaseLayer<Input | Composite> {
  readonly layers: readonly Step[];
  /** Told the last layer's mask, while `forwardMasked` runs. */
  #onMask: ((mask: Tensor | undefined) => void) | undefined;

  constructor(
    layers: readonly (Step | BaseLayer<never, unknown, never>)[],
    options: Omit<LayerOptions, "dtype"> = {},
  ) {
    super(options);
    const { attempt } = this;
    if ("dtype" in options) throw cannot(attempt, "it has no dtype of its own. Give one to each layer");
    if (!Array.isArray(layers)) throw cannot(attempt, `it takes an array of layers, not ${show(layers)}`);
    for (const [at, layer] of layers.entries()) {
      if (typeof layer?.prototype?.forward === "function")
        throw cannot(attempt, `layer ${at} is the class ${layer.name}. Make a layer of it with new`);
      if (typeof layer !== "function" && typeof layer?.forward !== "function")
        throw cannot(attempt, `layer ${at} is ${show(layer)}, not a function or an object with forward`);
    }
    this.layers = [...layers] as Step[];
    if (options.trainable === false) this.trainable = false;
  }

  override forwardMasked(x: Input | Composite, options: LayerInputs = {}): Masked<Floats> & Disposable {
    let last: Tensor | undefined;
    this.#onMask = (mask) => {
      last?.dispose();
      last = mask && retain(mask);
    };
    try {
      return Object.assign(super.forwardMasked(x, options), { mask: last });
    } finally {
      this.#onMask = undefined;
      if (last) adopt(last);
    }
  }

  protected override get inputDtype(): DType {
    const [first] = this.layers;
    return first instanceof BaseLayer ? first[INPUT_DTYPE] : "float32";
  }

  /** JS numbers would become float32, and a first layer may read them as ids. */
  protected override accept(x: Input | Composite): unknown {
    const [first] = this.layers;
    return first instanceof BaseLayer || isComposite(x) ? x : asTensor(x, "run Sequential");
  }

  protected call(x: unknown, { training, mask: first }: LayerInputs): unknown {
    let [y, mask] = [x, first as Tensor | undefined];
    for (const [at, layer] of this.layers.entries()) {
      if (layer instanceof BaseLayer) {
        ({ output: y, mask } = (layer as BaseLayer<unknown, unknown>).forwardMasked(
          y,
          mask ? { training, mask } : { training },
        ));
        continue;
      }
      const before = y as Floats;
      try {
        y = typeof layer === "function" ? layer(before) : layer.forward(before, { training });
      } catch (error) {
        const name = typeof layer === "function" ? "the function" : layer.constructor.name;
        throw located(error, `run ${name}`, this, `layers/${at}`);
      }
      observe(layer, y);
      if (mask && !haveOneShape(before, y)) mask = undefined;
    }
    this.#onMask?.(mask);
    return y;
  }
}

function haveOneShape(a: unknown, b: unknown): boolean {
  return a instanceof Tensor && b instanceof Tensor && compatibleShapes(partialShapeOf(a), partialShapeOf(b));
}
